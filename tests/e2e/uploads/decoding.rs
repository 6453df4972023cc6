//! What becomes of each kind of file.

use std::io::{Cursor, Write};

use flate2::{Compression, write::ZlibEncoder};
use harness::Site;
use image::{
    AnimationDecoder, Frame, GenericImageView, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage,
    codecs::{
        gif::{GifDecoder, GifEncoder, Repeat},
        jpeg::JpegEncoder,
    },
};
use serde_json::json;

use super::{encoded, name_of_upload, plain, site_with_bucket, stored, upload};

async fn round_trip(site: &Site, file: Vec<u8>) -> (String, Vec<u8>) {
    stored(site, &name_of_upload(&site.user().await, file).await).await.unwrap()
}

fn holds(file: &[u8], part: &str) -> bool {
    file.windows(part.len()).any(|window| window == part.as_bytes())
}

#[tokio::test]
async fn each_format_is_known_by_its_content_and_loses_what_was_appended() {
    let site = site_with_bucket().await;
    for (format, served_as) in [
        (ImageFormat::Jpeg, "image/jpeg"),
        (ImageFormat::Png, "image/jpeg"),
        (ImageFormat::WebP, "image/jpeg"),
        (ImageFormat::Gif, "image/gif"),
    ] {
        let (kind, file) = round_trip(&site, [plain(format), b"<script>".to_vec()].concat()).await;
        assert_eq!((kind.as_str(), image::load_from_memory(&file).unwrap().dimensions()), (served_as, (8, 4)));
        assert!(!holds(&file, "<script>"), "{format:?}");
    }
}

#[tokio::test]
async fn what_is_no_picture_is_refused() {
    let site = site_with_bucket().await;
    let user = site.user().await;
    let cut_short = [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif];
    let others = ["", "<html></html>", "<svg onload='alert(1)'/>", "BM a bitmap", "GIF89a<script>"];
    for file in cut_short.map(|format| plain(format)[..24].to_vec()).into_iter().chain(others.map(Vec::from)) {
        assert_eq!(upload(&user, file.clone()).await.code(), "not_a_picture", "{file:?}");
    }
    assert!(user.post("/upload/blog", json!({})).await.refusal().contains("file"));
}

#[tokio::test]
async fn a_photo_is_turned_upright_and_keeps_its_colours_but_not_its_exif() {
    let site = site_with_bucket().await;
    // One entry, orientation 6: to be turned clockwise. The left half is white.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0where I live";
    let sideways = RgbImage::from_fn(64, 32, |x, _| Rgb([if x < 32 { 255 } else { 0 }; 3]));
    let mut photo = Vec::new();
    let mut encoder = JpegEncoder::new(&mut photo);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder.set_icc_profile(b"0123456789abcdefRGB wide gamut".to_vec()).unwrap();
    sideways.write_with_encoder(encoder).unwrap();
    assert!(holds(&photo, "where I live"));

    let (_, file) = round_trip(&site, photo).await;
    let upright = image::load_from_memory(&file).unwrap();
    assert_eq!(upright.dimensions(), (32, 64));
    assert!(upright.get_pixel(16, 8)[0] > 200 && upright.get_pixel(16, 56)[0] < 50);
    assert!(!holds(&file, "Exif") && !holds(&file, "where I live") && holds(&file, "wide gamut"));
}

#[tokio::test]
async fn a_large_picture_is_scaled_down_and_keeps_its_transparency() {
    let site = site_with_bucket().await;
    let half_clear = RgbaImage::from_fn(1700, 850, |x, _| Rgba([0, 0, 200, if x < 850 { 0 } else { 255 }]));
    for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif] {
        let (kind, file) = round_trip(&site, encoded(half_clear.clone(), format)).await;
        let scaled = image::load_from_memory(&file).unwrap();
        assert_eq!((kind.as_str(), scaled.dimensions()), ("image/png", (1600, 800)));
        assert_eq!((scaled.get_pixel(0, 0)[3], scaled.get_pixel(1599, 0)[3]), (0, 255));
    }
    let (_, sliver) = round_trip(&site, encoded(RgbImage::new(90_000, 1), ImageFormat::Png)).await;
    assert_eq!(image::load_from_memory(&sliver).unwrap().dimensions(), (16_000, 1));
}

#[tokio::test]
async fn a_long_screenshot_keeps_its_width() {
    let site = site_with_bucket().await;
    let (_, file) = round_trip(&site, encoded(image::GrayImage::new(750, 9000), ImageFormat::Png)).await;
    let reader = image::ImageReader::with_format(Cursor::new(file), ImageFormat::Jpeg);
    assert_eq!(reader.into_dimensions().unwrap(), (750, 9000));
}

#[tokio::test]
async fn a_white_logo_on_a_clear_ground_is_white_to_its_edge() {
    let site = site_with_bucket().await;
    let stripes = RgbaImage::from_fn(1700, 850, |x, _| Rgba([if x % 7 < 3 { 255 } else { 0 }; 4]));
    let (_, file) = round_trip(&site, encoded(stripes, ImageFormat::Png)).await;
    let scaled = image::load_from_memory(&file).unwrap().into_rgba8();
    assert!(scaled.pixels().any(|pixel| (1..255).contains(&pixel[3])), "no edge was blended");
    assert!(scaled.pixels().all(|pixel| pixel[3] == 0 || pixel.0[..3] == [255; 3]));
}

