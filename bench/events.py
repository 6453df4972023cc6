"""What API Gateway and SQS hand to the functions of the order path, and what those must answer."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from stack.workspace import sample_event

from .backend import purchase_path
from .deployment import FIRST_ID
from .runtime_api import Instance

PURCHASE = sample_event("seckill").read_text()
ENTRY = sample_event("entry").read_text()


class Win(NamedTuple):
    order: int
    buyer: int
    sale: int


def purchase(sale: int, token: str) -> bytes:
    return PURCHASE.replace(purchase_path(FIRST_ID), purchase_path(sale)).replace("ADMIN_TOKEN", token).encode()


def entry(method: str, sale: int, token: str) -> bytes:
    event = ENTRY.replace('"GET"', f'"{method}"').replace(str(FIRST_ID), str(sale))
    return event.replace("ADMIN_TOKEN", token).encode()


def line_due(sale: int) -> bytes:
    record = {"messageId": "0", "eventSource": "aws:sqs", "body": json.dumps({"line": sale})}
    return json.dumps({"Records": [record]}).encode()


def batch(wins: Iterable[Win]) -> bytes:
    bodies = (json.dumps({"orderId": str(win.order), "userId": win.buyer, "voucherId": win.sale}) for win in wins)
    records = [{"messageId": str(n), "eventSource": "aws:sqs", "body": body} for n, body in enumerate(bodies)]
    return json.dumps({"Records": records}).encode()


def win(seckill: Instance, event: bytes) -> int:
    """Returns the order's id."""
    answer = json.loads(seckill.invoke(event)["body"])
    if not answer["success"]:
        raise seckill.process.failure(f"refused a buyer with {answer}")
    return int(answer["data"])


def write(writer: Instance, event: bytes) -> None:
    if writer.invoke(event)["batchItemFailures"]:
        raise writer.process.failure("did not write an order")
