//! Uploading pictures, and deleting them.

mod animation;
mod form;
mod metadata;
mod picture;
mod scale;

use std::time::Duration;

use accounts::sessions::Limit;
use api::{Caller, Data, Done, Query, Reply, Routes, routes};
use axum::extract::{Request, State};
use pictures::Name;
use platform::{App, limits::Rate};
use serde::Deserialize;
use types::{Code, Error, Result, ids::UserId, text};
use utoipa::IntoParams;

use crate::form::PictureForm;
pub use crate::picture::Picture;

pub fn routes() -> Routes {
    routes![upload_picture, delete_picture, delete_picture_by_get].with_body_limit(form::MAX_BODY)
}

/// Upload a picture. It is served at `/imgs` followed by the name in `data`
#[utoipa::path(post, path = "/upload/blog", security(("session" = [])),
    request_body(content = PictureForm, content_type = "multipart/form-data"), responses((status = OK, body = String)))]
async fn upload_picture(State(app): State<App>, Caller(owner): Caller, request: Request) -> Reply<String> {
    let rate = Rate { burst: app.settings().uploads_per_minute.get(), refill: Duration::from_mins(1) };
    let allowed = Limit { bucket: "uploads", rate }.charge(&app, owner).await;
    let form = PictureForm::read(request, allowed).await?;
    let picture = Picture::clean(form.file).await?;
    let name = Name::new(owner, picture.extension());
    picture.store(&app, name.as_str()).await?;
    Ok(Data(name.as_str().to_owned()))
}

#[derive(Deserialize, IntoParams)]
struct Named {
    /// The name from the upload, with or without `/imgs` before it.
    name: String,
}

/// Delete a picture of mine that is not in use. Safe to repeat
#[utoipa::path(delete, path = "/upload/blog", params(Named), security(("session" = [])), responses((status = OK)))]
async fn delete_picture(State(app): State<App>, Caller(me): Caller, Query(picture): Query<Named>) -> Result<Done> {
    delete(&app, me, &picture.name).await
}

/// Delete a picture of mine, as hm-dianping's pages do it
#[utoipa::path(get, path = "/upload/blog/delete", params(Named), security(("session" = [])), responses((status = OK)))]
async fn delete_picture_by_get(
    State(app): State<App>,
    Caller(me): Caller,
    Query(picture): Query<Named>,
) -> Result<Done> {
    delete(&app, me, &picture.name).await
}

async fn delete(app: &App, caller: UserId, typed: &str) -> Result<Done> {
    let name = Name::parse(typed)?;
    if !name.belongs_to(caller) {
        return Err(Code::Forbidden.because(text!("只能删除自己上传的图片", "You can delete only your own pictures")));
    }
    // Only an import can have brought such a file.
    if name.random_part().is_none() {
        return Ok(Done);
    }
    if pictures::is_in_use(app, &name).await? {
        return Err(Code::PictureInUse.into());
    }
    pictures::delete(app, name.as_str()).await.map(|()| Done)
}

fn damaged() -> Error {
    Code::NotAPicture.because(text!("图片已损坏，无法读取", "The picture is damaged, and cannot be read"))
}
