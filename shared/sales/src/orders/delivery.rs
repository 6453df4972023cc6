//! Where an order of goods is to go.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::{FromRow, MySqlConnection, Row, mysql::MySqlRow};
use types::{Code, Result, bounded_text, ids::OrderId, text};
use utoipa::ToSchema;

use super::{
    order::{Kind, Order},
    status::Status,
};

bounded_text!(pub Recipient, 1..=64);
bounded_text!(pub RecipientPhone, 5..=32, types::phone::must_be_dialable);
bounded_text!(pub AddressLine, 1..=255);

#[derive(Clone, Debug, Deserialize, FromRow, PartialEq, Serialize, ToSchema)]
pub struct DeliveryAddress {
    pub name: Recipient,
    pub phone: RecipientPhone,
    pub line: AddressLine,
}

impl DeliveryAddress {
    pub async fn of(db: &mut MySqlConnection, order: OrderId) -> Result<Option<Self>> {
        Ok(sqlx::query_as("SELECT * FROM deliveries WHERE order_id = ?").bind(order).fetch_optional(db).await?)
    }

    /// For a locked order that is being paid. Goods need an address, given now or earlier.
    pub async fn require(db: &mut MySqlConnection, order: &Order, given: Option<&Self>) -> Result<()> {
        match (order.kind, given) {
            (Kind::Voucher, _) => Ok(()),
            (Kind::Goods, Some(address)) => address.save(db, order.id).await,
            (Kind::Goods, None) => Self::of(db, order.id).await?.map(drop).ok_or_else(|| Code::AddressRequired.into()),
        }
    }

    /// For a locked order that is not yet shipped.
    pub async fn save(&self, db: &mut MySqlConnection, order: OrderId) -> Result<()> {
        let save = sqlx::query("REPLACE INTO deliveries (order_id, name, phone, line) VALUES (?, ?, ?, ?)");
        save.bind(order).bind(&self.name).bind(&self.phone).bind(&self.line).execute(db).await?;
        Ok(())
    }
}

#[derive(Deserialize, ToSchema)]
pub struct AddressChange {
    address: DeliveryAddress,
    /// The address that the caller last saw. If somebody has changed it since, the refusal is `conflict`.
    replaces: Option<DeliveryAddress>,
}

impl AddressChange {
    /// For a locked order. False if it has that address already.
    pub async fn make(&self, db: &mut MySqlConnection, order: &Order) -> Result<bool> {
        if order.kind != Kind::Goods {
            return Err(Code::WrongStatus.because(text!("代金券没有收货地址", "A voucher has no delivery address")));
        }
        let stored = DeliveryAddress::of(db, order.id).await?;
        if stored.as_ref() == Some(&self.address) {
            return Ok(false);
        }
        if !matches!(order.status, Status::Unpaid | Status::Paid) {
            return Err(order.status.refusal());
        }
        if self.replaces.is_some() && self.replaces != stored {
            return Err(Code::Conflict.into());
        }
        self.address.save(db, order.id).await.map(|()| true)
    }
}

/// Read from a left join with `deliveries`.
#[skip_serializing_none]
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Shipping {
    pub address: Option<DeliveryAddress>,
    /// The carrier's reference, once the goods are shipped.
    pub tracking: Option<String>,
}

impl FromRow<'_, MySqlRow> for Shipping {
    fn from_row(row: &MySqlRow) -> sqlx::Result<Self> {
        let line: Option<&str> = row.try_get("line")?;
        let address = line.map(|_| DeliveryAddress::from_row(row)).transpose()?;
        Ok(Self { address, tracking: row.try_get("tracking")? })
    }
}
