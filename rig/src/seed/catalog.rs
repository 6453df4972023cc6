//! What the demo holds. Its shops and streets are made up.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy)]
pub enum Language {
    Chinese,
    English,
}

impl Language {
    pub fn of_locale(locale: &str) -> Self {
        if locale.trim().to_lowercase().starts_with("zh") { Self::Chinese } else { Self::English }
    }

    pub fn pick<'a>(self, zh: &'a str, en: &'a str) -> &'a str {
        match self {
            Self::Chinese => zh,
            Self::English => en,
        }
    }

    pub fn of(self, words: &Words) -> &str {
        self.pick(&words.zh, &words.en)
    }
}

#[derive(Deserialize)]
pub struct Words {
    pub zh: String,
    pub en: String,
}

impl Words {
    /// In either language, since an earlier run may have used the other.
    pub fn are(&self, text: &str) -> bool {
        self.zh == text || self.en == text
    }
}

#[derive(Deserialize)]
pub struct Catalog {
    /// Where the site takes a demo's visitor to be.
    pub centre: Place,
    /// Nicknames, by the key that reviews have as their `author`.
    pub reviewers: BTreeMap<String, Words>,
    pub shops: Vec<Shop>,
}

impl Catalog {
    pub fn load() -> Result<Self> {
        Ok(serde_json::from_str(include_str!("catalog.json"))?)
    }
}

#[derive(Deserialize, Serialize)]
pub struct Place {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shop {
    pub name: Words,
    pub type_id: u64,
    pub pictures: Vec<String>,
    pub area: Words,
    pub address: Words,
    pub x: f64,
    pub y: f64,
    pub avg_price: u32,
    pub score: u32,
    pub sold: u32,
    pub open_hours: String,
    /// Whether the demo's merchant works here.
    #[serde(default)]
    pub staffed: bool,
    pub voucher: Option<Prices>,
    #[serde(default)]
    pub sales: Vec<Sale>,
    #[serde(default)]
    pub reviews: Vec<Review>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prices {
    pub pay_value: u64,
    pub actual_value: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sale {
    pub kind: sales::orders::Kind,
    pub title: Words,
    pub sub_title: Words,
    pub description: Words,
    pub pictures: Vec<String>,
    #[serde(flatten)]
    pub prices: Prices,
    pub stock: u32,
    /// Units that the crowd buys as soon as the sale is made.
    pub sold: usize,
    /// How many more of the crowd enter its draw or, if it has none, its waiting list.
    #[serde(default)]
    pub entrants: usize,
    pub draw_in_seconds: Option<u64>,
    pub begins_in_minutes: u64,
    pub lasts_hours: u64,
}

#[derive(Deserialize)]
pub struct Review {
    pub author: String,
    pub title: Words,
    pub content: Words,
    pub pictures: Vec<String>,
    pub rating: u8,
    pub likes: usize,
    /// A reader's comment, and perhaps the author's answer.
    pub comments: Vec<Words>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::{people::CROWD, pictures};

    #[test]
    fn the_catalog_names_only_what_exists() {
        let catalog = Catalog::load().unwrap();
        for shop in &catalog.shops {
            let of_sales = shop.sales.iter().flat_map(|sale| &sale.pictures);
            let of_reviews = shop.reviews.iter().flat_map(|review| &review.pictures);
            for name in shop.pictures.iter().chain(of_sales).chain(of_reviews) {
                assert!(pictures::named(name).is_some(), "{name}");
            }
            for sale in &shop.sales {
                assert!(sale.sold <= CROWD.min(sale.stock as usize), "{}", sale.title.en);
                assert!(sale.sold + sale.entrants <= CROWD, "{}", sale.title.en);
                assert!(sale.sold + sale.entrants == 0 || sale.begins_in_minutes == 0, "{}", sale.title.en);
            }
            for review in &shop.reviews {
                assert!(catalog.reviewers.contains_key(&review.author) && review.likes <= CROWD, "{}", review.title.en);
            }
        }
    }
}
