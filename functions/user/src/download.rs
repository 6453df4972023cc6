//! All that is stored about me, to take away.

use std::{collections::BTreeMap, time::Duration};

use accounts::sessions::Limit;
use api::{Caller, Data, Query, Reply};
use axum::extract::State;
use platform::{App, limits::Rate};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{AssertSqlSafe, MySqlConnection};
use types::{Result, ids::UserId, input::Page};
use utoipa::{IntoParams, ToSchema};

const DOWNLOADS: Limit = Limit { bucket: "downloads", rate: Rate { burst: 200, refill: Duration::from_mins(10) } };
/// Of each list. Even of the longest rows, this many fit in the 6 MB that a Lambda function may answer.
const ROWS_PER_PART: u32 = 200;

struct List {
    name: &'static str,
    /// The arguments of `JSON_OBJECT`. An order's id is a string, as in the rest of the API.
    fields: &'static str,
    /// Its one parameter is the user.
    rows: &'static str,
}

const LISTS: &[List] = &[
    List {
        name: "account",
        fields: "'id', id, 'phone', phone, 'loginEmail', login_email, 'noticeEmail', email, 'language', language,
                 'externalId', external_id, 'nickName', nick_name, 'icon', icon, 'city', city, 'introduce', introduce, 'gender', gender,
                 'birthday', birthday, 'credits', credits, 'level', level, 'admin', is_admin IS TRUE, 'time', created_at",
        rows: "users LEFT JOIN contacts ON user_id = id WHERE id = ?",
    },
    List {
        name: "orders",
        fields: "'id', CAST(orders.id AS CHAR), 'voucherId', voucher_id, 'title', IFNULL(old_title, title), 'status', status,
                 'price', price, 'time', orders.created_at, 'recipient', name, 'phone', phone, 'address', line,
                 'tracking', tracking,
                 'history', (SELECT JSON_OBJECTAGG(order_steps.status, taken_at) FROM order_steps
                             WHERE order_steps.order_id = orders.id)",
        rows: "orders JOIN vouchers ON vouchers.id = voucher_id LEFT JOIN deliveries ON order_id = orders.id
               LEFT JOIN old_terms ON old_voucher_id = voucher_id AND old_number = made_on_terms
               WHERE user_id = ? ORDER BY orders.id",
    },
    List {
        name: "payments",
        fields: "'orderId', CAST(order_id AS CHAR), 'method', method, 'status', payments.status, 'amount', amount,
                 'reference', reference, 'time', payments.created_at",
        rows: "orders JOIN payments ON order_id = orders.id WHERE user_id = ? ORDER BY orders.id, payments.id",
    },
    List {
        name: "credit",
        fields: "'amount', amount, 'reason', reason, 'orderId', CAST(order_id AS CHAR), 'time', created_at",
        rows: "credit_entries WHERE user_id = ? ORDER BY id",
    },
    List {
        name: "reviews",
        fields: "'id', id, 'shopId', shop_id, 'title', title, 'content', content, 'images', images, 'rating', rating,
                 'time', created_at",
        rows: "blogs WHERE user_id = ? ORDER BY created_at, id",
    },
    List {
        name: "comments",
        fields: "'id', id, 'blogId', blog_id, 'content', content, 'time', created_at",
        rows: "blog_comments WHERE user_id = ? ORDER BY id",
    },
    List {
        name: "reports",
        fields: "'blogId', blog_id, 'commentId', comment_id, 'reason', reason, 'time', created_at",
        rows: "reports WHERE user_id = ? ORDER BY id",
    },
    List {
        name: "likes",
        fields: "'blogId', blog_id, 'time', created_at",
        rows: "blog_likes WHERE user_id = ? ORDER BY blog_id",
    },
    List {
        name: "following",
        fields: "'userId', followee_id, 'time', created_at",
        rows: "follows WHERE follower_id = ? ORDER BY followee_id",
    },
    List { name: "signIns", fields: "'day', day", rows: "sign_ins WHERE user_id = ? ORDER BY day" },
    List { name: "reminders", fields: "'voucherId', voucher_id", rows: "reminders WHERE user_id = ? ORDER BY voucher_id" },
    List { name: "roles", fields: "'shopId', shop_id, 'role', role", rows: "shop_staff WHERE user_id = ? ORDER BY shop_id" },
    List {
        name: "drawEntries",
        fields: "'voucherId', voucher_id, 'number', number",
        rows: "draw_entries WHERE user_id = ? ORDER BY voucher_id",
    },
    List {
        name: "turnsInLines",
        fields: "'voucherId', sale_lines.voucher_id, 'position', position, 'status', status, 'time', joined_at",
        rows: "sale_lines STRAIGHT_JOIN line_turns ON line_turns.voucher_id = sale_lines.voucher_id
               WHERE user_id = ? ORDER BY sale_lines.voucher_id, position",
    },
    List {
        name: "actsOnMyAccount",
        fields: "'action', action, 'shopId', shop_id, 'detail', detail, 'time', created_at",
        rows: "acts WHERE subject = 'user' AND subject_id = ? ORDER BY id",
    },
];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Part {
    /// From 1, for as long as `more` is true.
    part: Option<Page>,
}

#[derive(Serialize, ToSchema)]
pub struct PersonalData {
    /// Such as `account`, `orders` and `reviews`. Times are in UTC, and money is in cents.
    #[schema(value_type = BTreeMap<String, Vec<Object>>)]
    lists: BTreeMap<&'static str, Vec<Value>>,
    /// Some list goes on in the next part.
    more: bool,
}

/// Download my data
#[utoipa::path(get, path = "/user/data", security(("session" = [])), params(Part),
    responses((status = OK, body = PersonalData)))]
pub async fn download_my_data(
    State(app): State<App>,
    Caller(me): Caller,
    Query(Part { part }): Query<Part>,
) -> Reply<PersonalData> {
    DOWNLOADS.charge(&app, me).await?;
    let read = async |db: &mut MySqlConnection| {
        let mut lists = BTreeMap::new();
        for list in LISTS {
            lists.insert(list.name, list.read(db, me, part).await?);
        }
        Ok(lists)
    };
    let lists = app.db().report(async |db| db.snapshot(read).await).await?;
    Ok(Data(PersonalData { more: lists.values().any(|rows| rows.len() == ROWS_PER_PART as usize), lists }))
}

impl List {
    async fn read(&self, db: &mut MySqlConnection, user: UserId, part: Option<Page>) -> Result<Vec<Value>> {
        let Self { fields, rows, .. } = self;
        // Merging an object into an empty one leaves out its nulls.
        let select = format!(
            "SELECT CAST(JSON_MERGE_PATCH('{{}}', JSON_OBJECT({fields})) AS CHAR) FROM {rows} LIMIT ? OFFSET ?"
        );
        let select = sqlx::query_scalar(AssertSqlSafe(select)).bind(user).bind(ROWS_PER_PART);
        let rows: Vec<String> = select.bind(Page::offset(part, ROWS_PER_PART)).fetch_all(db).await?;
        rows.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
    }
}
