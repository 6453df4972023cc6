import { join } from "node:path";
import {
  CustomResource,
  Duration,
  FileSystem,
  aws_iam as iam,
  aws_lambda as lambda,
  type aws_logs as logs,
  Size,
  Stack,
  aws_scheduler as scheduler,
  aws_scheduler_targets as targets,
} from "aws-cdk-lib";
import { Construct } from "constructs";
import { createLogGroup, Gateway } from "./api.ts";
import { FUNCTIONS, type FunctionName, type FunctionSpec, pascalCase } from "./functions.ts";
import { keepActive } from "./keep-active.ts";
import { Monitoring } from "./monitoring.ts";
import { accept } from "./nag.ts";
import { consume, statements } from "./permissions.ts";
import { DEFAULT_LIMITS, type Limits, type StampedeProps } from "./props.ts";
import { createQueues, type Queues, queueSettings } from "./queues.ts";
import { Site } from "./site.ts";

/** Stampede's functions, API, queues, site and alarms. The site's pages go into `site.pages` afterwards. */
export class Stampede extends Construct {
  readonly gateway: Gateway;
  readonly site: Site;
  readonly queues: Queues;
  readonly functions: Record<FunctionName, lambda.Function>;
  /** One group for all, so that one query follows an order from function to function. */
  readonly logGroup: logs.LogGroup;
  readonly monitoring: Monitoring;
  private readonly props: StampedeProps;
  private readonly limits: Limits;
  private readonly namespace = `Stampede/${Stack.of(this).stackName}`;

  constructor(scope: Construct, id: string, props: StampedeProps) {
    super(scope, id);
    this.props = props;
    this.limits = { ...DEFAULT_LIMITS, ...props.limits };
    this.gateway = new Gateway(this, "Gateway", this.limits);
    this.site = new Site(this, "Site", this.gateway.domainName, props);
    this.queues = createQueues(this);
    this.logGroup = createLogGroup(this, "FunctionLogs");
    const functions = FUNCTIONS.map(([name, spec]) => [name, this.createFunction(name, spec)]);
    this.functions = Object.fromEntries(functions);
    this.migrateFirst();
    this.sweepEveryMinute();
    keepActive(this, this.functions);
    const watched = {
      namespace: this.namespace,
      apiId: this.gateway.api.apiId,
      queues: this.queues,
      functions: this.functions,
    };
    this.monitoring = new Monitoring(this, "Monitoring", watched, props);
  }

  private createFunction(name: FunctionName, spec: FunctionSpec): lambda.Function {
    const { backends, codeFolder, architecture } = this.props;
    const permissions = statements(this.props, this.queues, this.site.pictures);
    const reserved = spec.routes && this.limits[spec.concurrency ?? "apiConcurrency"];
    const handler = new lambda.Function(this, `${pascalCase(name)}Function`, {
      runtime: lambda.Runtime.PROVIDED_AL2023,
      handler: "bootstrap",
      code: lambda.Code.fromAsset(join(codeFolder, name)),
      architecture: architecture ?? lambda.Architecture.X86_64,
      memorySize: spec.megabytes ?? 512,
      timeout: Duration.seconds(spec.seconds ?? 25),
      ephemeralStorageSize: spec.diskMegabytes ? Size.mebibytes(spec.diskMegabytes) : undefined,
      reservedConcurrentExecutions: reserved || undefined,
      recursiveLoop: spec.recurses ? lambda.RecursiveLoop.ALLOW : undefined,
      logGroup: this.logGroup,
      environment: { ...this.settings(), ...spec.settings },
      initialPolicy: spec.may.flatMap((permission) => permissions[permission] ?? []),
    });
    // By id, since the `vpc` property wants a whole VPC looked up in the account.
    const vpcConfig = { subnetIds: backends.subnetIds, securityGroupIds: [backends.securityGroupId] };
    (handler.node.defaultChild as lambda.CfnFunction).vpcConfig = vpcConfig;
    handler.role?.addManagedPolicy(
      iam.ManagedPolicy.fromAwsManagedPolicyName("service-role/AWSLambdaVPCAccessExecutionRole"),
    );
    accept(handler, {
      IAM4: "AWS's own policies for writing logs and for joining a VPC.",
      IAM5: "Keys under one prefix; SMS and sending limits, which have no ARN; mail, which is limited to one sender.",
    });
    this.trigger(handler, spec);
    return handler;
  }

  private settings(): Record<string, string> {
    const { backends, stripeSecretArn, messagingSecretArn, mailFrom, settings } = this.props;
    return {
      DATABASE_URL: backends.databaseUrl,
      DATABASE_SECRET_ARN: backends.databaseSecretArn,
      REDIS_URL: backends.redisUrl,
      REDIS_CLUSTER: String(backends.redisCluster),
      REDIS_SECRET_ARN: backends.redisSecretArn,
      ...queueSettings(this.queues),
      PICTURE_BUCKET: this.site.pictures.bucketName,
      SITE_URL: this.site.url,
      ORIGIN_SECRET: this.site.originSecret,
      METRICS_NAMESPACE: this.namespace,
      ...(stripeSecretArn && { STRIPE_SECRET_ARN: stripeSecretArn }),
      ...(messagingSecretArn && { MESSAGING_SECRET_ARN: messagingSecretArn }),
      ...(mailFrom && { MAIL_FROM: mailFrom }),
      ...settings,
    };
  }

  private trigger(handler: lambda.Function, { routes, consumes }: FunctionSpec): void {
    if (routes) {
      this.gateway.route(routes, handler);
    }
    if (consumes) {
      const { queue } = this.queues[consumes];
      handler.addToRolePolicy(consume(queue));
      // There is no batching window, which could hold a quiet queue for 20 s.
      handler.addEventSourceMapping(`${consumes}Trigger`, {
        eventSourceArn: queue.queueArn,
        batchSize: 10,
        reportBatchItemFailures: true,
        maxConcurrency: this.limits.queueConcurrency,
      });
    }
  }

  private migrateFirst(): void {
    const { migrate, ...others } = this.functions;
    const migration = new CustomResource(this, "Migration", {
      resourceType: "Custom::Migration",
      serviceToken: migrate.functionArn,
      serviceTimeout: Duration.seconds(960),
      // A custom resource runs again only when a property changes.
      properties: {
        Release: FileSystem.fingerprint(join(this.props.codeFolder, "migrate")),
        Database: this.props.backends.databaseUrl,
      },
    });
    for (const handler of Object.values(others)) {
      handler.node.defaultChild?.node.addDependency(migration);
    }
  }

  private sweepEveryMinute(): void {
    const { sweeper } = this.functions;
    // The next sweep is the retry.
    sweeper.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
    const role = new iam.Role(this, "ScheduleRole", { assumedBy: new iam.ServicePrincipal("scheduler.amazonaws.com") });
    new scheduler.Schedule(this, "EveryMinute", {
      schedule: scheduler.ScheduleExpression.rate(Duration.minutes(1)),
      target: new targets.LambdaInvoke(sweeper, { role }),
    });
    accept(role, { IAM5: "The sweeper's own versions." });
  }
}
