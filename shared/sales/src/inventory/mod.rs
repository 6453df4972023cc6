//! Who holds a unit. Every order of a sale is granted and ended here, and every change of its stock or terms is made here.

mod bans;
mod change;
mod grant;
pub mod listing;
mod offers;
mod serving;
mod stock;
mod stops;

pub(crate) use self::serving::look_at_line;
pub use self::{
    change::{Ending, Inventory, change},
    stock::{StockChange, change_stock, end_stale_withdrawals},
};
