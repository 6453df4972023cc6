//! `stampede seed`: the demo's shops, sales and reviews, made through the running API as people would make them.
//!
//! Each thing is looked up by its name first, so a second run adds only what is missing, such as a sale that has ended.

mod api;
mod books;
mod catalog;
mod lines;
mod people;
mod pictures;
mod reviews;
mod shops;

use std::{collections::HashMap, fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use platform::{App, settings::required};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use self::{
    catalog::{Catalog, Language},
    people::People,
};

const ONLY_LOCAL: &str = "the demo's passwords are public, so it goes on a local stack only: \
                          run .local/bin/stampede after `make up`";

#[derive(clap::Args)]
pub struct Args {
    /// The stack.json of a running local stack
    #[arg(long, env = "STAMPEDE_STACK")]
    stack: Option<PathBuf>,

    /// The demo is written in Chinese if this begins with zh, and otherwise in English
    #[arg(long, env = "LANG", default_value = "en")]
    language: String,
}

#[derive(Deserialize)]
struct Stack {
    site_url: String,
    api_url: String,
    database_url: String,
}

struct Demo<'a> {
    app: &'a App,
    people: People,
    language: Language,
    /// The addresses of pictures, by name.
    uploaded: Mutex<HashMap<String, String>>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let stack = local_stack(app, args.stack)?;
    let (catalog, language) = (Catalog::load()?, Language::of_locale(&args.language));
    let people = People::gather(app, &stack.api_url.parse()?, &catalog, language).await?;
    let demo = Demo { app, people, language, uploaded: Mutex::default() };
    let mut new_sales = Vec::new();
    for shop in &catalog.shops {
        let (id, sales) = demo.open_shop(shop).await.with_context(|| format!("could not set up {}", shop.name.en))?;
        new_sales.extend(sales);
        for review in &shop.reviews {
            demo.review(id, review).await.with_context(|| format!("could not review {}", shop.name.en))?;
        }
    }
    // Last, since its time has passed by then.
    for (id, sale) in new_sales.into_iter().filter(|(_, sale)| sale.is_drawn_soon()) {
        demo.finish_draw(id, sale).await?;
    }
    tell_the_site(app, &catalog).await?;
    println!("The demo is ready. {}/login tells how to get in.", stack.site_url);
    Ok(())
}

/// A loopback address proves nothing, as it may be a tunnel to a real database. Being the stack's own does.
fn local_stack(app: &App, file: Option<PathBuf>) -> Result<Stack> {
    let description = fs::read(file.context(ONLY_LOCAL)?).context(ONLY_LOCAL)?;
    let stack: Stack = serde_json::from_slice(&description).context(ONLY_LOCAL)?;
    ensure!(stack.database_url == app.settings().database_url.expose_secret(), ONLY_LOCAL);
    Ok(stack)
}

/// The login page offers the demo's accounts only where this file is among the pictures.
async fn tell_the_site(app: &App, catalog: &Catalog) -> Result<()> {
    let demo = json!({
        "password": people::PASSWORD,
        "phones": {"shopper": people::SHOPPER, "merchant": people::MERCHANT, "admin": people::ADMIN},
        "centre": catalog.centre,
    });
    let s3 = aws_sdk_s3::config::Builder::from(app.aws().await).force_path_style(true).build();
    let file = aws_sdk_s3::Client::from_conf(s3).put_object().key("imgs/demo.json").content_type("application/json");
    let bucket = required(&app.settings().picture_bucket, "PICTURE_BUCKET")?;
    file.bucket(bucket).body(demo.to_string().into_bytes().into()).send().await?;
    Ok(())
}
