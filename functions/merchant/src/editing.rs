//! Creating and editing vouchers and sales.

use std::time::Duration;

use accounts::{
    acts::{Act, Action, Subject},
    operations::Operation,
};
use api::{Data, Done, Json, Path, Staff};
use axum::{extract::State, response::Response};
use platform::App;
use sales::{
    inventory::{self, Inventory, listing},
    orders::{self, Kind, Validity},
};
use sqlx::MySqlConnection;
use types::{Code, Result, ids::VoucherId, input::Version, text, text::Language, time::Time};

use crate::{
    access::must_manage,
    form::{SaleTerms, VoucherForm, VoucherType},
};

/// Time for Redis and every instance to learn of an edit, so that nobody wins under the old terms.
const EDIT_MARGIN: Duration = Duration::from_secs(10);

/// Create a plain voucher
///
/// It has no stock, hours or other limits of a sale. `stock`, `beginTime`, `endTime`, `payWithinSeconds`,
/// `winsPerSecond`, `needsTicket` and the fields of a line are accepted but have no effect, and the envelope's `warning`
/// names them.
#[utoipa::path(post, path = "/voucher", security(("session" = ["staff"])), request_body = VoucherForm,
    responses((status = OK, body = VoucherId)))]
pub async fn create_voucher(
    State(app): State<App>,
    staff: Staff,
    language: Language,
    Json(form): Json<VoucherForm>,
) -> Result<Response> {
    staff.must_manage(form.shop_id)?;
    pictures::refuse_deleted(&app, &form.images()?).await?;
    if form.r#type == Some(VoucherType(1)) {
        let text = text!("秒杀券请通过 /voucher/seckill 创建", "Create a flash sale with /voucher/seckill");
        return Err(Code::InvalidInput.because(text));
    }
    let operation = Operation::new(staff.user, "voucher", form.operation_id.as_ref(), &form)?;
    let id = operation.create_once(app.db(), async |db| Ok(create(db, &staff, &form, app.now()).await?.0)).await?;
    Ok(Data(VoucherId(id)).with_warning(form.warning_if_plain(), language))
}

/// Create a flash sale
#[utoipa::path(post, path = "/voucher/seckill", security(("session" = ["staff"])), request_body = VoucherForm,
    responses((status = OK, body = VoucherId)))]
pub async fn create_sale(
    State(app): State<App>,
    staff: Staff,
    language: Language,
    Json(form): Json<VoucherForm>,
) -> Result<Response> {
    staff.must_manage(form.shop_id)?;
    pictures::refuse_deleted(&app, &form.images()?).await?;
    let insert = async |db: &mut MySqlConnection| {
        // In here, so that a repeat is not refused because the draw's time has passed since.
        let terms = form.sale_terms(&app)?;
        let id = create(db, &staff, &form, app.now()).await?;
        save_terms(db, id, &terms).await.map(|()| id.0)
    };
    let operation = Operation::new(staff.user, "sale", form.operation_id.as_ref(), &form)?;
    let id = VoucherId(operation.create_once(app.db(), insert).await?);
    // The sale exists now, and an error would make the merchant create it twice. Its first buyer can load it too.
    if let Err(error) = sales::load_new(&app, id).await {
        tracing::warn!(%error, sale = %id, "a new sale is not in Redis yet");
    }
    form.line().schedule_draw(&app, id).await;
    Ok(Data(id).with_warning(form.warning_if_sale(), language))
}

/// Replace the details of a plain voucher, or of a sale that has not begun
///
/// For a plain voucher, the fields of a sale have no effect, and the envelope's `warning` names them.
#[utoipa::path(put, path = "/voucher/{id}", security(("session" = ["staff"])), params(("id" = VoucherId, Path)),
    request_body = VoucherForm, responses((status = OK)))]
pub async fn edit_voucher(
    State(app): State<App>,
    staff: Staff,
    language: Language,
    Path(id): Path<VoucherId>,
    Json(form): Json<VoucherForm>,
) -> Result<Response> {
    if must_manage(&app, &staff, id).await? != form.shop_id {
        return Err(Code::InvalidInput.because(text!("不能更换所属店铺", "shopId cannot be changed")));
    }
    pictures::refuse_deleted(&app, &form.images()?).await?;
    let edit = async |inventory: &mut Inventory<'_>| {
        locked_version(inventory, id).await?.must_match(form.version)?;
        act(&staff, Action::EditVoucher, id, &form).record(inventory.db, app.now()).await?;
        replace(&app, inventory, id, &form).await.map(|()| inventory.sale().is_none())
    };
    let is_plain = inventory::change(&app, app.db(), id, edit).await?;
    if !is_plain {
        form.line().schedule_draw(&app, id).await;
    }
    Ok(Done.with_warning(if is_plain { form.warning_if_plain() } else { form.warning_if_sale() }, language))
}

/// The inventory has locked a sale already, and raises its version.
async fn locked_version(inventory: &mut Inventory<'_>, id: VoucherId) -> Result<Version> {
    if let Some(sale) = inventory.sale() {
        return Ok(sale.version_for_staff());
    }
    let lock = sqlx::query_scalar("SELECT plain_version FROM vouchers WHERE id = ? FOR UPDATE").bind(id);
    Ok(lock.fetch_one(&mut *inventory.db).await?)
}

