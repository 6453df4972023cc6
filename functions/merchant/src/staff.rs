//! Who works for which shop, and in which role.

use accounts::{
    acts::{Act, Action, Subject},
    login::Login,
    roles::{self, Role, Workplace},
    users::{self, User},
};
use api::{Caller, Data, Done, InPerson, Json, OptionalJson, Path, Reply, Staff, Why};
use axum::extract::State;
use platform::{App, db::is_dangling};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::MySqlConnection;
use types::{
    Code, Result,
    ids::{ShopId, UserId},
    input::Reason,
    text,
    time::Time,
};
use utoipa::ToSchema;

/// Keeps the list of a shop's staff to one page.
const MAX_STAFF: usize = 500;

#[derive(Serialize, ToSchema)]
pub struct Roles {
    /// An admin manages every shop.
    admin: bool,
    /// The shops in which I have a role.
    shops: Vec<Workplace>,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct StaffMember {
    #[serde(flatten)]
    #[sqlx(flatten)]
    user: User,
    role: Role,
    /// Tells apart those who have not chosen a nickname. Only an admin gets these two whole, since an owner could
    /// appoint a stranger by one to learn the other.
    phone: Option<String>,
    email: Option<String>,
}

/// The phone or the mail address that the person logs in with.
#[derive(Deserialize, ToSchema)]
pub struct Appointment {
    #[serde(default)]
    phone: String,
    #[serde(default)]
    email: String,
    /// Without it, a newcomer becomes `staff`, and anybody else keeps their role.
    role: Option<Role>,
    reason: Option<Reason>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewRole {
    role: Role,
    reason: Option<Reason>,
}

/// What I may manage
#[utoipa::path(get, path = "/merchant/me", security(("session" = [])), responses((status = OK, body = Roles)))]
pub async fn my_shops(State(app): State<App>, Caller(user): Caller) -> Reply<Roles> {
    Ok(Data(Roles { admin: roles::is_admin(app.db(), user).await?, shops: roles::workplaces(app.db(), user).await? }))
}

/// A shop's owners, staff and cashiers
#[utoipa::path(get, path = "/merchant/shops/{id}/staff", security(("session" = ["owner"])),
    params(("id" = ShopId, Path)), responses((status = OK, body = Vec<StaffMember>)))]
pub async fn list_staff(State(app): State<App>, staff: Staff, Path(shop): Path<ShopId>) -> Reply<Vec<StaffMember>> {
    staff.must_own(shop)?;
    let members = sqlx::query_as(
        "SELECT id, nick_name, icon, role, IF(?, phone, CONCAT('***', RIGHT(phone, 4))) AS phone,
                IF(?, login_email, CONCAT(LEFT(login_email, 2), '***')) AS email
         FROM shop_staff JOIN users ON id = user_id WHERE shop_id = ? ORDER BY id",
    );
    Ok(Data(members.bind(staff.is_admin).bind(staff.is_admin).bind(shop).fetch_all(app.db()).await?))
}

/// Give the account of a phone or mail address a role in a shop, and create the account if need be
#[utoipa::path(post, path = "/merchant/shops/{id}/staff", security(("session" = ["owner"])),
    params(("id" = ShopId, Path)), request_body = Appointment, responses((status = OK, body = UserId)))]
pub async fn appoint_staff(
    State(app): State<App>,
    InPerson(staff): InPerson,
    Path(shop): Path<ShopId>,
    Json(form): Json<Appointment>,
) -> Reply<UserId> {
    staff.must_own(shop)?;
    let user = users::find_or_register(&app, Login::from_fields(app.settings(), &form.phone, &form.email)?).await?;
    let change = Change { by: &staff, shop, user, reason: form.reason.as_ref() };
    change.make(&app, |old| Ok(form.role.or(old).or(Some(Role::Staff)))).await.map(|()| Data(user))
}

/// Change the role of somebody who has one in a shop
#[utoipa::path(put, path = "/merchant/shops/{id}/staff/{userId}", security(("session" = ["owner"])),
    params(("id" = ShopId, Path), ("userId" = UserId, Path)), request_body = NewRole, responses((status = OK)))]
