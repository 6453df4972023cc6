"""The deployable binaries under cargo-lambda, behind the stand-ins for CloudFront and the SQS trigger."""

import json
import os
import signal
import socket
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import Stack, eventually, fetch, is_listening

from stack.ports import HOST, Ports
from stack.processes import Process
from stack.workspace import Workspace


class LambdaStack(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.stack = Stack(cls.addClassCleanup)
        pages = cls.stack.folder / "pages"
        (pages / "imgs").mkdir(parents=True)
        (pages / "index.html").write_text("the app")
        (pages / "imgs" / "shipped.png").write_text("a shipped picture")
        users_own = {"AWS_PROFILE": "production", "DATABASE_URL": "mysql://127.0.0.1:1/live", "TIME_ZONE": "Asia/Tokyo"}
        cls.stack.make("up", SEED="none", LIMITS="high", SITE_DIR=str(pages), **users_own)

    def test_a_crowd_buys_exactly_the_stock(self):
        stack = self.stack
        sale = stack.new_sale(stock=20)
        by_sms = stack.log_in("+86 139-1234-5678")
        first = stack.buy(sale, by_sms)["data"]
        # More at once than cargo-lambda can queue.
        crowd = stack.cli("tokens", "--count", 250).split() * 2
        with ThreadPoolExecutor(250) as pool:
            answers = list(pool.map(lambda token: stack.buy(sale, token), crowd))

        self.assertLessEqual({answer.get("code") for answer in answers}, {None, "already_ordered", "sold_out"})
        told = {first} | {answer["data"] for answer in answers if "data" in answer}
        self.assertEqual(len(told), 20)
        eventually(lambda: len(stack.orders(sale)) >= 20)
        self.assertEqual(stack.orders(sale), told)
        self.assertEqual(stack.api("GET", f"/voucher-order/{first}?wait=3", token=by_sms).data["status"], "unpaid")
        stack.cli("audit", sale, "--json")

    def test_a_rehearsal_can_sell_by_a_draw_and_counts_the_scripts(self):
        options = ["--buyers=12", "--scripts=3", "--units=4", "--cancel=50", "--walk-away=0", "--draw=5"]
        report = self.stack.cli("rehearse", *options)
        self.assertRegex(report, r"Scripts .* of those who took part, with \d+% \([0-3] of 4\) of the units")

    def test_the_log_ties_an_order_to_its_request(self):
        order = self.stack.buy(self.stack.new_sale(stock=1), self.stack["admin_token"])["data"]
        log = (self.stack.folder / "logs" / "seckill.log").read_text()
        [line] = (json.loads(line) for line in log.splitlines() if order in line)
        self.assertEqual(line["order_ids"], order)
        self.assertTrue(any(span.get("requestId") for span in line["spans"]), line)

    def test_audit_repairs_a_holder_that_redis_forgot(self):
        stack = self.stack
        sale = stack.new_sale(stock=2)
        order = stack.buy(sale, stack["admin_token"])["data"]
        [holders] = stack.redis("KEYS", f"*{{sale:{sale}}}*holders")
        eventually(lambda: stack.redis("EXISTS", holders.replace("holders", "outbox")) == ["0"])
        stack.redis("DEL", holders)
        stack.cli("audit", sale, "--repair")
        self.assertEqual(stack.redis("HKEYS", holders), [order])

    def test_serve_finishes_a_request_that_it_has_begun_before_it_stops(self):
        address = (HOST, Ports.unused().api)
        command = [self.stack["cli"], "serve", "--listen={}:{}".format(*address)]
        server = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        self.addCleanup(server.kill)
        eventually(lambda: is_listening(address))
        head = b"POST /user/login HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n"
        with socket.create_connection(address) as client, client.makefile("rb") as replies:
            client.sendall(head)
            self.assertIn(b"100 Continue", replies.readline())
            server.terminate()
            eventually(lambda: not is_listening(address))
            client.sendall(b"{}")
            self.assertIn(b"invalid_phone", replies.read())
        self.assertEqual(server.wait(), 0)

    def test_every_function_handles_its_sample_event(self):
        # The samples name the first shop and the first sale.
        self.stack.new_sale(stock=5)
        workspace = Workspace.read("debug")
        for function in workspace.functions:
            with self.subTest(function):
                answer = json.loads(self.stack.make("invoke", F=function))
                if function in workspace.routed:
                    self.assertEqual(answer["statusCode"], 200, answer)
                    self.assertIn("success", json.loads(answer["body"]))
                elif isinstance(answer, dict):
                    self.assertFalse(answer.get("batchItemFailures"), answer)

    def test_a_trailing_slash_matches(self):
        self.assertIn("id", self.stack.api("GET", "/user/me/", token=self.stack["admin_token"]).data)

    def test_unknown_routes_and_methods_get_the_envelope(self):
        for path in ["", "/", "/nothing/here", "/voucher-order/1/x", "/2015-03-31/functions/migrate/invocations"]:
            with self.subTest(path):
                answer = self.stack.api("POST", path, {})
                self.assertEqual((answer.status, answer.json["code"]), (404, "unknown_route"))
        answer = self.stack.api("DELETE", "/user/code")
        self.assertEqual((answer.status, answer.json["success"]), (405, False))

    def test_the_largest_body_that_lambda_takes_reaches_the_function(self):
        answer = self.stack.api("POST", "/user/login", {"phone": "1" * 6_000_000})
        self.assertEqual((answer.status, answer.json["success"]), (413, False))

    def test_a_body_that_api_gateway_would_refuse_gets_an_answer(self):
        self.assertEqual(self.stack.api("POST", "/user/login", {"phone": "1" * 20_000_000}).status, 413)

    def test_a_body_that_is_not_utf8_reaches_the_function(self):
        body, headers = '{"phone":"电话"}'.encode("gbk"), {"Content-Type": "application/json"}
        answer = fetch("POST", f"{self.stack['api_url']}/user/login", body, headers)
        self.assertEqual((answer.status, answer.json["success"]), (200, False))

    def test_the_site_serves_pages_and_falls_back_only_for_routes(self):
        site = self.stack["site_url"]
        for path in ["/", "/index.html", "/orders/12?tab=paid", "/shops"]:
            self.assertEqual(fetch("GET", site + path).body, b"the app", path)
        for path in ["/missing.js", "/imgs/missing", "/%2e%2e/stack.json"]:
            self.assertEqual(fetch("GET", site + path).status, 404, path)

    def test_pictures_come_from_the_bucket_and_then_from_the_pages(self):
        picture = bytes(range(256))
        in_bucket = f"{self.stack['aws_endpoint']}/stampede-pictures/imgs/blogs/1/2/x.jpg"
        fetch("PUT", in_bucket, picture, {"Content-Type": "image/jpeg"})
        answer = fetch("GET", f"{self.stack['site_url']}/imgs/blogs/1/2/x.jpg")
        self.assertEqual((answer.body, answer.headers["Content-Type"]), (picture, "image/jpeg"))
        self.assertEqual(fetch("GET", f"{self.stack['site_url']}/imgs/shipped.png").body, b"a shipped picture")

    def test_product_settings_pass_but_not_the_users_account_or_database(self):
        wrapper = (self.stack.folder / "bin" / "stampede").read_text()
        self.assertIn("export TIME_ZONE=Asia/Tokyo\n", wrapper)
        self.assertNotIn("AWS_PROFILE", wrapper)
        self.assertEqual(self.stack["database_url"], f"mysql://root@127.0.0.1:{self.stack.ports.mysql}/stampede")

    def test_up_on_a_running_stack_only_renews_the_token(self):
        pids, token = self.stack["pids"], self.stack["admin_token"]
        self.stack.make("up")
        self.assertEqual(self.stack["pids"], pids)
        self.assertNotEqual(self.stack["admin_token"], token)
        self.assertIn("Run `make down` first", self.stack.try_make("up", MODE="single").stderr)

    def test_up_brings_back_a_function_that_died(self):
        mysql = self.stack["pids"]["mysql"]
        os.kill(self.stack["pids"]["login"], signal.SIGKILL)
        eventually(lambda: not Process(self.stack.folder, "login").pid())
        self.stack.make("up")
        self.assertEqual(self.stack.api("GET", "/user/me", token=self.stack["admin_token"]).status, 200)
        self.assertEqual(self.stack["pids"]["mysql"], mysql)