async fn replace(app: &App, inventory: &mut Inventory<'_>, id: VoucherId, form: &VoucherForm) -> Result<()> {
    if let Some(sale) = inventory.sale() {
        if inventory.now() + EDIT_MARGIN >= sale.begins_at || sale.taken > 0 {
            return Err(Code::AlreadyStarted.into());
        }
        save_terms(inventory.edit_terms(), id, &form.sale_terms(app)?).await?;
    }
    let now = inventory.now();
    let db = inventory.edit_terms();
    if changes_what_was_paid_for(db, id, form).await? {
        return Err(Code::InvalidInput.because(text!(
            "还有已付款、未使用的订单，不能修改名称、面值或规则。请下架后新建一张券",
            "Paid orders are still unused, so the titles, value and rules must stay. Delist it and create another"
        )));
    }
    // An order that was made for a voucher must not turn into one for goods.
    let ordered =
        "SELECT kind FROM vouchers WHERE id = ? AND EXISTS (SELECT * FROM orders WHERE voucher_id = vouchers.id)";
    let ordered: Option<Kind> = sqlx::query_scalar(ordered).bind(id).fetch_optional(&mut *db).await?;
    let kind = ordered.unwrap_or(form.kind);
    if let Some(listed) = form.listed() {
        listing::decide(db, id, listed).await?;
    }
    orders::keep_terms(db, id, now).await?;
    let update = sqlx::query(
        "UPDATE vouchers SET title = ?, sub_title = ?, rules = ?, description = ?, images = ?, pay_value = ?,
                actual_value = ?, valid_from = ?, valid_until = ?, sku = NULLIF(IFNULL(?, sku), ''),
                listed = IFNULL(?, listed), plain_version = plain_version + 1, kind = ?
         WHERE id = ?",
    );
    bind_details(update, form, form.validity(kind, now)?)?.bind(form.listed()).bind(kind).bind(id).execute(db).await?;
    Ok(())
}

async fn changes_what_was_paid_for(db: &mut MySqlConnection, id: VoucherId, form: &VoucherForm) -> Result<bool> {
    let changes = sqlx::query_scalar(
        "SELECT (title, IFNULL(sub_title, ''), IFNULL(rules, ''), actual_value) <> (?, IFNULL(?, ''), IFNULL(?, ''), ?)
                AND EXISTS (SELECT * FROM orders WHERE voucher_id = vouchers.id AND status = 'paid')
         FROM vouchers WHERE id = ?",
    );
    let changes = changes.bind(&form.title).bind(&form.sub_title).bind(&form.rules).bind(form.actual_value);
    Ok(changes.bind(id).fetch_one(db).await?)
}

fn act<'a>(staff: &Staff, action: Action, id: VoucherId, form: &'a VoucherForm) -> Act<'a> {
    let (by, subject) = (Some(staff.user), Subject::Voucher(id));
    Act { by, action, subject, shop: Some(form.shop_id), reason: form.reason.as_ref() }
}

async fn create(db: &mut MySqlConnection, staff: &Staff, form: &VoucherForm, now: Time) -> Result<VoucherId> {
    let id = insert_voucher(db, form, now).await?;
    act(staff, Action::CreateVoucher, id, form).record(db, now).await.map(|()| id)
}

async fn insert_voucher(db: &mut MySqlConnection, form: &VoucherForm, now: Time) -> Result<VoucherId> {
    shops::shop::must_be_open(db, form.shop_id).await?;
    let insert = sqlx::query(
        "INSERT INTO vouchers (title, sub_title, rules, description, images, pay_value, actual_value, valid_from,
                               valid_until, sku, listed, kind, shop_id, created_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULLIF(?, ''), ?, ?, ?, ?)",
    );
    let insert =
        bind_details(insert, form, form.validity(form.kind, now)?)?.bind(form.listed().unwrap_or(true)).bind(form.kind);
    Ok(VoucherId(insert.bind(form.shop_id).bind(now).execute(db).await?.last_insert_id()))
}

type Statement<'q> = sqlx::query::Query<'q, sqlx::MySql, sqlx::mysql::MySqlArguments>;

fn bind_details<'q>(query: Statement<'q>, form: &VoucherForm, validity: Validity) -> Result<Statement<'q>> {
    let Validity { valid_from, valid_until } = validity;
    let query = query.bind(&form.title).bind(&form.sub_title).bind(&form.rules).bind(&form.description);
    let query = query.bind(form.images()?).bind(form.pay_value).bind(form.actual_value);
    Ok(query.bind(valid_from).bind(valid_until).bind(&form.sku))
}

async fn save_terms(db: &mut MySqlConnection, id: VoucherId, terms: &SaleTerms) -> Result<()> {
    let save = sqlx::query(
        "INSERT INTO sales (voucher_id, stock, begins_at, ends_at, pay_within_seconds, wins_per_second, ticket_key,
                            has_line, sold_by)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) AS new
         ON DUPLICATE KEY UPDATE stock = new.stock, begins_at = new.begins_at, ends_at = new.ends_at,
             pay_within_seconds = new.pay_within_seconds, wins_per_second = new.wins_per_second,
             ticket_key = new.ticket_key, has_line = new.has_line, sold_by = new.sold_by",
    );
    let save = save.bind(id).bind(terms.stock).bind(terms.begins).bind(terms.ends).bind(terms.pay_within_seconds);
    let save = save.bind(terms.wins_per_second).bind(&terms.ticket_key);
    save.bind(terms.line.has_line()).bind(terms.line.sold_by()).execute(&mut *db).await?;
    terms.line.save(db, id).await
}
