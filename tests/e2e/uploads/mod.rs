//! Uploads: their limits, and where they are kept.

mod decoding;
mod deleting;

use std::{io::Cursor, time::Duration};

use axum::{
    body::{Body, to_bytes},
    http::Request,
};
use futures::stream;
use harness::{Client, Reply, Site};
use image::{DynamicImage, GenericImageView, ImageFormat, Rgb, RgbImage};
use reqwest::{
    Method,
    multipart::{Form, Part},
};
use tokio::time::timeout;
use tower::ServiceExt;

async fn site_with_bucket() -> Site {
    let site = Site::start_with(|settings| settings.picture_bucket = Some(settings.redis_prefix.clone())).await;
    pictures::client(&site.app).await.create_bucket().bucket(site.name()).send().await.unwrap();
    site
}

/// Always under a name and a type that lie.
async fn upload(user: &Client, file: Vec<u8>) -> Reply {
    let form = Form::new().part("file", Part::bytes(file).file_name("../午饭.html").mime_str("text/html").unwrap());
    Reply::to(user.request(Method::POST, "/upload/blog").multipart(form)).await
}

async fn name_of_upload(user: &Client, file: Vec<u8>) -> String {
    upload(user, file).await.data().as_str().unwrap().to_owned()
}

/// The content type and the bytes.
async fn stored(site: &Site, name: &str) -> Option<(String, Vec<u8>)> {
    let get = pictures::client(&site.app).await.get_object().bucket(site.name());
    match get.key(format!("imgs{name}")).send().await {
        Ok(object) => Some((object.content_type.unwrap(), object.body.collect().await.unwrap().to_vec())),
        Err(error) if error.as_service_error().is_some_and(|error| error.is_no_such_key()) => None,
        Err(error) => panic!("{error:?}"),
    }
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn plain(format: ImageFormat) -> Vec<u8> {
    encoded(RgbImage::from_pixel(8, 4, Rgb([200, 0, 0])), format)
}

/// The answer to an upload whose body never comes.
async fn answer_to_head(site: &Site, user: &Client, declared: usize) -> String {
    let head = Request::post("/upload/blog").header("authorization", user.token.as_ref().unwrap());
    let head = head.header("content-length", declared).header("content-type", "multipart/form-data; boundary=x");
    let request = head.body(Body::from_stream(stream::pending::<std::io::Result<Vec<u8>>>())).unwrap();
    let answer = api::service(site.app.clone(), upload::routes()).oneshot(request);
    let answer = timeout(Duration::from_mins(1), answer).await.expect("it waits for the body").unwrap();
    String::from_utf8(to_bytes(answer.into_body(), usize::MAX).await.unwrap().into()).unwrap()
}

#[tokio::test]
async fn too_many_bytes_and_too_many_uploads_are_refused_before_the_body_comes() {
    let site = Site::start_with(|settings| settings.uploads_per_minute = 1.try_into().unwrap()).await;
    let user = site.user().await;
    assert!(answer_to_head(&site, &user, 9_500_000).await.contains("picture_too_large"));
    assert!(answer_to_head(&site, &user, 1000).await.contains("rate_limited"));
}

#[tokio::test]
async fn uploads_have_a_rate_limit_per_user() {
    let site = site_with_bucket().await;
    let site = site.instance(|settings| settings.uploads_per_minute = 1.try_into().unwrap()).await;
    let user = site.user().await;
    upload(&user, plain(ImageFormat::Png)).await.data();
    assert_eq!(upload(&user, plain(ImageFormat::Png)).await.status, 429);
    upload(&site.user().await, plain(ImageFormat::Png)).await.data();
}

#[tokio::test]
async fn a_folder_can_take_the_place_of_the_bucket() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("not yet there");
    let site = Site::start_with(|settings| settings.picture_dir = Some(folder.clone())).await;
    let user = site.user().await;
    let name = name_of_upload(&user, plain(ImageFormat::Png)).await;
    let file = folder.join(&name[1..]);
    assert_eq!(image::open(&file).unwrap().dimensions(), (8, 4));
    assert_eq!(file.parent().unwrap().read_dir().unwrap().count(), 1, "a temporary file was left");
    for _ in 0..2 {
        user.get(&format!("/upload/blog/delete?name={name}")).await.data();
        assert!(!file.exists());
    }
    assert!(pictures::put(&site.app, "/blogs/../../outside.jpg", "image/jpeg", vec![0]).await.is_err());
}
