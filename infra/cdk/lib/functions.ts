// Every function, with its trigger and what it may do.

import type { Permission } from "./permissions.ts";
import type { Limits } from "./props.ts";
import type { QueueName } from "./queues.ts";

export interface FunctionSpec {
  may: Permission[];
  /** Paths of the HTTP API, for any method. */
  routes?: string[];
  /** The limit that is its reserved concurrency. A function with routes has `apiConcurrency` unless it names one. */
  concurrency?: keyof Limits;
  consumes?: QueueName;
  /** It sends messages to its own queue. Lambda would cut such a chain at about 16. */
  recurses?: boolean;
  megabytes?: number;
  seconds?: number;
  diskMegabytes?: number;
  settings?: Record<string, string>;
}

export const PURCHASE_PATH = "/voucher-order/seckill/{proxy+}";
const PARTNER_PATH = "/partner/{proxy+}";
/** These have the throttle of purchases: a store logs its crowd in as fast as the crowd buys. */
export const CROWD_PATHS = [PURCHASE_PATH, PARTNER_PATH];
export const DEFAULT_ROUTE = "$default";
export const CONSUMER_SECONDS = 30;

const data: Permission[] = ["useDatabase", "useCache"];
const moveOrders: Permission[] = [...data, "sendExpiries", "sendNotices"];
const sendMessages: Permission[] = ["sendTexts", "sendMail", "useMessagingSecret"];
const doctor: Permission[] = ["inspectQueues", "inspectMessaging", "useStripe", "useMessagingSecret"];

// No buyer is waiting.
const longTimeout = { SERVICE_TIMEOUT_MS: "20000" };

const specs = {
  migrate: { may: ["useDatabase"], seconds: 900, settings: longTimeout },
  code: { may: ["useCache", ...sendMessages], routes: ["/user/code"] },
  // Hashing a password wants CPU, which comes with memory.
  login: {
    may: data,
    megabytes: 1024,
    routes: ["/user/login", "/user/logins", "/user/logout", "/user/me", "/user/password", PARTNER_PATH],
  },
  user: { may: [...data, "sendOrders", "sendMail", "useMessagingSecret"], routes: ["/user/{proxy+}"] },
  // /shop, /shop-type, /site and /health, and unknown routes, so that they are refused in the API's own envelope.
  shop: { may: [...data, "countOrders"], routes: [DEFAULT_ROUTE] },
  voucher: {
    may: data,
    routes: ["/voucher/list/{shopId}", "/sales", "/sales/{id}", "/sales/{id}/{proxy+}", "/s", "/s/{proxy+}"],
  },
  merchant: {
    may: [...moveOrders, "wakeWebhookSender", "countOrders", "useStripe"],
    routes: ["/merchant/{proxy+}", "/voucher", "/voucher/{proxy+}"],
    concurrency: "merchantConcurrency",
  },
  admin: {
    may: [...moveOrders, "deletePictures", "useStripe"],
    routes: ["/admin/{proxy+}"],
    concurrency: "merchantConcurrency",
  },
  seckill: { may: [...data, "sendOrders", "countOrders"], routes: [PURCHASE_PATH], concurrency: "purchaseConcurrency" },
  entry: { may: [...moveOrders, "useStripe"], routes: ["/sales/{id}/entry"], concurrency: "entryConcurrency" },
  order: {
    may: [...moveOrders, "sendOrders", "countOrders", "useStripe"],
    routes: ["/voucher-order", "/voucher-order/{id}", "/voucher-order/{id}/cancel", "/voucher-order/{id}/address"],
  },
  payment: {
    may: [...moveOrders, "countOrders", "useStripe"],
    routes: [
      "/voucher-order/{id}/pay",
      "/voucher-order/{id}/refund",
      "/payment/{proxy+}",
      "/credit",
      "/credit/{proxy+}",
    ],
  },
  blog: {
    may: [...data, "deletePictures"],
    routes: ["/blog", "/blog/{proxy+}", "/blog-comments", "/blog-comments/{proxy+}"],
  },
  like: { may: data, routes: ["/blog/like/{proxy+}", "/blog/likes/{proxy+}"] },
  follow: { may: data, routes: ["/follow/{proxy+}"] },
  // A photo is decoded whole.
  upload: { may: [...data, "keepPictures"], megabytes: 1536, routes: ["/upload/{proxy+}"] },
  "order-writer": { may: [...moveOrders, "countOrders"], consumes: "Order", seconds: CONSUMER_SECONDS },
  // Each offer that expires sends the message for the next.
  "order-expiry": {
    may: [...moveOrders, "countOrders", "useStripe"],
    consumes: "Expiry",
    recurses: true,
    seconds: CONSUMER_SECONDS,
  },
  notifier: { may: [...data, "sendNotices", ...sendMessages], consumes: "Notice", seconds: CONSUMER_SECONDS },
  // It reaches receivers only if the subnets have a way to the internet. It sends no message itself, so it does not recurse.
  "webhook-sender": { may: ["useDatabase"], consumes: "Webhook", seconds: CONSUMER_SECONDS },
  sweeper: {
    may: [
      ...moveOrders,
      "sendOrders",
      "wakeWebhookSender",
      "countOrders",
      "takeDeadOrders",
      "listUploads",
      "deletePictures",
      "useStripe",
    ],
    seconds: 55,
  },
  // `stampede` itself, for `make remote`. It has no trigger.
  operator: {
    may: [
      ...moveOrders,
      "sendOrders",
      "wakeWebhookSender",
      "countOrders",
      "takeDeadLetters",
      "keepPictures",
      "readOperatorFiles",
      ...doctor,
    ],
    megabytes: 2048,
    seconds: 900,
    diskMegabytes: 10240,
    settings: longTimeout,
  },
} satisfies Record<string, FunctionSpec>;

export type FunctionName = keyof typeof specs;
export const FUNCTIONS = Object.entries(specs) as [FunctionName, FunctionSpec][];

/** `order-writer` is `OrderWriter`. */
export function pascalCase(name: string): string {
  return name.replace(/(?:^|-)(.)/g, (_, letter: string) => letter.toUpperCase());
}
