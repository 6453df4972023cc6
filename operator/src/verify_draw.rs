//! `stampede verify-draw`: checks a draw from outside, with only what its site publishes.

use std::{io::Write, time::Duration};

use anyhow::{Context, Result, bail};
use draws::Published;
use reqwest::{Client, Response, Url};
use serde::Deserialize;

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Parser)]
pub struct Args {
    /// The sale's page, such as https://example.com/sale/7, or its address in the API
    url: String,
    /// Also print the place that this number drew
    #[arg(long)]
    number: Option<String>,
    /// How many of the first numbers to print
    #[arg(long, default_value_t = 10)]
    first: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    data: Option<Published>,
    error_msg: Option<String>,
}

/// Whether the draw is right, and has the number.
pub async fn run(args: Args, mut out: impl Write) -> Result<bool> {
    let (client, url) = (Client::builder().timeout(TIMEOUT).build()?, draw_url(&args.url)?);
    let envelope: Envelope = get(&client, &url).await?.json().await.with_context(|| format!("{url} is no draw"))?;
    let draw = envelope.data.with_context(|| format!("the site says {:?}", envelope.error_msg.unwrap_or_default()))?;
    if draw.seed.is_none() {
        bail!("the draw has not been made yet. Its time is {}", draw.draw_time.to_the_second());
    }
    let numbers = numbers(&client, &url).await?;
    match draw.check(&numbers) {
        Ok(line) => report(&args, &draw, &line, out),
        Err(fault) => {
            writeln!(out, "The draw is WRONG: {fault:#}.")?;
            Ok(false)
        }
    }
}

fn report(args: &Args, draw: &Published, line: &[&str], mut out: impl Write) -> Result<bool> {
    writeln!(out, "The seed fits the commitment {}.", draw.commitment)?;
    writeln!(out, "The {} numbers fit the digest {}.", line.len(), draw.digest.as_deref().unwrap_or_default())?;
    match draw.beacon_round {
        Some(round) => writeln!(out, "The beacon is round {round} of drand's quicknet, and its signature is right.")?,
        None => writeln!(out, "The draw has no beacon, so it relies on the site having kept its seed secret.")?,
    }
    for (index, number) in line.iter().take(args.first).enumerate() {
        writeln!(out, "{:>8}  {number}", index + 1)?;
    }
    let Some(number) = args.number.as_ref().map(|typed| typed.trim().to_lowercase()) else { return Ok(true) };
    let index = line.iter().position(|other| *other == number);
    match index {
        Some(index) => writeln!(out, "{number} drew place {}.", index + 1)?,
        None => writeln!(out, "{number} is NOT in the list.")?,
    }
    Ok(index.is_some())
}

fn draw_url(typed: &str) -> Result<String> {
    let url = Url::parse(typed.trim()).context("give the whole address, such as https://example.com/sale/7")?;
    let path = url.path().trim_end_matches('/').trim_end_matches("/draw");
    let path = match path.rsplit_once('/') {
        Some(("/sale" | "/s", id)) => format!("/api/sales/{id}/draw"),
        Some((start, _)) if start.ends_with("/sales") => format!("{path}/draw"),
        _ => bail!("{url} is not the address of a sale, such as https://example.com/sale/7"),
    };
    Ok(url.join(&path)?.into())
}

async fn numbers(client: &Client, draw_url: &str) -> Result<String> {
    let (mut numbers, mut part) = (String::new(), 1);
    loop {
        let reply = get(client, &format!("{draw_url}/numbers?part={part}")).await?;
        let parts = reply.headers().get("x-parts").and_then(|parts| parts.to_str().ok()?.parse::<u32>().ok());
        let parts = parts.with_context(|| format!("the site did not give part {part} of the numbers"))?;
        numbers += &reply.text().await?;
        if part >= parts {
            return Ok(numbers);
        }
        part += 1;
    }
}

async fn get(client: &Client, url: &str) -> Result<Response> {
    Ok(client.get(url).header("accept-language", "en").send().await?.error_for_status()?)
}
