import {
  aws_apigatewayv2 as gateway,
  aws_apigatewayv2_integrations as integrations,
  type aws_lambda as lambda,
  aws_logs as logs,
  RemovalPolicy,
  Stack,
} from "aws-cdk-lib";
import { Construct, DependencyGroup } from "constructs";
import { CROWD_PATHS, DEFAULT_ROUTE } from "./functions.ts";
import { accept } from "./nag.ts";
import type { Limits } from "./props.ts";

const ACCESS_LOG = {
  gateway_id: "$context.requestId",
  request_id: "$context.integration.requestId",
  route: "$context.routeKey",
  status: "$context.status",
  ms: "$context.responseLatency",
  error: "$context.integrationErrorMessage",
};

/**
 * API Gateway may refuse `/sales/{id}` beside the `/sales/{proxy+}` of an earlier release, and CloudFormation deletes
 * an old route last. So that route keeps its id and changes in place, and the others under `/sales/{id}` wait for it.
 */
const RENAMED = { path: "/sales/{id}/{proxy+}", id: "Route/sales/{proxy+}" };

export function createLogGroup(scope: Construct, id: string): logs.LogGroup {
  const removalPolicy = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;
  return new logs.LogGroup(scope, id, { retention: logs.RetentionDays.ONE_MONTH, removalPolicy });
}

/** The HTTP API on its `$default` stage, with throttles and an access log. */
export class Gateway extends Construct {
  readonly api: gateway.HttpApi;
  private readonly stage: gateway.CfnStage;
  private readonly renamed = new DependencyGroup();

  constructor(scope: Construct, id: string, limits: Limits) {
    super(scope, id);
    this.api = new gateway.HttpApi(this, "Api", { apiName: Stack.of(this).stackName, createDefaultStage: false });
    this.stage = new gateway.CfnStage(this, "ApiStage", {
      apiId: this.api.apiId,
      stageName: "$default",
      autoDeploy: true,
      defaultRouteSettings: { throttlingRateLimit: limits.apiRate, throttlingBurstLimit: limits.apiRate },
      routeSettings: Object.fromEntries(
        CROWD_PATHS.map((path) => [
          `ANY ${path}`,
          { ThrottlingRateLimit: limits.purchaseRate, ThrottlingBurstLimit: limits.purchaseBurst },
        ]),
      ),
      accessLogSettings: {
        destinationArn: createLogGroup(this, "ApiLogs").logGroupArn,
        format: JSON.stringify(ACCESS_LOG),
      },
    });
    accept(this, { APIG4: "Many routes are public, and the functions check sessions themselves, in Redis." });
  }

  get domainName(): string {
    const { region, urlSuffix } = Stack.of(this);
    return `${this.api.apiId}.execute-api.${region}.${urlSuffix}`;
  }

  route(paths: string[], handler: lambda.IFunction): void {
    const options = { scopePermissionToRoute: false };
    const integration = new integrations.HttpLambdaIntegration("Integration", handler, options);
    for (const path of paths) {
      const routeKey =
        path === DEFAULT_ROUTE ? gateway.HttpRouteKey.DEFAULT : gateway.HttpRouteKey.with(path, gateway.HttpMethod.ANY);
      const id = path === RENAMED.path ? RENAMED.id : `Route${path}`;
      const route = new gateway.HttpRoute(this, id, { httpApi: this.api, routeKey, integration });
      if (path === RENAMED.path) {
        this.renamed.add(route);
      } else if (path.startsWith("/sales/{id}")) {
        route.node.addDependency(this.renamed);
      }
      if (CROWD_PATHS.includes(path)) {
        // A stage refuses settings for a route that does not exist yet.
        this.stage.node.addDependency(route);
      }
    }
  }
}
