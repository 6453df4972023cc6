use serde::Serialize;
use types::stored_as_word;
use utoipa::ToSchema;

/// What was done.
// Each is stored by its name, which therefore never changes.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, ToSchema, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    // Shops.
    CreateShop,
    EditShop,
    CloseShop,
    ReopenShop,
    AppointStaff,
    DismissStaff,

    // Vouchers and sales.
    CreateVoucher,
    EditVoucher,
    ChangeStock,
    PauseSale,
    ResumeSale,
    EndSale,
    ExtendSale,
    CorrectWording,
    CallOff,
    DelistVoucher,
    RelistVoucher,
    BlockVoucher,
    UnblockVoucher,
    ExportOrders,

    // Orders.
    RedeemOrder,
    ShipOrder,
    CorrectAddress,
    CancelOrder,
    RefundOrder,
    MarkPaid,
    ConfirmRefund,

    // Money.
    GrantCredit,
    TakeBackCredit,
    RetryRefund,
    RefundAsCredit,
    SetCommission,
    RecordPayout,
    VoidPayout,
    ExportAccount,

    // Accounts.
    BanUser,
    UnbanUser,
    GrantAdmin,
    RevokeAdmin,
    OpenSession,
    MakeLoginLink,
    CreateKey,
    RevokeKey,

    // Webhooks.
    AddWebhook,
    RollWebhookSecret,
    DeleteWebhook,

    // What people publish.
    RemoveReview,
    RemoveComment,
    DismissReports,

    // The whole site.
    AddCategory,
    EditCategory,
    DeleteCategory,
    Import,
    Redrive,
}

stored_as_word!(Action);
