import {
  aws_cloudwatch_actions as actions,
  aws_cloudwatch as cloudwatch,
  Duration,
  type aws_lambda as lambda,
  aws_sns as sns,
  type aws_sqs as sqs,
  aws_sns_subscriptions as subscriptions,
} from "aws-cdk-lib";
import { Construct } from "constructs";
import { type FunctionName, pascalCase } from "./functions.ts";
import { accept } from "./nag.ts";
import type { StampedeProps } from "./props.ts";
import type { QueueName, Queues } from "./queues.ts";

interface Watched {
  /** Of the metrics that the functions write. */
  namespace: string;
  apiId: string;
  queues: Queues;
  functions: Record<FunctionName, lambda.IFunction>;
}

interface Limit {
  above: number;
  minutes?: number;
  treatMissingData?: cloudwatch.TreatMissingData;
}

const period = Duration.minutes(1);
// That of expiries is above the longest delay of a message.
const OLDEST_MESSAGE_SECONDS: Record<QueueName, number> = { Order: 60, Expiry: 1200, Notice: 600, Webhook: 600 };

/** The alarms of docs/runbook.md, and the dashboard. */
export class Monitoring extends Construct {
  readonly topic: sns.Topic;

  constructor(scope: Construct, id: string, watched: Watched, props: StampedeProps) {
    super(scope, id);
    this.topic = new sns.Topic(this, "AlarmTopic");
    accept(this.topic, { SNS3: "Only CloudWatch publishes to it, and a policy of its own would shut CloudWatch out." });
    if (props.alarmEmail) {
      this.topic.addSubscription(new subscriptions.EmailSubscription(props.alarmEmail));
    }
    this.watchQueues(watched.queues);
    this.watchFunctions(watched);
    this.watchRedis(watched.namespace);
    this.watchSms(watched.namespace, props.smsSpendAlarmDollars);
    new cloudwatch.Dashboard(this, "Dashboard", { widgets: [graphs(watched)] });
  }

  private watchQueues(queues: Queues): void {
    for (const [name, { queue, deadLetters }] of Object.entries(queues)) {
      const subject = `${name.toLowerCase()} queue`;
      this.alarm(`${name}DeadLetters`, `Messages of the ${subject} failed five times.`, depth(deadLetters), {
        above: 0,
      });
      const above = OLDEST_MESSAGE_SECONDS[name as QueueName];
      this.alarm(`${name}QueueAge`, `The ${subject} is behind.`, age(queue), { above, minutes: 2 });
    }
  }

  private watchFunctions({ namespace, apiId, functions }: Watched): void {
    this.alarm(
      "OutboxAge",
      "Won orders are not reaching MySQL, or the sweeper has stopped.",
      metric(namespace, "OutboxAge", "Maximum"),
      { above: 120, minutes: 5, treatMissingData: cloudwatch.TreatMissingData.BREACHING },
    );
    this.alarm(
      "RejectedOrders",
      "Redis sold a unit twice, and MySQL turned the second order away.",
      metric(namespace, "RejectedOrders", "Sum"),
      { above: 0 },
    );
    const refunds = metric(namespace, "RefundsRefused", "Maximum");
    this.alarm("RefundsRefused", "Stripe refused a refund, and a buyer is owed money.", refunds, { above: 0 });
    const apiErrors = metric("AWS/ApiGateway", "5xx", "Sum", { ApiId: apiId });
    this.alarm("ApiErrors", "The API is answering 5xx.", apiErrors, { above: 5, minutes: 2 });
    this.alarm(
      "Throttles",
      "Lambda is refusing invocations somewhere in this account and region.",
      metric("AWS/Lambda", "Throttles", "Sum"),
      { above: 0, minutes: 2 },
    );
    // A failure of an HTTP function is among the API's errors.
    for (const name of ["order-writer", "order-expiry", "notifier", "webhook-sender", "sweeper"] as const) {
      const errors = functions[name].metricErrors({ period });
      this.alarm(`${pascalCase(name)}Errors`, `The ${name} function is failing.`, errors, { above: 0, minutes: 2 });
    }
  }

  private watchRedis(namespace: string): void {
    const memory = metric(namespace, "RedisMemory", "Maximum");
    this.alarm("RedisMemory", "Redis is nearly full.", memory, { above: 80, minutes: 5 });
    const evictions = metric(namespace, "RedisEvictions", "Sum");
    this.alarm("RedisEvictions", "Redis is full, and is dropping keys.", evictions, { above: 0 });
  }

