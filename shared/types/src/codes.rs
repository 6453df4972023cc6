//! Every error code of the API. Programs match on these, so a code is never renamed.

use axum::http::StatusCode;

use crate::text::Text;

macro_rules! codes {
    ($($name:ident = $status:ident, $zh:literal, $en:literal;)*) => {
        #[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
        #[derive(serde::Deserialize, serde::Serialize, strum::VariantArray, utoipa::ToSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Code {
            $($name,)*
        }

        impl Code {
            pub fn status(self) -> StatusCode {
                match self {
                    $(Self::$name => StatusCode::$status,)*
                }
            }

            /// What people read, unless the refusal has something more exact to say.
            pub fn text(self) -> Text {
                match self {
                    $(Self::$name => Text { zh: $zh.into(), en: $en.into() },)*
                }
            }
        }
    };
}

// A refusal that a person should read has status 200, since hm-dianping's pages show no other.
codes! {
    // Any route
    InvalidInput = OK, "输入有误", "The input is not valid";
    NotFound = OK, "内容不存在", "Not found";
    Conflict = OK, "内容已被修改，请刷新后重试", "This has changed since you read it. Please reload it and try again";
    Unauthorized = UNAUTHORIZED, "请先登录", "Please log in";
    Forbidden = FORBIDDEN, "没有权限", "You are not allowed to do this";
    UnknownRoute = NOT_FOUND, "接口不存在", "No such route";
    MethodNotAllowed = METHOD_NOT_ALLOWED, "该接口不支持此请求方法", "This route does not take that method";
    PayloadTooLarge = PAYLOAD_TOO_LARGE, "请求内容过大", "The request is too large";
    RateLimited = TOO_MANY_REQUESTS, "操作太频繁，请稍后再试", "Too many requests. Please slow down";
    Internal = INTERNAL_SERVER_ERROR, "服务器异常", "Something went wrong on our side";
    Busy = SERVICE_UNAVAILABLE, "系统繁忙，请重试", "We are busy. Please try again";

    // Logging in
    InvalidPhone = OK, "手机号格式错误！", "That is not a mobile number";
    CountryNotAllowed = OK, "暂不支持该国家或地区的手机号", "Phones from that country cannot log in here";
    InvalidEmail = OK, "邮箱格式错误", "That is not a mail address";
    LoginMethodOff = OK, "本站不支持这种登录方式", "This site does not send login codes that way";
    EmailNotLinked = OK, "这个邮箱只用于接收某个账号的通知，还不能登录。账号本人可用其他方式登录，再到设置中绑定邮箱", "This address gets an account's notices, but does not log in to it. The account's owner can log in another way, and add the address under Settings";
    LoginTaken = OK, "该手机号或邮箱已属于另一个账号", "Another account logs in with that";
    ConfirmationNeeded = OK, "请先用发到现有手机号或邮箱的验证码确认身份", "First confirm that it is you, with a code sent to your present phone or mail address";
    LastLogin = OK, "这是您唯一的登录方式，不能移除", "You could not log in without it, so it stays";
    Banned = OK, "该账号已被封禁，请联系客服", "This account is banned. Please contact the site's support";
    AccountInUse = OK, "该账号暂时不能注销", "This account cannot be closed yet";
    WrongLink = OK, "登录链接已使用或已过期", "This link has been used, or has expired";
    WrongCode = OK, "验证码错误", "The code is wrong or has expired";
    WrongPassword = OK, "手机号或密码错误", "The phone or the password is wrong";
    TooManyPasswords = OK, "密码错误次数过多，请 15 分钟后再试，或用验证码登录", "Too many wrong passwords. Wait 15 minutes, or log in with a code";
    CodeTooSoon = OK, "验证码发送太频繁，请稍后再试", "A code was just sent. Please wait before asking again";
    TooManyCodes = OK, "今日验证码次数已达上限，请明天再试", "Too many codes today. Please try again tomorrow";
    SmsUnavailable = OK, "本站暂时无法发送短信", "This site cannot send text messages just now";
    MailUnavailable = OK, "本站暂不发送邮件", "This site does not send mail";

    // Follows and pictures
    TooManyFollows = OK, "关注人数已达上限", "You follow as many people as is allowed";
    NotAPicture = OK, "只支持 JPEG、PNG、WebP 和 GIF 图片", "Only JPEG, PNG, WebP and GIF pictures can be uploaded";
    PictureTooLarge = OK, "图片过大", "The picture is too large";
    PictureInUse = OK, "图片仍在笔记、头像、店铺或商品中使用，请先从那里移除", "A review, a profile, a shop or a voucher still shows the picture. Remove it there first";

    // Buying
    SoldOut = OK, "库存不足", "Sold out";
    AlreadyOrdered = OK, "不能重复下单", "You already have an order in this sale";
    NotStarted = OK, "秒杀尚未开始！", "The sale has not begun";
    Ended = OK, "秒杀已经结束！", "The sale has ended";
    Paused = OK, "活动已暂停，请稍后再来", "The sale is paused";
    TooManyTries = OK, "您已多次放弃订单，不能再参加本场活动", "You have given up too many orders in this sale";
    TooManyUnpaid = OK, "未付款的订单太多，请先付款或取消", "You have too many unpaid orders. Pay or cancel some first";
    TicketRequired = OK, "请先领取抢购凭证", "This sale needs a purchase ticket";

    // The line
    DrawOnly = OK, "本场活动以抽签发售，请先报名", "This sale is a draw. Enter it for a chance to buy";
    NoLine = OK, "本场活动没有候补或抽签", "This sale has no waiting list and no draw";
    NotSoldOut = OK, "还有库存，请直接购买", "Units are on sale, so there is no need to wait";
    DrawFull = OK, "报名人数已满，开奖后可以候补", "The draw is full. You can join the line once it is made";
    Drawing = OK, "报名已截止，开奖后才能退出", "The entries are frozen. You can leave once the draw is made";
    PhoneRequired = OK, "请先绑定手机号再报名", "Add a phone to your account to enter";
    AccountTooNew = OK, "您的账号注册时间太晚，不能报名", "Your account is too new to enter";

    // Orders and money
    WrongStatus = OK, "订单当前的状态不能进行此操作", "The order's status does not allow this";
    InsufficientCredit = OK, "余额不足", "Your store credit is not enough";
    MethodUnavailable = OK, "暂不支持该支付方式", "That way to pay is not available";
    AddressRequired = OK, "请填写收货地址", "A delivery address is needed";
    NotRefundable = OK, "该订单不是在本站付款的，请联系商家退款", "This order was not paid here. Please ask the shop";
    GiveMoneyBack = OK, "该订单无法接受这笔款项，请退还给买家", "The order cannot take this payment. Give it back to the buyer";
    CalledOff = OK, "活动已取消，未使用的订单将全额退款", "This was called off, and every unused order is refunded";
    AlreadyRedeemed = OK, "该券已使用", "This voucher has been used";
    NotValidYet = OK, "该券还未到使用时间", "This voucher is not valid yet";
    RunOut = OK, "该券已过期", "This voucher has run out";
    MoreThanDue = OK, "超过了应付该店的金额", "That is more than is due to the shop";
    BadSignature = FORBIDDEN, "签名无效", "The signature is not valid";

    // Events and webhooks
    CursorExpired = OK, "该游标之后的部分事件已超过 30 天，已被删除。请先核对订单，再从头读取", "Some events after that cursor were over 30 days old, and are gone. Check your orders, and then read from the start";
    TooManyWebhooks = OK, "最多只能有 5 个 Webhook，请先删除一个", "There can be 5 webhooks at most. Delete one first";

    // Running a sale
    AlreadyStarted = OK, "活动已开始，不能再修改", "A sale that has begun cannot be edited";
    LastOwner = OK, "店铺至少要有一位店主，请先任命另一位", "The shop would have no owner. Appoint another first";
    ShopClosed = OK, "店铺已被管理员关闭，不能销售，未使用的订单将全额退款", "An admin has closed this shop, so it sells nothing, and its unused orders are refunded";
    Blocked = OK, "该商品已被禁售，须由管理员解除后才能上架", "This is blocked. It cannot be listed until an admin lifts the block";
    NotEnoughLeft = OK, "剩余库存不足", "Fewer units than that are left";
    OperationReused = OK, "该 operationId 已用于另一项操作", "That operationId was used for something else";
}
