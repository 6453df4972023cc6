// The app that `make deploy` runs when deploy.toml says `tool = "cdk"`. Its context has the parameters of the SAM
// templates, under the same names, so that one deploy.toml serves both tools.

import { App, CfnOutput, aws_lambda as lambda, Stack, Validations } from "aws-cdk-lib";
import { AwsSolutionsChecks } from "cdk-nag";
import { type Backends, Stampede, StampedeData, type StampedeDataProps, type StampedeProps } from "../lib/index.ts";

/** Every parameter of a template is there, and one that is not set is empty. */
type Parameters = (name: string) => string;

interface Deployment {
  name: string;
  codeFolder: string;
  /** Null if you bring your own database and cache. */
  data: Record<string, string> | null;
  app: Record<string, string>;
  /** Those that have no parameter. */
  settings: Record<string, string>;
}

function parameters(values: Record<string, string>): Parameters {
  return (name) => {
    const value = values[name];
    if (value === undefined) {
      throw new Error(`The context lacks the parameter ${name}.`);
    }
    return value;
  };
}

function dataProps(given: Parameters): StampedeDataProps {
  return {
    size: given("Size") as StampedeDataProps["size"],
    nat: given("Nat") === "true",
    mailEndpoint: given("MailEndpoint") === "true",
    backupDays: Number(given("BackupDays")),
    cacheDurability: given("CacheDurability") as StampedeDataProps["cacheDurability"],
    cacheShards: Number(given("CacheShards")),
  };
}

function ownBackends(given: Parameters): Backends {
  return {
    subnetIds: given("SubnetIds").split(","),
    securityGroupId: given("SecurityGroupId"),
    databaseUrl: given("DatabaseUrl"),
    databaseSecretArn: given("DatabaseSecretArn"),
    redisUrl: given("RedisUrl"),
    redisCluster: given("RedisCluster") === "true",
    redisSecretArn: given("RedisSecretArn"),
  };
}

function appProps(given: Parameters, settings: Deployment["settings"]): Omit<StampedeProps, "backends" | "codeFolder"> {
  return {
    architecture: given("Architecture") === "arm64" ? lambda.Architecture.ARM_64 : lambda.Architecture.X86_64,
    limits: {
      purchaseRate: Number(given("PurchaseRate")),
      purchaseBurst: Number(given("PurchaseBurst")),
      apiRate: Number(given("ApiRate")),
      purchaseConcurrency: Number(given("PurchaseConcurrency")),
      entryConcurrency: Number(given("EntryConcurrency")),
      merchantConcurrency: Number(given("MerchantConcurrency")),
      apiConcurrency: Number(given("ApiConcurrency")),
      queueConcurrency: Number(given("QueueConcurrency")),
    },
    settings: {
      TIME_ZONE: given("TimeZone"),
      ALLOWED_COUNTRIES: given("AllowedCountries"),
      CURRENCY: given("Currency"),
      ...settings,
    },
    stripeSecretArn: given("StripeSecretArn") || undefined,
    messagingSecretArn: given("MessagingSecretArn") || undefined,
    mailFrom: given("MailFrom") || undefined,
    alarmEmail: given("AlarmEmail") || undefined,
    smsSpendAlarmDollars: Number(given("SmsSpendAlarmDollars")),
    domain: given("DomainName") ? { name: given("DomainName"), certificateArn: given("CertificateArn") } : undefined,
    webAclArn: given("WebAclArn") || undefined,
  };
}

const app = new App();
Validations.of(app).addPlugins(new AwsSolutionsChecks(app, { verbose: true }));

const context: string | undefined = app.node.tryGetContext("deployment");
if (!context) {
  throw new Error("Run this app through `make deploy`, which gives it its parameters.");
}
const deployment: Deployment = JSON.parse(context);
const given = parameters(deployment.app);
const backends = deployment.data
  ? new StampedeData(new Stack(app, `${deployment.name}-data`), "Data", dataProps(parameters(deployment.data))).backends
  : ownBackends(given);

const stack = new Stack(app, deployment.name);
const stampede = new Stampede(stack, "App", {
  backends,
  codeFolder: deployment.codeFolder,
  ...appProps(given, deployment.settings),
});
const outputs = {
  SiteUrl: stampede.site.url,
  CloudFrontDomain: stampede.site.distribution.domainName,
  ApiUrl: stampede.gateway.api.apiEndpoint,
  SiteBucketName: stampede.site.pages.bucketName,
  PictureBucketName: stampede.site.pictures.bucketName,
  OperatorFunctionName: stampede.functions.operator.functionName,
  LogGroupName: stampede.logGroup.logGroupName,
  AlarmTopicArn: stampede.monitoring.topic.topicArn,
};
for (const [name, value] of Object.entries(outputs)) {
  new CfnOutput(stack, name, { value });
}
