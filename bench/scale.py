"""`make bench-scale`: whether reads slow down with a thousand times the data. docs/scale.md has the method."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Self
from urllib.parse import quote

from stack import environment, loopback, resources, testing, workspace
from stack.console import StackError, step
from stack.options import Options, given_options, wants_build
from stack.paths import LOCAL, TOOLS
from stack.ports import HOST, Ports, unused_ports
from stack.processes import Process
from stack.services import Services
from stack.workspace import Workspace

SMALL, LARGE = 100, 100_000
ROUNDS, ROUNDS_OF_STATEMENT = 41, 5
# Queries and rows in two seconds. An idle server still looks for events to send.
IDLE_WORK = 100
ALLOWED_RATIO = 3
NEARBY = "/shop/of/type?typeId=1&x=120.15&y=30.3"
# Each round has another {n}, so that a cache of single rows never answers.
READS = [
    "/shop/{n}",
    "/shop/of/type?typeId=1&current={page}",
    NEARBY,
    f"{NEARBY}&current=5",
    f"{NEARBY}&sortBy=score",
    f"{NEARBY}&sortBy=comments",
    "/shop/of/name?name=茶",
    "/shop/of/name?name=馆5号",
    "/shop/of/name?name=没有",
    "/blog/{n}",
    "/blog/hot",
    "/blog/hot?current=11",
    "/blog/of/me",
    "/blog/of/user?id=1",
    "/blog/of/shop?id=1",
    "/blog/of/follow",
    "/blog/of/follow (520 follows)",
    "/blog/likes/1",
    "/blog-comments?blogId=1",
    "/user/{n}",
    "/user/info/{n}",
    "/user/sign/count",
    "/follow/or/not/{n}",
    "/follow/common/3",
    "/voucher/list/{n}",
    "/sales",
    "/sales/10",
    "/merchant/shops/{n}/sales",
    "/voucher-order",
    "/voucher-order/11",
    "/sales/11/entry",
    "/voucher/10/figures",
    "/voucher/10/demand",
    "/voucher/10/orders",
    "/voucher/10/orders?before=600",
    "/voucher/10/orders?status=paid",
    "/voucher/10/orders?status=paid&before=600",
    "/merchant/orders?q=13900000007",
    "/merchant/orders?q={n}",
    "/merchant/orders/{n}",
    "/merchant/shops/1/account",
    "/merchant/shops/1/account/entries",
    "/merchant/shops/1/acts",
    "/merchant/events?shopId=1&after={n}",
    "/merchant/webhooks/1/deliveries",
    "/admin/acts",
    "/admin/acts?orderId={n}",
    "/admin/reports",
    "/admin/users?q=13900000007",
]
# It reads every order of one sale, so it is timed but not held to the ratio.
STATEMENT = "/voucher/10/statement"
READER_PHONE = "13900000002"
# Who asks, by the remark after a read's path.
READERS = {"": READER_PHONE, "(520 follows)": "13900000004"}
NO_ROWS = b"CREATE TABLE tb_user (id int); CREATE TABLE tb_shop (id int);"


@dataclass(frozen=True)
class Site:
    """A database, and a `stampede serve` on it."""

    port: int
    tokens: dict[str, str]

    @classmethod
    def start(cls, services: Services, cli: Path, shops: int) -> Self:
        name, [port] = f"shops_{shops}", unused_ports(1)
        addresses = {"DATABASE_URL": services.create_database(name), "REDIS_URL": services.redis_url}
        variables = environment.bare() | environment.local_aws(services.aws_endpoint) | addresses
        variables |= resources.create(services.aws_endpoint)
        variables |= {"REDIS_CLUSTER": "true", "REDIS_PREFIX": name, "SERVICE_TIMEOUT_MS": "20000"}

        def run(*arguments: str, given: bytes = b"") -> str:
            return subprocess.check_output([cli, *arguments], env=variables, input=given).decode().strip()

        step(f"Writing {shops:,} shops and {shops * 10:,} blogs, likes and orders")
        run("migrate")
        _sql(services, f"USE {name}; SET @shops = {shops}; {Path(__file__).with_suffix('.sql').read_text('utf-8')}")
        # Even an import of nothing ends by building the id filters and the index of shop names.
        run("import", "/dev/stdin", given=NO_ROWS)
        run("admin", "grant", READER_PHONE)
        server = Process(services.folder, name)
        server.start([cli, "serve", f"--listen={HOST}:{port}"], variables)
        server.wait_until(lambda: loopback.send("GET", f"http://{HOST}:{port}/shop-type/list"))
        return cls(port, {remark: run("tokens", "--phone", phone) for remark, phone in READERS.items()})

    def milliseconds(self, read: str, n: int) -> float:
        template, _, remark = read.partition(" ")
        path = quote(template.format(n=n, page=n % 10 + 1), safe="/?&=")
        connection = HTTPConnection(HOST, self.port, timeout=60)
        # Outside the measurement, where it would make any two times look alike.
        connection.connect()
        start = time.perf_counter()
        connection.request("GET", path, headers={"Authorization": self.tokens[remark]})
        reply = connection.getresponse().read()
        elapsed = time.perf_counter() - start
        connection.close()
        if not json.loads(reply)["success"]:
            raise StackError(f"{path} answered {reply.decode()}")
        return elapsed * 1000


def run() -> None:
    profile = Options.parse(given_options()).profile
    if wants_build():
        workspace.build(profile)
    LOCAL.mkdir(exist_ok=True)
    services = Services(Path(tempfile.mkdtemp(prefix="scale-", dir=LOCAL)), Ports.unused(), for_tests=True)
    try:
        services.start()
        _sql(services, "SET GLOBAL innodb_buffer_pool_size = 1 << 30; ALTER INSTANCE DISABLE INNODB REDO_LOG")
        small, large = (Site.start(services, Workspace.read(profile).cli, shops) for shops in (SMALL, LARGE))
        _wait_for_first_sweep(services)
        step(f"Timing each read {ROUNDS} times on each ({profile} build, {os.cpu_count()} cores)")
        print("| Read | Small, ms | Large, ms | Ratio | Queries | Rows read |\n|---|--:|--:|--:|--:|--:|")
        slow = [read for read in READS if _compare(services, small, large, read) > ALLOWED_RATIO]
        _compare(services, small, large, STATEMENT, ROUNDS_OF_STATEMENT)
    finally:
        testing.discard(services.folder)
    if slow:
        raise StackError(f"more than {ALLOWED_RATIO} times slower on the large data: {', '.join(slow)}")


def _wait_for_first_sweep(services: Services) -> None:
    """It loads the running sales into Redis, and its queries would count as a request's."""
    while True:
        before = sum(_counters(services))
        time.sleep(2)
        if sum(_counters(services)) - before < IDLE_WORK:
            return


