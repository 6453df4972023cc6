import { Duration, aws_sqs as sqs } from "aws-cdk-lib";
import type { Construct } from "constructs";
import { CONSUMER_SECONDS } from "./functions.ts";
import { accept } from "./nag.ts";

export type QueueName = "Order" | "Expiry" | "Notice" | "Webhook";
export type Queues = Record<QueueName, QueuePair>;

interface QueuePair {
  queue: sqs.Queue;
  deadLetters: sqs.Queue;
}

export function createQueues(scope: Construct): Queues {
  return {
    Order: pair(scope, "Order"),
    Expiry: pair(scope, "Expiry"),
    Notice: pair(scope, "Notice"),
    Webhook: pair(scope, "Webhook"),
  };
}

/** The settings that name the queues. */
export function queueSettings(queues: Queues): Record<string, string> {
  return Object.fromEntries(
    Object.entries(queues).flatMap(([name, { queue, deadLetters }]) => [
      [`${name.toUpperCase()}_QUEUE_URL`, queue.queueUrl],
      [`${name.toUpperCase()}_DEAD_LETTER_QUEUE_URL`, deadLetters.queueUrl],
    ]),
  );
}

function pair(scope: Construct, name: QueueName): QueuePair {
  const encryption = sqs.QueueEncryption.SQS_MANAGED;
  const deadLetters = new sqs.Queue(scope, `${name}DeadLetters`, { encryption, retentionPeriod: Duration.days(14) });
  const queue = new sqs.Queue(scope, `${name}Queue`, {
    encryption,
    visibilityTimeout: Duration.seconds(6 * CONSUMER_SECONDS),
    deadLetterQueue: { queue: deadLetters, maxReceiveCount: 5 },
  });
  for (const each of [queue, deadLetters]) {
    accept(each, { SQS4: "Only the functions' roles may use the queue, and their SDK speaks only HTTPS to AWS." });
  }
  return { queue, deadLetters };
}