pub async fn change_role(
    State(app): State<App>,
    InPerson(staff): InPerson,
    Path((shop, user)): Path<(ShopId, UserId)>,
    Json(form): Json<NewRole>,
) -> Result<Done> {
    staff.must_own(shop)?;
    let gone = || Code::NotFound.because(text!("此人不在本店任职", "This person has no role in the shop"));
    let change = Change { by: &staff, shop, user, reason: form.reason.as_ref() };
    change.make(&app, |old| old.map(|_| Some(form.role)).ok_or_else(gone)).await.map(|()| Done)
}

/// Take somebody's role in a shop away. Only an admin can leave a shop without an owner
#[utoipa::path(delete, path = "/merchant/shops/{id}/staff/{userId}", security(("session" = ["owner"])),
    params(("id" = ShopId, Path), ("userId" = UserId, Path)), request_body = Option<Why>, responses((status = OK)))]
pub async fn dismiss_staff(
    State(app): State<App>,
    InPerson(staff): InPerson,
    Path((shop, user)): Path<(ShopId, UserId)>,
    OptionalJson(Why { reason }): OptionalJson<Why>,
) -> Result<Done> {
    staff.must_own(shop)?;
    Change { by: &staff, shop, user, reason: reason.as_ref() }.make(&app, |_| Ok(None)).await.map(|()| Done)
}

/// A change of one person's role in one shop.
struct Change<'a> {
    by: &'a Staff,
    shop: ShopId,
    user: UserId,
    reason: Option<&'a Reason>,
}

impl Change<'_> {
    /// `decide` is told the role that the person has, and says which they should have.
    async fn make(&self, app: &App, decide: impl FnOnce(Option<Role>) -> Result<Option<Role>>) -> Result<()> {
        let change = async |db: &mut MySqlConnection| {
            // All of the shop's, so that two owners who dismiss each other take turns.
            let lock = sqlx::query_as("SELECT user_id, role FROM shop_staff WHERE shop_id = ? FOR UPDATE");
            let members: Vec<(UserId, Role)> = lock.bind(self.shop).fetch_all(&mut *db).await?;
            let old = members.iter().find(|&&(member, _)| member == self.user).map(|&(_, role)| role);
            let new = decide(old)?;
            if new == old {
                return Ok(());
            }
            self.check_limits(&members, old)?;
            self.write(db, new, app.now()).await
        };
        app.db().transaction(change).await?;
        sales::viewer::forget(app, self.user).await;
        Ok(())
    }

    fn check_limits(&self, members: &[(UserId, Role)], old: Option<Role>) -> Result<()> {
        let owners = members.iter().filter(|&&(_, role)| role == Role::Owner).count();
        match old {
            Some(Role::Owner) if owners == 1 && !self.by.is_admin => Err(Code::LastOwner.into()),
            None if members.len() >= MAX_STAFF => Err(Code::InvalidInput
                .because(text!("每家店最多 {MAX_STAFF} 人", "A shop can have at most {MAX_STAFF} people"))),
            _ => Ok(()),
        }
    }

    async fn write(&self, db: &mut MySqlConnection, role: Option<Role>, now: Time) -> Result<()> {
        let write = match role {
            Some(role) => sqlx::query(
                "INSERT INTO shop_staff (role, user_id, shop_id) VALUES (?, ?, ?) AS new
                 ON DUPLICATE KEY UPDATE role = new.role",
            )
            .bind(role),
            None => sqlx::query("DELETE FROM shop_staff WHERE user_id = ? AND shop_id = ?"),
        };
        let written = write.bind(self.user).bind(self.shop).execute(&mut *db).await;
        written.map_err(|error| if is_dangling(&error) { shops::not_found() } else { error.into() })?;
        let action = if role.is_some() { Action::AppointStaff } else { Action::DismissStaff };
        let (by, subject) = (Some(self.by.user), Subject::User(self.user));
        let act = Act { by, action, subject, shop: Some(self.shop), reason: self.reason };
        act.record_with(db, now, role.map_or("", <&str>::from)).await
    }
}
