"""SAM and CDK describe the same deployment, and it is the one that the code expects."""

import fnmatch
import json
import re
import subprocess
import tempfile
import tomllib
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from templates import CONFIGS, FUNCTIONS, SETTINGS, both, synthesized

from deploy import concurrency
from deploy.backends import EMULATOR_PYTHON
from deploy.config import SAM_TEMPLATES, Config, template
from deploy.offline import offline
from stack.paths import ROOT
from stack.workspace import Workspace

CFN_LINT = EMULATOR_PYTHON.with_name("cfn-lint")
CACHING_DISABLED = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
APP_CONFIGS = ("plain", "every option")
# Addresses that only the user knows, and gives under [settings].
OUTSIDE_AWS = ("ALIYUN_API_URL", "DRAND_URL", "SMS_HOOK_URL", "SMTP_URL", "LOGO_URL", "TERMS_URL", "PRIVACY_URL")
# Parts of symbols that a function may contain, and the action and resource that it then needs.
NEEDS = {
    r"platform::db::Db::acquire": ("secretsmanager:GetSecretValue", "mysql"),
    r"platform::redis_client::Redis::send": ("secretsmanager:GetSecretValue", "redis"),
    r"payments::stripe::keys": ("secretsmanager:GetSecretValue", "stripe"),
    r"messaging::credentials::stored": ("secretsmanager:GetSecretValue", "messaging"),
    r"seckill::|outbox::resend_outbox|find::queue_again": ("sqs:SendMessage", "OrderQueue"),
    r"sales::deadlines::schedule": ("sqs:SendMessage", "ExpiryQueue"),
    r"sales::deadlines::schedule|sales::notices::send| notifier::": ("sqs:SendMessage", "NoticeQueue"),
    r"events::webhooks::schedule::": ("sqs:SendMessage", "WebhookQueue"),
    r"platform::queue::Queue::backlog": ("sqs:GetQueueAttributes", "OrderDeadLetters"),
    r"sweeper::dead_letters::": ("sqs:ReceiveMessage", "OrderDeadLetters"),
    r"::PublishFluentBuilder::send": ("sns:Publish", ""),
    r"::SendEmailFluentBuilder::send": ("ses:SendEmail", ""),
    r"::PutObjectFluentBuilder::send": ("s3:PutObject", "imgs/"),
    r"::ListObjectsV2FluentBuilder::send": ("s3:ListBucket", "Picture"),
    r"::DeleteObjectFluentBuilder::send": ("s3:DeleteObject", "imgs/"),
}


def listed(value):
    return value if isinstance(value, list) else [value]


def without(properties, *names):
    return {name: value for name, value in properties.items() if name not in names}


def function_in(text):
    """`<OrderWriterFunction.Arn>` is `order-writer`."""
    return re.sub("(?<!^)(?=[A-Z])", "-", re.search(r"(\w+)Function\b", text)[1]).lower()


def functions(stack):
    return {function_in(name): each for name, each in stack.of_type("AWS::Lambda::Function").items()}


def routes(stack):
    integrations = stack.of_type("AWS::ApiGatewayV2::Integration")
    found = {}
    for route in stack.of_type("AWS::ApiGatewayV2::Route").values():
        integration = integrations[route["Target"].removeprefix("integrations/").strip("<>")]
        assert (integration["IntegrationType"], integration["PayloadFormatVersion"]) == ("AWS_PROXY", "2.0")
        found[route["RouteKey"]] = function_in(integration["IntegrationUri"])
    return found


def grants(document):
    """One line for each action on each resource."""
    return {
        (each["Effect"], action, key, resource, json.dumps([each.get("Principal"), each.get("Condition")]))
        for each in document["Statement"]
        for action in listed(each["Action"])
        for key in ("Resource", "NotResource")
        for resource in listed(each.get(key, []))
    }


def permissions(stack, function):
    role_name = re.fullmatch(r"<(.+)\.Arn>", functions(stack)[function]["Role"])[1]
    role, managed = stack.resources[role_name]["Properties"], stack.of_type("AWS::IAM::ManagedPolicy")
    policies = [
        *role.get("Policies", []),
        *(managed[arn.strip("<>")] for arn in role["ManagedPolicyArns"] if arn.startswith("<")),
        *(each for each in stack.of_type("AWS::IAM::Policy").values() if f"<{role_name}>" in each["Roles"]),
    ]
    of_aws = {(arn,) for arn in role["ManagedPolicyArns"] if arn.startswith("arn:")}
    return of_aws.union(*(grants(policy["PolicyDocument"]) for policy in policies))


