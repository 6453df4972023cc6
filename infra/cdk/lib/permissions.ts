// What a function may be allowed to do. CDK's own grants each allow more than the code uses.

import { aws_iam as iam, type aws_s3 as s3, type aws_sqs as sqs } from "aws-cdk-lib";
import type { StampedeProps } from "./props.ts";
import type { Queues } from "./queues.ts";

export type Permission = keyof ReturnType<typeof statements>;

const RECEIVE = ["sqs:ReceiveMessage", "sqs:DeleteMessage"];
const INSPECT_MESSAGING = [
  "ses:GetAccount",
  "ses:GetEmailIdentity",
  "sns:GetSMSAttributes",
  "sns:GetSMSSandboxAccountStatus",
  // SNS asks End User Messaging for those two, in the caller's name.
  "sms-voice:DescribeAccountAttributes",
  "sms-voice:DescribeSpendLimits",
];

/** A permission for an option that is off is undefined. */
export function statements(props: StampedeProps, queues: Queues, pictures: s3.IBucket) {
  const { backends, stripeSecretArn, messagingSecretArn, mailFrom } = props;
  const orders = queues.Order;
  return {
    useDatabase: readSecret(backends.databaseSecretArn),
    useCache: readSecret(backends.redisSecretArn),
    useStripe: stripeSecretArn ? readSecret(stripeSecretArn) : undefined,
    useMessagingSecret: messagingSecretArn ? readSecret(messagingSecretArn) : undefined,
    sendOrders: allow(["sqs:SendMessage"], orders.queue.queueArn),
    sendExpiries: allow(["sqs:SendMessage"], queues.Expiry.queue.queueArn),
    sendNotices: allow(["sqs:SendMessage"], queues.Notice.queue.queueArn),
    wakeWebhookSender: allow(["sqs:SendMessage"], queues.Webhook.queue.queueArn),
    countOrders: allow(["sqs:GetQueueAttributes"], orders.queue.queueArn, orders.deadLetters.queueArn),
    inspectQueues: allow(["sqs:GetQueueAttributes"], ...Object.values(queues).map(({ queue }) => queue.queueArn)),
    takeDeadOrders: allow(RECEIVE, orders.deadLetters.queueArn),
    takeDeadLetters: consume(...Object.values(queues).map(({ deadLetters }) => deadLetters)),
    // A phone number has no ARN, so this allows all but topics and apps.
    sendTexts: new iam.PolicyStatement({ actions: ["sns:Publish"], notResources: ["arn:*:sns:*:*:*"] }),
    sendMail: mailFrom ? sendMailFrom(mailFrom) : undefined,
    inspectMessaging: allow(INSPECT_MESSAGING, "*"),
    // To find the uploads of a closed account.
    listUploads: new iam.PolicyStatement({
      actions: ["s3:ListBucket"],
      resources: [pictures.bucketArn],
      conditions: { StringLike: { "s3:prefix": "imgs/blogs/*" } },
    }),
    deletePictures: allow(["s3:DeleteObject"], pictures.arnForObjects("imgs/*")),
    keepPictures: allow(["s3:PutObject", "s3:DeleteObject"], pictures.arnForObjects("imgs/*")),
    readOperatorFiles: allow(["s3:GetObject"], pictures.arnForObjects("operator/*")),
  };
}

export function consume(...queues: sqs.IQueue[]): iam.PolicyStatement {
  return allow([...RECEIVE, "sqs:GetQueueAttributes"], ...queues.map((queue) => queue.queueArn));
}

function readSecret(arn: string): iam.PolicyStatement {
  return allow(["secretsmanager:GetSecretValue"], arn);
}

function sendMailFrom(address: string): iam.PolicyStatement {
  const conditions = { StringEquals: { "ses:FromAddress": address } };
  return new iam.PolicyStatement({ actions: ["ses:SendEmail"], resources: ["*"], conditions });
}

function allow(actions: string[], ...resources: string[]): iam.PolicyStatement {
  return new iam.PolicyStatement({ actions, resources });
}