  private watchSms(namespace: string, dollars?: number): void {
    const quarterHour = { period: Duration.minutes(15) };
    const failures = metric(namespace, "SmsFailures", "Sum").with(quarterHour);
    this.alarm("SmsFailures", "The provider is not taking SMS.", failures, { above: 2 });
    const overBudget = metric(namespace, "SmsBudgetExceeded", "Sum");
    this.alarm("SmsBudgetExceeded", "The SMS of the day are used up.", overBudget, { above: 0 });
    const dropped = metric(namespace, "SmsNoticesDropped", "Sum").with(quarterHour);
    this.alarm("SmsNoticesDropped", "Notices by SMS were given up.", dropped, { above: 2 });
    // Past its spending limit SNS still accepts an SMS, so only its own metrics show the loss.
    this.alarm(
      "SmsUndelivered",
      "SNS took SMS from this account and did not deliver them.",
      metric("AWS/SNS", "NumberOfNotificationsFailed", "Sum", { PhoneNumber: "PhoneNumberDirect" }).with(quarterHour),
      { above: 2 },
    );
    if (dollars) {
      const spent = metric("AWS/SNS", "SMSMonthToDateSpentUSD", "Maximum").with(quarterHour);
      this.alarm("SmsSpend", "The SMS of the month have cost more than planned.", spent, { above: dollars });
    }
  }

  private alarm(name: string, meaning: string, watched: cloudwatch.IMetric, limit: Limit): void {
    new cloudwatch.Alarm(this, `${name}Alarm`, {
      alarmDescription: `${meaning} See docs/runbook.md.`,
      metric: watched,
      comparisonOperator: cloudwatch.ComparisonOperator.GREATER_THAN_THRESHOLD,
      threshold: limit.above,
      evaluationPeriods: limit.minutes ?? 1,
      treatMissingData: limit.treatMissingData ?? cloudwatch.TreatMissingData.NOT_BREACHING,
    }).addAlarmAction(new actions.SnsAction(this.topic));
  }
}

function graphs({ namespace, apiId, queues, functions }: Watched): cloudwatch.IWidget[] {
  const own = (name: string, statistic = "Sum"): cloudwatch.Metric => metric(namespace, name, statistic);
  const api = (name: string, statistic = "Sum"): cloudwatch.Metric =>
    metric("AWS/ApiGateway", name, statistic, { ApiId: apiId });
  const duration = (name: FunctionName): cloudwatch.Metric =>
    functions[name].metricDuration({ statistic: "p99", period });
  const lines = {
    Orders: [own("Wins"), own("RejectedOrders"), own("DriftRepairs")],
    "Seconds behind": [own("OutboxAge", "Maximum"), age(queues.Order.queue), age(queues.Notice.queue)],
    "Dead letters": Object.values(queues).map(({ deadLetters }) => depth(deadLetters)),
    Requests: [api("Count"), api("4xx"), api("5xx"), own("ServerErrors")],
    "Milliseconds, p99": [api("Latency", "p99"), duration("seckill"), duration("order-writer")],
    "Instances at work": [
      metric("AWS/Lambda", "ConcurrentExecutions", "Maximum"),
      metric("AWS/Lambda", "ConcurrentExecutions", "Maximum", { FunctionName: functions.seckill.functionName }),
    ],
    "Redis, percent full": [own("RedisMemory", "Maximum")],
    Failures: ["RedisEvictions", "RefundsRefused", "SmsFailures", "SmsNoticesDropped", "SmsBudgetExceeded"].map(
      (name) => own(name),
    ),
  };
  return Object.entries(lines).map(([title, left]) => new cloudwatch.GraphWidget({ title, left, width: 8 }));
}

function age(queue: sqs.IQueue): cloudwatch.Metric {
  return queue.metricApproximateAgeOfOldestMessage({ period });
}

function depth(queue: sqs.IQueue): cloudwatch.Metric {
  return queue.metricApproximateNumberOfMessagesVisible({ period });
}

function metric(
  namespace: string,
  metricName: string,
  statistic: string,
  dimensionsMap?: cloudwatch.DimensionsMap,
): cloudwatch.Metric {
  return new cloudwatch.Metric({ namespace, metricName, statistic, dimensionsMap, period });
}