def schedules(stack):
    found = stack.of_type("AWS::Scheduler::Schedule").values()
    return {
        function_in(each["Target"]["Arn"]): (each["ScheduleExpression"], json.loads(each["Target"].get("Input", "{}")))
        for each in found
    }


def best_match(patterns, path):
    """A literal segment beats a parameter, and a parameter beats the rest of the path."""

    def rank(pattern):
        return [0 if re.search("[*+]", part) else 1 if "{" in part else 2 for part in pattern.split("/")]

    def matches(pattern):
        return re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", re.sub(r"\{\*\w+\}|\{\w+\+\}", ".+", pattern)), path)

    return max(filter(matches, patterns), key=rank, default=None)


class Validity(unittest.TestCase):
    def test_sam_and_cfn_lint_accept_the_templates(self):
        by_sam = sorted(SAM_TEMPLATES.glob("*.yaml"))
        distinct = {text for templates in synthesized().values() for text in templates.values()}
        with tempfile.TemporaryDirectory() as folder, offline(Path(folder)), ThreadPoolExecutor() as pool:
            by_cdk = {Path(folder, f"cdk-{number}.json"): text for number, text in enumerate(distinct)}
            for file, text in by_cdk.items():
                file.write_text(text)
            commands = [
                *(["sam", "validate", "--lint", f"--template-file={file}"] for file in by_sam),
                [CFN_LINT, *by_sam],
                # CDK writes out dependencies that a reference already implies.
                [CFN_LINT, "--ignore-checks=W3005", "--", *by_cdk],
            ]
            self.assertEqual(set(pool.map(subprocess.call, commands)), {0})


class SameInBothTools(unittest.TestCase):
    maxDiff = None

    def assert_same(self, view, configs=APP_CONFIGS, stack="app"):
        for config in configs:
            with self.subTest(config):
                by_sam, by_cdk = map(view, both(config, stack))
                self.assertTrue(by_sam)
                self.assertEqual(by_sam, by_cdk)

    def test_functions_and_their_settings(self):
        self.assert_same(
            lambda stack: {name: without(each, "Code", "Role", "Tags") for name, each in functions(stack).items()}
        )

    def test_permissions(self):
        self.assert_same(lambda stack: {name: permissions(stack, name) for name in functions(stack)})

    def test_routes_and_throttles(self):
        def stage(stack):
            properties = stack.resources["ApiStage"]["Properties"]
            log = properties["AccessLogSettings"]
            return properties | {"AccessLogSettings": log | {"Format": json.loads(log["Format"])}}

        self.assert_same(routes)
        self.assert_same(stage)

    def test_queues_triggers_and_logs(self):
        for kind in ("AWS::SQS::Queue", "AWS::Lambda::EventSourceMapping", "AWS::Logs::LogGroup"):
            self.assert_same(lambda stack, kind=kind: stack.of_type(kind))

    def test_the_schedules(self):
        def retries(stack):
            found = stack.of_type("AWS::Lambda::EventInvokeConfig").values()
            return [without(each, "DestinationConfig") for each in found]

        self.assert_same(schedules)
        self.assert_same(retries)

    def test_alarms(self):
        self.assert_same(lambda stack: stack.of_type("AWS::CloudWatch::Alarm"))

    def test_buckets(self):
        def policies(stack):
            found = stack.of_type("AWS::S3::BucketPolicy").values()
            return {each["Bucket"]: grants(each["PolicyDocument"]) for each in found}

        self.assert_same(lambda stack: stack.of_type("AWS::S3::Bucket"))
        self.assert_same(policies)

    def test_cloudfront(self):
        def policies(stack, kind):
            found = stack.of_type(f"AWS::CloudFront::{kind}")
            return {name: without(each[f"{kind}Config"], "Name") for name, each in found.items()}

        def edge(stack):
            code = {name: each["FunctionCode"] for name, each in stack.of_type("AWS::CloudFront::Function").items()}
            distribution = stack.resources["Distribution"]["Properties"]
            kinds = ("CachePolicy", "OriginRequestPolicy", "ResponseHeadersPolicy")
            return [distribution, code, *(policies(stack, kind) for kind in kinds)]

        self.assert_same(edge)

    def test_outputs(self):
        self.assert_same(lambda stack: stack.outputs)

    def test_the_data_stack(self):
        def data(stack):
            placement = ("DBParameterGroupName", "DBSubnetGroupName", "CacheSubnetGroupName")
            [parameters] = stack.of_type("AWS::RDS::DBParameterGroup").values()
            return {
                "database": without(stack.resources["Database"]["Properties"], *placement),
                "kept": stack.resources["Database"]["DeletionPolicy"],
                "parameters": without(parameters, "Description"),
                "cache": without(stack.resources["Cache"]["Properties"], *placement),
                "endpoints": {
                    name: (each["ServiceName"], len(each.get("SubnetIds", [])))
                    for name, each in stack.of_type("AWS::EC2::VPCEndpoint").items()
                },
                "gateways": len(stack.of_type("AWS::EC2::NatGateway")),
            }

        self.assert_same(data, ("trial", "free plan", "production"), "data")
        for config, days in {"trial": "7", "free plan": "1", "production": "14"}.items():
            self.assertEqual(data(both(config, "data")[0])["database"]["BackupRetentionPeriod"], days)


