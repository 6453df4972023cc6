//! The most liked blogs, which everybody's first page asks for.
//!
//! An instance keeps each of the first pages for a second, as finished JSON, and Redis keeps what each reader likes.
//! A reader never gets a page that is older than what Redis holds of them. That is loaded again after each change
//! that they make, so their own like is in the count at once, whichever instance took it.

use std::{sync::Arc, time::Duration};

use api::{Caller, Data, Query, Routes, routes};
use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use platform::App;
use serde_json::value::{RawValue, to_raw_value};
use shops::blogs::{self, Likes};
use tokio::{sync::Mutex, time::timeout};
use types::{
    Code, Result,
    ids::{BlogId, UserId},
    input::Page,
    time::Time,
};

use crate::{
    blog::{Blog, Selection, select},
    lists::{Paging, fetch_page},
};

const PAGES_KEPT: usize = 10;
const KEPT_FOR: Duration = Duration::from_secs(1);

pub fn routes() -> Routes {
    routes![hot_blogs]
}

/// The most liked blogs, ten a page
#[utoipa::path(get, path = "/blog/hot", params(Paging), security((), ("session" = [])),
    responses((status = OK, body = Vec<Blog>)))]
async fn hot_blogs(
    State(app): State<App>,
    reader: Option<Caller>,
    Query(Paging { current }): Query<Paging>,
) -> Result<Response> {
    let (memory, reader) = (app.state::<Memory>(), reader.map(|reader| reader.0));
    let Some(kept) = memory.of(current) else { return from_mysql(&app, current, reader).await };
    let likes = match reader {
        Some(user) => match blogs::likes_of(&app, user).await? {
            None => return from_mysql(&app, current, reader).await,
            likes => likes,
        },
        None => None,
    };
    let oldest = app.now() - KEPT_FOR;
    let oldest = likes.as_ref().map_or(oldest, |likes| likes.as_of().max(oldest));
    let page = kept.newer_than(&app, oldest, current).await?;
    Data(page.blogs.iter().map(|blog| blog.json_for(likes.as_ref())).collect()).joined()
}

/// For a deep page, or a reader who likes too many blogs to keep a list of.
async fn from_mysql(app: &App, page: Option<Page>, reader: Option<UserId>) -> Result<Response> {
    Ok(Data(Box::pin(fetch_page(app, most_liked(), page, reader)).await?).into_response())
}

fn most_liked() -> Selection {
    select!("SELECT id FROM blogs ORDER BY liked DESC, id DESC LIMIT ? OFFSET ?", order_by = "b.liked DESC, b.id DESC")
}

#[derive(Default)]
struct Memory([KeptPage; PAGES_KEPT]);

impl Memory {
    fn of(&self, page: Option<Page>) -> Option<&KeptPage> {
        self.0.get(usize::try_from(Page::offset(page, 1)).ok()?)
    }
}

#[derive(Default)]
struct KeptPage(Mutex<Option<Arc<Snapshot>>>);

struct Snapshot {
    /// Before the query was sent, so whatever had been committed by then is in it.
    as_of: Time,
    blogs: Vec<FinishedBlog>,
}

impl KeptPage {
    /// One request loads the page, and those that come meanwhile wait for it.
    async fn newer_than(&self, app: &App, oldest: Time, page: Option<Page>) -> Result<Arc<Snapshot>> {
        let mut kept = timeout(app.settings().service_timeout(), self.0.lock()).await.map_err(|_| Code::Busy)?;
        if let Some(snapshot) = kept.as_ref().filter(|snapshot| snapshot.as_of > oldest) {
            return Ok(snapshot.clone());
        }
        let as_of = app.now();
        let blogs = Box::pin(fetch_page(app, most_liked(), page, None)).await?;
        let blogs = blogs.into_iter().map(FinishedBlog::new).collect::<Result<_>>()?;
        Ok(kept.insert(Arc::new(Snapshot { as_of, blogs })).clone())
    }
}

/// A blog as JSON, once for each value of `isLike`.
struct FinishedBlog {
    id: BlogId,
    anonymous: Box<RawValue>,
    liked: Box<RawValue>,
    not_liked: Box<RawValue>,
}

impl FinishedBlog {
    fn new(blog: Blog) -> Result<Self> {
        let json = |is_like| {
            let mut blog = blog.clone();
            blog.is_like = is_like;
            to_raw_value(&blog)
        };
        Ok(Self { id: blog.id, anonymous: json(None)?, liked: json(Some(true))?, not_liked: json(Some(false))? })
    }

    fn json_for(&self, reader: Option<&Likes>) -> &RawValue {
        match reader {
            None => &self.anonymous,
            Some(likes) if likes.include(self.id) => &self.liked,
            Some(_) => &self.not_liked,
        }
    }
}
