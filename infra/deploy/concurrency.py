"""The account's Lambda concurrency quota, against what a deployment reserves and needs."""

import boto3

from stack.console import StackError

from . import stacks
from .config import Config, template

# Lambda lets nobody reserve these.
ALWAYS_UNRESERVED = 100


def reserved_by(config: Config) -> int:
    functions = (each["Properties"] for each in template("app")["Resources"].values() if "Properties" in each)
    limits = (each["ReservedConcurrentExecutions"] for each in functions if "ReservedConcurrentExecutions" in each)
    return sum(int(config.app[limit["Fn::If"][1]["Ref"]]) for limit in limits)


def check_reservations(config: Config) -> None:
    if wanted := reserved_by(config):
        free = max(_unreserved() + _reserved_now(config.name) - ALWAYS_UNRESERVED, 0)
        if wanted > free:
            raise StackError(
                f"the functions would reserve a concurrency of {wanted}, and Lambda's quota leaves {free}. Lower"
                " PurchaseConcurrency, EntryConcurrency, MerchantConcurrency or ApiConcurrency, or raise the quota in"
                " Service Quotas."
            )


def for_doctor(config: Config) -> list[str]:
    """The operator function cannot ask Lambda from inside the VPC, so `stampede doctor` is told."""
    instances = int(config.app["PurchaseConcurrency"]) or _unreserved()
    return [f"--purchase-instances={instances}", f"--purchase-rate={config.app['PurchaseRate']}"]


def _unreserved() -> int:
    return int(boto3.client("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"])


def _reserved_now(stack: str) -> int:
    """What the stack's functions have reserved until now, which an update gives back."""
    if not stacks.describe(stack):
        return 0
    pages = boto3.client("cloudformation").get_paginator("list_stack_resources").paginate(StackName=stack)
    names = pages.search("StackResourceSummaries[?ResourceType == 'AWS::Lambda::Function'].PhysicalResourceId")
    client = boto3.client("lambda")
    answers = (client.get_function_concurrency(FunctionName=name) for name in names)
    return sum(answer.get("ReservedConcurrentExecutions", 0) for answer in answers)