/// A small PNG with more chunks after its header, each of which is `start` and then so many megabytes, compressed.
fn with_packed_chunks(kind: &str, start: &[u8], megabytes: usize, copies: usize) -> Vec<u8> {
    let mut packer = ZlibEncoder::new([kind.as_bytes(), start].concat(), Compression::fast());
    packer.write_all(&vec![b' '; megabytes << 20]).unwrap();
    let body = packer.finish().unwrap();
    let (length, checksum) = (body.len() as u32 - 4, crc32fast::hash(&body));
    let chunk = [&length.to_be_bytes()[..], &body, &checksum.to_be_bytes()].concat();
    let png = plain(ImageFormat::Png);
    [&png[..33], &chunk.repeat(copies), &png[33..]].concat()
}

#[tokio::test]
async fn metadata_that_is_vast_when_unpacked_is_refused() {
    let site = site_with_bucket().await;
    let user = site.user().await;
    upload(&user, with_packed_chunks("iCCP", b"name\0\0", 2, 1)).await.data();
    let mut webp = Vec::new();
    let mut encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut webp);
    encoder.set_exif_metadata(b"MM".to_vec()).unwrap();
    RgbImage::new(4, 4).write_with_encoder(encoder).unwrap();
    let declared_size = webp.windows(4).position(|kind| kind == b"EXIF").unwrap() + 4;
    webp[declared_size..][..4].copy_from_slice(&(400_u32 << 20).to_le_bytes());
    for file in [
        with_packed_chunks("iCCP", b"name\0\0", 17, 1),
        with_packed_chunks("zTXt", b"name\0\0", 1, 400),
        with_packed_chunks("iTXt", b"name\0\x01\0en\0\0", 1, 400),
        with_packed_chunks("zTXt", b"name\0\0", 0, 100_000),
        webp,
    ] {
        assert_eq!(upload(&user, file).await.refusal(), "图片的色彩配置和附加信息合计不能超过 16 MB");
    }
}

fn animation(frames: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = GifEncoder::new(&mut file);
    encoder.set_repeat(Repeat::Infinite).unwrap();
    let frames = (0..frames).map(|red| Frame::new(RgbaImage::from_pixel(4, 4, Rgba([red, 0, 0, 255]))));
    encoder.encode_frames(frames).unwrap();
    drop(encoder);
    file
}

/// The same frames, on a square canvas of another size.
fn on_canvas(mut gif: Vec<u8>, side: u16) -> Vec<u8> {
    gif[6..10].copy_from_slice(&side.to_le_bytes().repeat(2));
    gif
}

#[tokio::test]
async fn an_animation_keeps_moving() {
    let site = site_with_bucket().await;
    let (_, file) = round_trip(&site, animation(3)).await;
    let frames = GifDecoder::new(Cursor::new(&file)).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(frames.iter().map(|frame| frame.buffer()[(0, 0)][0]).collect::<Vec<_>>(), [0, 1, 2]);
    assert!(holds(&file, "NETSCAPE2.0"), "it no longer loops");
}

#[tokio::test]
async fn frames_that_overhang_are_cut_to_the_picture() {
    let site = site_with_bucket().await;
    let mut encoder = gif::Encoder::new(Vec::new(), 2, 2, &[0; 27]).unwrap();
    for (left, top) in [(0, 0), (1, 1), (2, 0)] {
        let frame = gif::Frame::from_indexed_pixels(3, 3, Vec::from_iter(0..9), None);
        encoder.write_frame(&gif::Frame { left, top, ..frame }).unwrap();
    }
    let (_, file) = round_trip(&site, encoder.into_inner().unwrap()).await;
    let frames = gif::Decoder::new(&file[..]).unwrap().into_iter().map(|frame| frame.unwrap().buffer.to_vec());
    assert_eq!(frames.collect::<Vec<_>>(), [vec![0, 1, 3, 4], vec![0]]);
}

#[tokio::test]
async fn each_cap_is_named_in_its_refusal() {
    let site = site_with_bucket().await;
    let user = site.user().await;
    let padded = |bytes| {
        let mut file = plain(ImageFormat::Png);
        file.resize(bytes, 0);
        file
    };
    upload(&user, padded(4 << 20)).await.data();
    for (file, message) in [
        (padded((4 << 20) + 1), "图片不能超过 4 MB"),
        (padded(9 << 20), "图片不能超过 4 MB"),
        (on_canvas(animation(1), 5001), "图片不能超过 2500 万像素"),
        (on_canvas(animation(1), u16::MAX), "图片不能超过 2500 万像素"),
        (on_canvas(animation(51), 1000), "动图各帧合计不能超过 5000 万像素"),
    ] {
        let reply = upload(&user, file).await;
        assert_eq!((reply.code().as_str(), reply.refusal().as_str()), ("picture_too_large", message));
    }
}