def _compare(services: Services, small: Site, large: Site, read: str, rounds: int = ROUNDS) -> float:
    """Prints the read's line of the table. The two sites take turns, so that a busy moment slows both."""
    pairs = [(small.milliseconds(read, n), large.milliseconds(read, n)) for n in range(1, rounds + 1)]
    on_small, on_large = map(statistics.median, zip(*pairs, strict=True))
    costs = [_cost(services, large, read, ROUNDS + n) for n in range(1, 6)]
    queries, rows = map(statistics.median, zip(*costs, strict=True))
    ratio = float(on_large / on_small)
    print(f"| `{read}` | {on_small:.1f} | {on_large:.1f} | {ratio:.1f} | {queries} | {rows:,} |", flush=True)
    return ratio


def _cost(services: Services, site: Site, read: str, n: int) -> list[int]:
    before = _counters(services)
    site.milliseconds(read, n)
    return [new - old for old, new in zip(before, _counters(services), strict=True)]


def _counters(services: Services) -> list[int]:
    """The queries so far, and the rows and index entries that InnoDB read for them."""
    status = _sql(services, "SHOW GLOBAL STATUS WHERE variable_name IN ('Com_stmt_execute', 'Innodb_rows_read')")
    return [int(value) for value in status.split()[1::2]]


def _sql(services: Services, statements: str) -> str:
    address = [f"--host={HOST}", f"--port={services.ports.mysql}", "--user=root"]
    command = [str(TOOLS / "mysql"), "--no-defaults", *address, "--default-character-set=utf8mb4", "-N"]
    return subprocess.check_output(command, input=statements.encode(), env=environment.bare()).decode()
