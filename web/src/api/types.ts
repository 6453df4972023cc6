/** The API's shapes under the names that the site uses. `schema.d.ts` is generated from docs/openapi.json. */

import type { components, operations } from "./schema";

type Schemas = components["schemas"];

export type Code = Schemas["Code"];
export type Refusal = Schemas["Refusal"];

export type Site = Schemas["Site"];
export type LoginMethod = Schemas["LoginMethod"];
export type Credentials = Schemas["LoginForm"];
export type User = Schemas["User"];
export type Viewer = Schemas["Viewer"];
export type Standing = Schemas["Standing"];
export type Profile = Schemas["UserInfo"];

export type Shop = Schemas["Shop"];
export type NewShop = Schemas["NewShop"];
export type ShopType = Schemas["ShopType"];
export type SortBy = NonNullable<operations["list_shops_of_type"]["parameters"]["query"]["sortBy"]>;

export type Review = Schemas["Blog"];
export type Comment = Schemas["Comment"];
export type Reported = Schemas["Reported"];

export type Voucher = Schemas["Voucher"];
export type Sale = Schemas["Sale"];
export type NewSale = Schemas["VoucherForm"];
export type Entry = Schemas["Entry"];
export type Draw = Schemas["Draw"];
export type Demand = Schemas["Demand"];
export type Order = Schemas["Order"];
export type OrderDetail = Schemas["OrderDetail"];
export type OrderStatus = Schemas["OrderStatus"];
export type PaymentMethod = Schemas["PaymentMethod"];

export type CreditEntry = Schemas["CreditEntry"];
export type Validity = Schemas["Validity"];
export type TillVoucher = Schemas["TillVoucher"];
export type Redemption = Schemas["Redemption"];
export type StaffMember = Schemas["StaffMember"];
export type RefusedRefund = Schemas["RefusedRefund"];
export type OrderPayment = Schemas["OrderPayment"];
export type Role = Schemas["Role"];
export type ListedKey = Schemas["ListedKey"];
export type LoggedAct = Schemas["LoggedAct"];
export type Webhook = Schemas["Webhook"];
export type WebhookDelivery = Schemas["WebhookDelivery"];
export type UserAccount = Schemas["UserAccount"];
export type Workplaces = Schemas["Roles"];
export type Figures = Schemas["Figures"];
export type OrderEvent = Schemas["OrderEvent"];
export type AddressChange = Schemas["AddressChange"];
export type FoundOrder = Schemas["FoundOrder"];
export type ManagedOrder = Schemas["ManagedOrder"];
export type CallOff = Schemas["CallOff"];
export type SoldOrder = Schemas["ShopOrder"];
export type Statement = Schemas["Statement"];

export type Account = Schemas["Account"];
export type ShopAccount = Schemas["ShopAccount"];
export type AccountEntry = Schemas["AccountEntry"];
export type Payout = Schemas["Payout"];
