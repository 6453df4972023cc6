//! `stampede openapi`: the API's description, generated from the routers.
//!
//! A handler declares only the type of its `data`. What all routes have in common is added here.

mod nulls;
mod responses;

use serde_json::{Value, json};
use strum::VariantArray;
use types::{
    Code,
    ids::{BlogId, CommentId, OrderId, ShopId, ShopTypeId, UserId, VoucherId},
    input::Page,
    time::Time,
};
use utoipa::OpenApi;

use crate::functions;

/// utoipa collects the schemas of bodies by itself, but not those of parameters.
#[derive(OpenApi)]
#[openapi(components(schemas(BlogId, Code, CommentId, OrderId, Page, ShopId, ShopTypeId, Time, UserId, VoucherId)))]
struct Common;

/// The text of `docs/openapi.json`.
pub fn printed() -> String {
    format!("{:#}\n", document())
}

pub fn document() -> Value {
    let (mut merged, mut tags) = (Common::openapi(), Vec::new());
    for (function, routes) in functions::http() {
        let mut part = routes.openapi();
        for path in part.paths.paths.values_mut() {
            let operations = [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete];
            operations.into_iter().flatten().for_each(|operation| operation.tags = Some(vec![function.to_owned()]));
        }
        merged.merge(part);
        tags.push(json!({"name": function}));
    }

    let mut document = json!(merged);
    document["info"] = json!({
        "title": "Stampede",
        "version": env!("CARGO_PKG_VERSION"),
        "license": {"name": "MIT", "identifier": "MIT"},
        "description": "Local deals and flash sales. Each tag is one Lambda function. A refusal may have status 200, \
                        so read `success`. The schema `Code` lists every error code.",
    });
    document["servers"] = json!([{"url": "/api", "description": "Behind the site. The bare API has no prefix"}]);
    document["tags"] = tags.into();
    document["components"]["securitySchemes"]["session"] = json!({
        "type": "apiKey",
        "in": "header",
        "name": "authorization",
        "description": "The token from `/user/login`, bare or after `Bearer`. The site's own pages may rely on the \
                        session cookie instead. A scope is a role that the user needs. A route that has one also \
                        takes an API key from `/merchant/keys`, unless it is about keys or changes a shop's staff.",
    });
    document["components"]["schemas"]["Code"]["description"] = table_of_codes().into();
    // utoipa writes `oneOf`, which a sale would fail: it has every field of a plain voucher too.
    if let Some(voucher) = document["components"]["schemas"]["Voucher"].as_object_mut()
        && let Some(shapes) = voucher.remove("oneOf")
    {
        voucher.insert("anyOf".into(), shapes);
    }
    responses::complete(&mut document);
    nulls::remove_all(&mut document);
    document
}

/// The name of a code, as it is in a reply.
fn name_of(code: Code) -> String {
    json!(code).as_str().unwrap_or_default().to_owned()
}

fn table_of_codes() -> String {
    let rows = Code::VARIANTS.iter().map(|&code| {
        let (status, text) = (code.status().as_u16(), code.text());
        format!("| `{}` | {status} | {} | {} |\n", name_of(code), text.zh, text.en)
    });
    format!(
        "Why a request was refused. `errorMsg` is the message below, or one that is more exact.\n\n\
         | Code | Status | Chinese | English |\n|---|---|---|---|\n{}",
        rows.collect::<String>()
    )
}
