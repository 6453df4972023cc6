//! Blogs, which are users' reviews of shops: publishing, reading, comments, reports and the feed.

mod blog;
mod comments;
mod feed;
mod hot;
mod lists;
mod publish;
mod reports;

use accounts::sessions::Limit;
use api::{Routes, routes};
use platform::{App, limits::Rate};
use types::{Code, Error, Result, ids::UserId, text};

pub fn routes() -> Routes {
    routes![
        publish::publish_blog,
        blog::get_blog,
        publish::delete_blog,
        lists::my_blogs,
        lists::blogs_of_user,
        lists::blogs_of_shop,
        feed::feed,
        comments::list_comments,
        comments::add_comment,
        comments::delete_comment,
        reports::report_blog,
        reports::report_comment
    ]
    .merge(hot::routes())
}

/// Blogs, comments and reports share one allowance.
async fn allow_post(app: &App, author: UserId) -> Result<()> {
    Limit { bucket: "posts", rate: Rate::per_minute(app.settings().posts_per_minute) }.charge(app, author).await
}

fn not_yours() -> Error {
    Code::Forbidden.because(text!("只能删除自己发布的内容", "You can delete only what you wrote"))
}