class WhatTheCodeExpects(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.stacks = both("every option")
        cls.stack = cls.stacks[0]

    def test_every_function_is_deployed_with_its_own_code(self):
        for stack in self.stacks:
            self.assertEqual(sorted(functions(stack)), FUNCTIONS)
        for name, resource in template("app")["Resources"].items():
            if resource["Type"] == "AWS::Serverless::Function":
                self.assertEqual(resource["Properties"]["CodeUri"], f"../../target/lambda/{function_in(name)}")

    def test_the_gateway_sends_each_path_where_the_local_router_does(self):
        """A Rust test holds that router, and the OpenAPI document, to the functions' own routers."""
        local = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["metadata"]["lambda"]["watch"]["router"]
        deployed = {key.removeprefix("ANY "): function for key, function in routes(self.stack).items()}
        for documented in [*json.loads((ROOT / "docs" / "openapi.json").read_text())["paths"], "/no/such/route"]:
            path = re.sub(r"\{.+?\}", "7", documented)
            self.assertEqual(deployed[best_match(deployed, path) or "$default"], local[best_match(local, path)], path)

    def test_no_level_of_the_routes_has_two_variables(self):
        """API Gateway may refuse such a route as a conflict, though the emulator takes it."""
        variables = {(key[: each.start()], each[0]) for key in routes(self.stack) for each in re.finditer("{.+?}", key)}
        self.assertEqual(len(variables), len(dict(variables)), variables)

    def test_an_upgrade_changes_the_released_route_of_sales_before_it_adds_any_that_may_conflict_with_it(self):
        for stack, released in zip(self.stacks, ("SalesAnyRoute", "Route--sales--{proxy+}"), strict=True):
            names = {each["RouteKey"]: name for name, each in stack.of_type("AWS::ApiGatewayV2::Route").items()}
            self.assertEqual(names["ANY /sales/{id}/{proxy+}"], released)
            for added in ("ANY /sales/{id}", "ANY /sales/{id}/entry"):
                self.assertIn(released, listed(stack.resources[names[added]]["DependsOn"]))

    def test_the_gateway_may_call_the_routed_functions_and_no_other(self):
        for stack in self.stacks:
            allowed = stack.of_type("AWS::Lambda::Permission").values()
            self.assertEqual({function_in(each["FunctionName"]) for each in allowed}, set(routes(stack).values()))

    def test_the_code_reads_every_variable_and_gets_every_address_that_it_can_take(self):
        """A Rust test holds docs/settings.md to the code."""
        settings = set(re.findall(r"(?m)^\| `([A-Z_]+)`", (ROOT / "docs" / "settings.md").read_text()))
        addresses = {name for name in settings if re.search("_(URL|ARN|BUCKET)$", name)}
        for function in functions(self.stack).values():
            given = function["Environment"]["Variables"].keys()
            self.assertEqual(given - settings, set())
            self.assertEqual(addresses - given, {"AWS_ENDPOINT_URL", "STRIPE_API_URL", *OUTSIDE_AWS})

    def test_a_function_may_do_what_its_code_can_reach_and_no_more(self):
        """The linker drops code that is never called, so a binary's symbols say which services it uses."""
        workspace = Workspace.read("debug")
        for function in workspace.functions:
            symbols = subprocess.check_output(["nm", "-C", "--no-sort", workspace.binaries / function], text=True)
            granted = [grant for grant in permissions(self.stack, function) if grant[0] == "Allow"]
            needed = {need for code, need in NEEDS.items() if any(part in symbols for part in code.split("|"))}
            allowed = {
                (action, resource)
                for action, resource in NEEDS.values()
                if any(grant[1] == action and resource in grant[3] for grant in granted)
            }
            with self.subTest(function):
                self.assertEqual(allowed, needed)

    def test_no_role_has_more_managed_policies_than_iam_allows_by_default(self):
        for stack in self.stacks:
            for name, role in stack.of_type("AWS::IAM::Role").items():
                self.assertLessEqual(len(role.get("ManagedPolicyArns", [])), 10, name)

    def test_every_function_gets_the_settings_of_deploy_toml(self):
        for function in functions(self.stack).values():
            given = function["Environment"]["Variables"]
            self.assertEqual((given["SITE_NAME"], given["BUYER_RATE"]), (SETTINGS["SITE_NAME"], "2"))

    def test_the_check_of_the_quota_counts_what_the_functions_reserve(self):
        reserved = {
            name: int(each.get("ReservedConcurrentExecutions", 0)) for name, each in functions(self.stack).items()
        }
        self.assertEqual((reserved["seckill"], reserved["merchant"], reserved["voucher"]), (500, 20, 30))
        self.assertEqual(reserved["entry"], 25)
        self.assertEqual(sum(reserved.values()), concurrency.reserved_by(Config.parse(CONFIGS["every option"])))

    def test_no_function_but_the_migration_is_idle_for_long_enough_to_go_inactive(self):
        rates = {name: rate for name, (rate, _) in schedules(self.stack).items()}
        self.assertEqual(rates.pop("sweeper"), "rate(1 minute)")
        self.assertEqual(rates, dict.fromkeys(set(FUNCTIONS) - {"migrate", "sweeper"}, "rate(1 day)"))
        for stack in self.stacks:
            [policy] = stack.resources["KeepActiveRole"]["Properties"]["Policies"]
            self.assertEqual({function_in(grant[3]) for grant in grants(policy["PolicyDocument"])}, rates.keys())

    def test_cloudfront_caches_the_public_reads_and_can_cache_nothing_else(self):
        behaviours = self.stack.resources["Distribution"]["Properties"]["DistributionConfig"]["CacheBehaviors"]
        cached = set()
        for documented, operations in json.loads((ROOT / "docs" / "openapi.json").read_text())["paths"].items():
            path = "/api" + re.sub(r"\{.+?\}", "7", documented)
            behaviour = next(each for each in behaviours if fnmatch.fnmatchcase(path, each["PathPattern"]))
            if behaviour["CachePolicyId"] != CACHING_DISABLED:
                cached.add(documented)
                self.assertEqual(list(operations), ["get"], documented)
                self.assertNotIn("security", operations["get"], documented)
                self.assertEqual(behaviour["OriginRequestPolicyId"], "<PublicRequests>")
        shops = {"/shop-type/list", "/shop/of/type", "/shop/of/name", "/voucher/list/{shopId}"}
        sales = {"/sales", "/sales/{id}", "/sales/{id}/draw", "/sales/{id}/draw/numbers"}
        self.assertEqual(cached, {"/payment/methods", "/site", *sales, *shops})
        forwarded = self.stack.resources["PublicRequests"]["Properties"]["OriginRequestPolicyConfig"]
        self.assertEqual(forwarded["CookiesConfig"], {"CookieBehavior": "none"})
        self.assertEqual(forwarded["HeadersConfig"]["Headers"], ["CloudFront-Viewer-Address"])

    def test_a_crowd_shares_a_copy_and_the_origin_sees_no_query_that_the_key_lacks(self):
        for policy in self.stack.of_type("AWS::CloudFront::CachePolicy").values():
            config = policy["CachePolicyConfig"]
            self.assertEqual(int(config["MinTTL"]), 1)
            key = config["ParametersInCacheKeyAndForwardedToOrigin"]
            self.assertEqual(key["CookiesConfig"], {"CookieBehavior": "none"})
        forwarded = self.stack.resources["PublicRequests"]["Properties"]["OriginRequestPolicyConfig"]
        self.assertEqual(forwarded["QueryStringsConfig"], {"QueryStringBehavior": "none"})

    def test_a_listed_origin_gets_its_preflights_through_and_a_copy_of_its_own(self):
        for behaviour in self.stack.resources["Distribution"]["Properties"]["DistributionConfig"]["CacheBehaviors"]:
            if behaviour["PathPattern"].startswith("/api/"):
                self.assertIn("OPTIONS", behaviour["AllowedMethods"], behaviour["PathPattern"])
                self.assertNotIn("OPTIONS", behaviour.get("CachedMethods", []))
        for policy in self.stack.of_type("AWS::CloudFront::CachePolicy").values():
            key = policy["CachePolicyConfig"]["ParametersInCacheKeyAndForwardedToOrigin"]
            self.assertIn("Origin", key["HeadersConfig"]["Headers"])

    def test_new_code_waits_for_the_migration(self):
        for stack in self.stacks:
            for name in stack.of_type("AWS::Lambda::Function").keys() - {"MigrateFunction"}:
                self.assertIn("Migration", listed(stack.resources[name]["DependsOn"]), name)

    def test_a_message_stays_hidden_for_six_timeouts_and_a_dead_letter_outlasts_its_queue(self):
        queues = self.stack.of_type("AWS::SQS::Queue")
        triggers = self.stack.of_type("AWS::Lambda::EventSourceMapping").values()
        self.assertEqual(2 * len(triggers), len(queues))
        for trigger in triggers:
            queue = queues[trigger["EventSourceArn"].strip("<>").removesuffix(".Arn")]
            dead_letters = queues[queue["RedrivePolicy"]["deadLetterTargetArn"].strip("<>").removesuffix(".Arn")]
            timeout = functions(self.stack)[function_in(trigger["FunctionName"])]["Timeout"]
            self.assertGreaterEqual(int(queue["VisibilityTimeout"]), 6 * int(timeout))
            self.assertEqual(int(dead_letters["MessageRetentionPeriod"]), 14 * 24 * 3600)
            self.assertEqual(trigger["FunctionResponseTypes"], ["ReportBatchItemFailures"])

    def test_the_dashboard_shows_the_metrics_that_the_code_writes(self):
        source = (ROOT / "shared" / "platform" / "src" / "metrics.rs").read_text()
        written = set(re.findall(r"(?m)^    (\w+),$", re.search(r"(?s)enum Metric \{.*?\n\}", source)[0]))
        for stack in self.stacks:
            widgets = json.loads(stack.resources["Dashboard"]["Properties"]["DashboardBody"])["widgets"]
            lines = [line for widget in widgets for line in widget["properties"]["metrics"]]
            self.assertEqual({line[1] for line in lines if line[0] == "Stampede/stampede"}, written)

    def test_the_manual_has_every_alarm_and_parameter(self):
        runbook, deploying = ((ROOT / "docs" / f"{page}.md").read_text() for page in ("runbook", "deploying"))
        for alarm in self.stack.of_type("AWS::CloudWatch::Alarm"):
            self.assertRegex(runbook, f"(?m)^### .*\\b{alarm.removesuffix('Alarm')}\\b")
        for parameter in template("app")["Parameters"] | template("data")["Parameters"]:
            self.assertIn(f"`{parameter}`", deploying)

    def test_cloudfront_rewrites_paths_as_the_local_site_does(self):
        cases = {
            "SitePaths": {"/": "/index.html", "/sale/7": "/index.html", "/v1.2/a": "/index.html", "/a/b.js": "/a/b.js"},
            "ApiPaths": {"/api/shop/7": "/shop/7", "/api/user/me/": "/user/me", "/api/": "/", "/s/api/7": "/s/api/7"},
        }
        for name, paths in cases.items():
            code = self.stack.resources[name]["Properties"]["FunctionCode"]
            script = f"{code}; {list(paths)}.map(uri => handler({{request: {{uri}}}}).uri).join(' ')"
            self.assertEqual(subprocess.check_output(["node", "-p", script], text=True).split(), list(paths.values()))
