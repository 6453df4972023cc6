"""Uses a deployment on the emulator as an operator, an admin and a crowd would."""

import html
import json
import os
import re
import socket
import subprocess
import zlib
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

import boto3

from stack import loopback
from stack.console import StackError, step
from stack.paths import ROOT

from . import launch, remote, site
from .backends import Backends
from .config import Config, Parameters

SETTINGS = {
    "SITE_NAME": "街角, Corner & Co",
    "SMS_SIGNATURE": "街角优惠",
    "ACCENT_COLOR": "#0a7d4f",
    "LOGIN_METHODS": "sms,email",
    "WEBHOOK_ALLOWED_NETWORKS": "127.0.0.1",
}
MAIL_FROM = "shop@example.com"
ADMIN_PHONE = "13800000000"
BUYER_PHONE = "13900000000"
READER_EMAIL = "reader@example.com"
# The emulator starts a function at its first request.
COLD_START_SECONDS = 60
DUMP = ROOT / "tests" / "data" / "hm-dianping.sql"
# Of ten winners, two cancel and two let their orders expire, so the expiry queue has work too.
SMALL_SALE = ["--buyers=30", "--units=10", "--cancel=20", "--walk-away=20", "--at-once=4"]


class Tour:
    def __init__(self, local: Backends, config: Config, outputs: Parameters, cli: Path) -> None:
        self.local, self.config, self.outputs, self.cli = local, config, outputs, cli
        api_id = outputs["ApiUrl"].removeprefix("http://").partition(".")[0]
        # The emulator's way to reach an API without a host name for it.
        self.api_url = f"{local.services.aws_endpoint}/_aws/execute-api/{api_id}/$default"
        self.token = ""

    def take(self) -> None:
        self._call("GET", "/health")
        self._expect_own_name()
        step("Importing a dump through the operator function")
        self._import()
        step("Logging the first admin in by a link, a buyer by SMS and a reader by mail")
        self.token = self._log_in_by_link()
        buyer = self._log_in_by_code("phone", BUYER_PHONE, f"【{SETTINGS['SMS_SIGNATURE']}】")
        self._log_in_by_code("email", READER_EMAIL, SETTINGS["SITE_NAME"])
        self._upload()
        step("Paying for an order, and redeeming it")
        self._pay_and_redeem(buyer)
        step("Running a sale through the gateway")
        sale = self._run_sale()
        step("Sending the events of the schedules, and auditing through the operator function")
        self._send_scheduled_events()
        self._audit(sale)
        step("Entering a store's customer in a draw, and sending a webhook")
        self._enter_draw()
        self._send_webhook()
        step("Running the doctor")
        report = launch.doctor(self.config, self.outputs)
        print(report.stdout + report.stderr)
        _expect(report.status == 0 and "Warnings: 0." in report.stdout, "the doctor found a fault")

    def _expect_own_name(self) -> None:
        given = self._call("GET", "/site")
        wanted = (SETTINGS["SITE_NAME"], SETTINGS["ACCENT_COLOR"])
        _expect((given["name"], given["accentColor"]) == wanted, f"the site is not as its settings say: {given}")
        page = html.unescape(loopback.send("GET", f"{self.api_url}/s", timeout=COLD_START_SECONDS).decode())
        _expect(SETTINGS["SITE_NAME"] in page and "Stampede" not in page, "the share page has another name")

    def _log_in_by_link(self) -> str:
        link = self._remote("admin", "grant", ADMIN_PHONE, "--link").split()[-1]
        _expect(link.startswith(self.outputs["SiteUrl"]), "the link does not lead to the site")
        return str(self._post("/user/login", {"link": link.partition("#")[2]}))

    def _log_in_by_code(self, field: str, login: str, sender: str) -> str:
        self._call("POST", f"/user/code?{field}={login}")
        message = self._local_cli("inbox", login)
        _expect(sender in message and "Stampede" not in message, f"the code came under another name: {message}")
        [code] = re.findall(r"\b\d{6}\b", message)
        return str(self._post("/user/login", {field: login, "code": code}, token=""))

    def _pay_and_redeem(self, buyer: str) -> None:
        voucher = self._post("/voucher", {"shopId": 1, "title": "Tea", "payValue": 800, "actualValue": 1000})
        self._call("GET", "/voucher/list/1")
        self._post("/credit/grant", {"phone": BUYER_PHONE, "amount": 800, "operationId": "tour"})
        order = f"/voucher-order/{self._post('/voucher-order', {'voucherId': voucher}, buyer)}"
        self._post(f"{order}/pay", {"method": "balance"}, buyer)
        self._post("/merchant/redeem", {"code": self._call("GET", order, token=buyer)["redeemCode"]})
        status = self._call("GET", order, token=buyer)["status"]
        _expect(status == "redeemed", f"the order is {status}")

    def _enter_draw(self) -> None:
        key = self._post("/merchant/keys", {"name": "Store"})["key"]
        customer = self._post("/partner/sessions", {"externalId": "c-17"}, key)
        times = {"beginTime": "2020-01-01 00:00", "drawTime": "2098-01-01 00:00", "endTime": "2099-01-01 00:00"}
        terms = {"title": "Tea", "payValue": 800, "actualValue": 1000, "stock": 1, "payWithinSeconds": 60}
        sale = f"/sales/{self._post('/voucher/seckill', {'shopId': 1, **terms, **times})}"
        state = self._call("PUT", f"{sale}/entry", token=customer)["state"]
        _expect(state == "entered", f"the entry is {state}")
        _expect(self._call("GET", sale)["sale"]["awaitsDraw"], "the sale is no draw")
        _expect("commitment" in self._call("GET", f"{sale}/draw"), "the draw has no commitment")

    def _send_webhook(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as receiver:
            receiver.settimeout(COLD_START_SECONDS)
            added = self._post("/merchant/webhooks", {"url": f"http://127.0.0.1:{receiver.getsockname()[1]}"})
            self._call("POST", f"/merchant/webhooks/{added['id']}/test")
            try:
                connection, _ = receiver.accept()
            except TimeoutError as error:
                raise StackError("no webhook arrived") from error
            with connection:
                _expect(b"webhook-signature" in connection.recv(65_536), "the webhook has no signature")
        self._call("DELETE", f"/merchant/webhooks/{added['id']}")

    def _upload(self) -> None:
        pages = self.local.services.folder / "site"
        pages.mkdir()
        (pages / "index.html").write_text("<!doctype html>")
        site.upload(pages, self.outputs)
        self._expect_object("SiteBucketName", "index.html", "text/html")
        form = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.png"\r\n\r\n%b\r\n--x--\r\n' % _png()
        name = self._call("POST", "/upload/blog", form, "multipart/form-data; boundary=x")
        self._expect_object("PictureBucketName", f"imgs{name}", "image/")

    def _expect_object(self, bucket: str, key: str, kind: str) -> None:
        stored = boto3.client("s3").head_object(Bucket=self.outputs[bucket], Key=key)["ContentType"]
        _expect(stored.startswith(kind), f"{key} was stored as {stored}")

    def _import(self) -> None:
        _expect("rehearse" not in self._remote("--help"), "the operator function has the test rig")
        self._remote("import", str(DUMP))
        self._call("GET", "/shop/1")
        left = boto3.client("s3").list_objects_v2(Bucket=self.outputs["PictureBucketName"], Prefix="operator/")
        _expect(left["KeyCount"] == 0, "the dump was left in the bucket")

    def _run_sale(self) -> str:
        """Returns its id."""
        description = self.local.services.folder / "stack.json"
        addresses = {
            "database_url": self.local.parameters["DatabaseUrl"],
            "redis_url": self.local.parameters["RedisUrl"],
        }
        description.write_text(json.dumps(addresses | {"api_url": self.api_url, "admin_token": self.token}))
        report = self._local_cli("rehearse", f"--stack={description}", *SMALL_SALE)
        print(report)
        return str(re.findall(r"\b1\d{9}\b", report)[0])

    def _send_scheduled_events(self) -> None:
        """The sweep, and the empty events that keep the other functions active."""
        client, scheduler = boto3.client("lambda", config=remote.LONG_WAIT), boto3.client("scheduler")
        for schedule in scheduler.list_schedules()["Schedules"]:
            target = scheduler.get_schedule(Name=schedule["Name"])["Target"]
            answer = client.invoke(FunctionName=target["Arn"], Payload=target.get("Input") or "{}")
            _expect("FunctionError" not in answer, f"{target['Arn']} failed: {answer['Payload'].read()}")

    def _audit(self, sale: str) -> None:
        self._remote("audit", sale)
        moved = self._remote("redrive")
        _expect(re.findall(r"\d+", moved) == ["0", "0", "0", "0"], f"there were dead letters:\n{moved}")

    def _post(self, path: str, body: object, token: str | None = None) -> Any:
        return self._call("POST", path, json.dumps(body).encode(), token=token)

    def _call(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        kind: str = "application/json",
        token: str | None = None,
    ) -> Any:
        """As the admin, unless it is given another token."""
        token = self.token if token is None else token
        headers = {"Content-Type": kind} | ({"Authorization": token} if token else {})
        try:
            reply = json.loads(loopback.send(method, self.api_url + path, body, headers, COLD_START_SECONDS))
        except HTTPError as error:
            raise StackError(f"{method} {path} was answered {error.code}: {error.read().decode()}") from error
        _expect(reply["success"], f"{method} {path} was refused: {reply}")
        return reply.get("data")

    def _remote(self, *arguments: str) -> str:
        outcome = remote.run(self.outputs, arguments)
        _expect(outcome.status == 0, f"`stampede {' '.join(arguments)}` failed:\n{outcome.stdout}{outcome.stderr}")
        return outcome.stdout

    def _local_cli(self, *arguments: str) -> str:
        """With the settings that the template gave the functions."""
        function = boto3.client("lambda").get_function_configuration(FunctionName=self.outputs["OperatorFunctionName"])
        variables = os.environ | function["Environment"]["Variables"] | self.local.services.emulator.settings
        del variables["METRICS_NAMESPACE"]
        result = subprocess.run([self.cli, *arguments], env=variables, stdout=subprocess.PIPE, text=True)
        _expect(result.returncode == 0, f"`stampede {arguments[0]}` failed:\n{result.stdout}")
        return result.stdout


def _expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise StackError(otherwise)


def _png() -> bytes:
    """One black pixel."""
    chunks = [b"IHDR" + bytes([0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0]), b"IDAT" + zlib.compress(b"\0\0"), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in chunks
    )
