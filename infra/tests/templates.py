"""Both tools' templates for one configuration, in a form in which they can be compared.

References become names in angle brackets, conditions are decided, and parameters are filled in.
"""

import json
import os
import re
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from samtranslator.translator.transform import transform

from deploy import stacks
from deploy.config import Config, template
from deploy.offline import offline
from stack.paths import ROOT

FUNCTIONS = sorted([*(folder.name for folder in (ROOT / "functions").iterdir()), "operator"])
SECRET = "arn:aws:secretsmanager:us-east-1:111122223333:secret:"
OWN_BACKENDS = {
    "SubnetIds": "subnet-0000000a,subnet-0000000b",
    "SecurityGroupId": "sg-0000000a",
    "DatabaseUrl": "mysql://db.example.com/shop",
    "DatabaseSecretArn": f"{SECRET}mysql-AbCdEf",
    "RedisUrl": "rediss://cache.example.com:6379",
    "RedisSecretArn": f"{SECRET}redis-AbCdEf",
}
EVERY_OPTION = {
    "RedisCluster": True,
    "TimeZone": "Europe/Paris",
    "AllowedCountries": "FR,BE",
    "Currency": "eur",
    "StripeSecretArn": f"{SECRET}stripe-AbCdEf",
    "MessagingSecretArn": f"{SECRET}messaging-AbCdEf",
    "SmsSpendAlarmDollars": 800,
    "MailFrom": "shop@example.com",
    "AlarmEmail": "oncall@example.com",
    "DomainName": "shop.example.com",
    "CertificateArn": "arn:aws:acm:us-east-1:111122223333:certificate/1",
    "WebAclArn": "arn:aws:wafv2:us-east-1:111122223333:global/webacl/shop/1",
    "Architecture": "arm64",
    "PurchaseRate": 5000,
    "PurchaseBurst": 4000,
    "ApiRate": 1000,
    "PurchaseConcurrency": 500,
    "EntryConcurrency": 25,
    "MerchantConcurrency": 20,
    "ApiConcurrency": 30,
    "QueueConcurrency": 10,
}
SETTINGS = {"SITE_NAME": '街角, "Corner" & Co', "BUYER_RATE": 2}
CONFIGS = {
    "plain": {"app": OWN_BACKENDS},
    "every option": {"app": OWN_BACKENDS | EVERY_OPTION, "settings": SETTINGS},
    "trial": {"data": {"MailEndpoint": True}},
    "free plan": {"data": {"BackupDays": 1}},
    "production": {"data": {"Size": "production", "Nat": True, "CacheDurability": "sync", "CacheShards": 3}},
}
ABSENT = object()


@dataclass
class Stack:
    resources: dict
    outputs: dict

    def of_type(self, kind):
        return {name: each.get("Properties", {}) for name, each in self.resources.items() if each["Type"] == kind}


@cache
def both(config_name, stack="app"):
    """The stack by SAM and by CDK."""
    config, by_cdk = Config.parse(CONFIGS[config_name]), synthesized()[config_name]
    if stack == "data":
        return _resolved(template("data"), config.data), _by_cdk(by_cdk["stampede-data.template.json"])
    with tempfile.TemporaryDirectory() as folder, offline(Path(folder)):
        return _resolved(_by_sam(config), config.app | {"Release": "1"}), _by_cdk(by_cdk["stampede.template.json"])


@cache
def synthesized():
    """CDK's templates, by configuration and file name. Fails if cdk-nag objects. Each takes a core for seconds."""
    with tempfile.TemporaryDirectory() as folder, offline(Path(folder)), ThreadPoolExecutor(os.cpu_count()) as pool:
        templates = pool.map(lambda name: _synthesize(Config.parse(CONFIGS[name]), Path(folder, name)), CONFIGS)
        return dict(zip(CONFIGS, templates, strict=True))


def _synthesize(config, folder):
    code = folder / "code"
    for function in FUNCTIONS:
        (code / function).mkdir(parents=True)
        (code / function / "bootstrap").write_text(function)
    stacks.cdk(config, code, "synth", "--quiet", "--strict")
    return {file.name: file.read_text() for file in (folder / "cdk.out").glob("*.template.json")}


def _by_sam(config):
    source = stacks.app_template(config)
    for resource in source["Resources"].values():
        if code := resource.get("Properties", {}).get("CodeUri"):
            resource["Metadata"] = {"aws:asset:path": code}
            resource["Properties"]["CodeUri"] = "s3://bucket/key"
    return transform(json.loads(json.dumps(source)), {}, _NoManagedPolicies())


class _NoManagedPolicies:
    def load(self):
        return {}


def _by_cdk(text):
    """CDK's logical ids give way to the ids of the constructs, which are SAM's logical ids."""
    ids = {}
    for logical_id, resource in json.loads(text)["Resources"].items():
        ids[logical_id] = re.sub("(/Resource|/Default)+$", "", resource["Metadata"]["aws:cdk:path"]).split("/")[-1]
    uses = Counter(ids.values())
    names = {logical_id: name for logical_id, name in ids.items() if uses[name] == 1}
    return _resolved(json.loads(re.sub(r'(?<=")\w+(?=")', lambda word: names.get(word[0], word[0]), text)), {})


def _resolved(source, parameters):
    resolve = _Resolver(source, parameters)
    resources = {
        name: resolve(resource)
        for name, resource in source["Resources"].items()
        if "Condition" not in resource or resolve({"Condition": resource["Condition"]})
    }
    return Stack(resources, resolve(source.get("Outputs", {})))


class _Resolver:
    def __init__(self, source, parameters):
        self.conditions, self.mappings = source.get("Conditions", {}), source.get("Mappings", {})
        self.values = {"AWS::NoValue": ABSENT, "AWS::StackName": "stampede", "AWS::Partition": "aws", **parameters}
        if "SubnetIds" in parameters:
            self.values["SubnetIds"] = parameters["SubnetIds"].split(",")

    def __call__(self, node):
        if isinstance(node, list):
            return [item for item in map(self, node) if item is not ABSENT]
        if not isinstance(node, dict):
            # CloudFormation makes no difference between 1 and "1".
            return node if isinstance(node, str) else json.dumps(node)
        match list(node.items()):
            case [("Ref", name)]:
                return self.values.get(name, f"<{name}>")
            case [("Fn::GetAtt", path)]:
                return f"<{path if isinstance(path, str) else '.'.join(path)}>"
            case [("Fn::Sub", str(text))]:
                return re.sub(r"\$\{(.+?)\}", lambda found: self({"Ref": found[1]}), text)
            case [("Fn::Join", [separator, parts])]:
                return separator.join(self(parts))
            case [("Fn::FindInMap", [mapping, row, column])]:
                return self.mappings[mapping][row][column]
            case [("Fn::If", [condition, yes, no])]:
                return self(yes if self({"Condition": condition}) else no)
            case [("Condition", str(name))]:
                return self(self.conditions[name])
            case [("Fn::Equals", [left, right])]:
                return self(left) == self(right)
            case [("Fn::Not", [inner])]:
                return not self(inner)
            case [("Fn::And", parts)]:
                return all(self(parts))
        return {key: value for key, item in node.items() if (value := self(item)) is not ABSENT}
