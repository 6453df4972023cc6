import type { aws_lambda as lambda } from "aws-cdk-lib";

/** Where the data lives: `StampedeData.backends`, or your own. */
export interface Backends {
  /** Private subnets from which MySQL, Redis, S3, SQS, Secrets Manager, SNS and SES can be reached. */
  subnetIds: string[];
  /** A security group that those let in. */
  securityGroupId: string;
  /** `mysql://host/database`, without the login. */
  databaseUrl: string;
  /** A secret with the JSON fields `username` and `password`. */
  databaseSecretArn: string;
  /** `rediss://host:port`, without the password. */
  redisUrl: string;
  redisCluster: boolean;
  /** A secret with the JSON field `password`, and optionally `username`. */
  redisSecretArn: string;
}

export interface Limits {
  /** Purchase attempts a second. */
  purchaseRate: number;
  /** Purchase attempts at once. */
  purchaseBurst: number;
  /** Requests a second on each other route. */
  apiRate: number;
  /** Reserved concurrency of `seckill`. 0 reserves none, as a new account has none to reserve. */
  purchaseConcurrency: number;
  /** Reserved concurrency of `entry`, which bounds the crowd that a line sends to MySQL. 0 reserves none. */
  entryConcurrency?: number;
  /** Reserved concurrency of `merchant`, and as much again of `admin`. 0 reserves none. */
  merchantConcurrency?: number;
  /** Reserved concurrency of each other HTTP function, which bounds their connections. 0 reserves none. */
  apiConcurrency: number;
  /** The most batches of one queue that are handled at once. */
  queueConcurrency: number;
}

/** These fit a new account and the trial database. docs/capacity.md says how to raise them. */
export const DEFAULT_LIMITS: Limits = {
  purchaseRate: 100,
  purchaseBurst: 100,
  apiRate: 50,
  purchaseConcurrency: 0,
  entryConcurrency: 0,
  merchantConcurrency: 0,
  apiConcurrency: 0,
  queueConcurrency: 2,
};

export interface StampedeProps {
  backends: Backends;
  /** Holds a folder for each function, as `make package` leaves them in target/lambda. */
  codeFolder: string;
  /** What that code was built for. The default is x86-64. */
  architecture?: lambda.Architecture;
  limits?: Partial<Limits>;
  /** Any of docs/settings.md, such as `{ TIME_ZONE: "Europe/Paris" }`. */
  settings?: Record<string, string>;
  /** A secret with the JSON fields `secretKey` and `webhookSecret`. Without it, only store credit pays. */
  stripeSecretArn?: string;
  /** A secret with the credentials of Aliyun, an SMS hook or an SMTP server. SNS and SES need none. */
  messagingSecretArn?: string;
  /** A bare address that SES has verified. Without it, no mail is sent. */
  mailFrom?: string;
  /** Who hears of alarms. */
  alarmEmail?: string;
  /** An alarm rings when the month's SMS through SNS have cost more. Without it, there is no such alarm. */
  smsSpendAlarmDollars?: number;
  /** The site's own domain, with an ACM certificate for it in us-east-1. */
  domain?: { name: string; certificateArn: string };
  /** A WAF web ACL for CloudFront in us-east-1. */
  webAclArn?: string;
}
