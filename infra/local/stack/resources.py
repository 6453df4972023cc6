"""The queues, the bucket and the sender of mail, which a deployment would have."""

import json
from typing import Any, NamedTuple

from . import loopback

BUCKET = "stampede-pictures"
QUEUES = {"ORDER": "orders", "EXPIRY": "expiries", "NOTICE": "notices", "WEBHOOK": "webhooks"}


class Retries(NamedTuple):
    receives: int
    seconds_apart: int


USUAL_RETRIES = Retries(receives=5, seconds_apart=30)


def create(endpoint: str, retries: Retries = USUAL_RETRIES) -> dict[str, str]:
    """Creates those that are missing, and returns the settings that name them."""
    loopback.send("PUT", f"{endpoint}/{BUCKET}")
    settings = {"PICTURE_BUCKET": BUCKET}
    for prefix, name in QUEUES.items():
        dead_letters = _create_queue(endpoint, f"{name}-dead-letters", {})
        described = _sqs(endpoint, "GetQueueAttributes", QueueUrl=dead_letters, AttributeNames=["QueueArn"])
        redrive = {"deadLetterTargetArn": described["Attributes"]["QueueArn"], "maxReceiveCount": retries.receives}
        attributes = {"RedrivePolicy": json.dumps(redrive), "VisibilityTimeout": str(retries.seconds_apart)}
        settings[f"{prefix}_QUEUE_URL"] = _create_queue(endpoint, name, attributes)
        settings[f"{prefix}_DEAD_LETTER_QUEUE_URL"] = dead_letters
    return settings


def verify_sender(endpoint: str, address: str) -> None:
    """Like SES, the emulator sends only from a verified address. Unlike SES, it verifies one for the asking."""
    loopback.post_json(f"{endpoint}/v2/email/identities", {"EmailIdentity": address})


def purge_queues(endpoint: str) -> None:
    for url in _sqs(endpoint, "ListQueues")["QueueUrls"]:
        _sqs(endpoint, "PurgeQueue", QueueUrl=url)


def _create_queue(endpoint: str, name: str, attributes: dict[str, str]) -> str:
    url = _sqs(endpoint, "CreateQueue", QueueName=name, Attributes=attributes)["QueueUrl"]
    # The emulator remembers a queue with the port that it had when it was created.
    *_, account, _ = url.split("/")
    return f"{endpoint}/{account}/{name}"


def _sqs(endpoint: str, action: str, **parameters: object) -> Any:
    headers = {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": f"AmazonSQS.{action}"}
    return loopback.post_json(endpoint, parameters, headers)
