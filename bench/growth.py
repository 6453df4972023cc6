"""Sales of growing size: the time of a purchase, Redis's memory, and how long a script holds Redis up."""

import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import batched

from stack.console import step

from . import events, runtime_api
from .deployment import Deployment
from .events import Win
from .report import Figures, Table, ratios

BATCH_SIZE = 10
PURCHASES_PER_TURN = 100
MAX_SWEEPS = {"loading": 10, "repairing": 3, "closing": 3}
# A shorter command is not logged, and counts as none.
LOGGED_FROM_MICROSECONDS = 50
TOO_LONG_MS = 10


def measure(deployment: Deployment) -> list[Table]:
    plan, services = deployment.plan, deployment.services
    deployment.sql("SET GLOBAL innodb_buffer_pool_size = 1 << 30")
    deployment.redis("CONFIG", "SET", "slowlog-log-slower-than", LOGGED_FROM_MICROSECONDS, "slowlog-max-len", 100_000)
    sales = [Sale(Deployment.create(plan, services, f"bench_{size}"), size) for size in plan.sizes.sales]
    step("Loading the sales into Redis, and buying from them")
    for sale in sales:
        sale.load()
    with ExitStack() as running:
        buyers = [sale.open_to_buyers(running) for sale in sales]
        # The sales take turns, so that a busy moment slows them all.
        for _ in range(plan.sizes.purchases // PURCHASES_PER_TURN):
            for buy in buyers:
                buy()
    step("Repairing and closing them")
    for sale in sales:
        sale.repair()
        sale.close()
    columns = {f"{sale.size:,}": sale.figures() for sale in sales}
    first, *_, last = columns.values()
    return [Table.of("Orders in the sale", columns | {"Last ÷ first": ratios(last, first)})]


class Sale:
    """Its first orders are written straight to MySQL, already tallied, each for a buyer of its own."""

    def __init__(self, deployment: Deployment, size: int) -> None:
        step(f"Writing {size:,} buyers and their orders")
        self.deployment, self.size = deployment, size
        self._figures: Figures = {}
        self._purchase_seconds: list[float] = []
        self._batch_seconds: list[float] = []
        self._commands_ms: dict[str, list[float]] = {}
        deployment.add_shop_and_blogs()
        self.id = deployment.add_sale(stock=size + deployment.plan.sizes.purchases)
        self._keys = f"{deployment.name}:{{sale:{self.id}}}"
        deployment.sql("ALTER INSTANCE DISABLE INNODB REDO_LOG")
        buyers = deployment.add_users(size)
        deployment.sql(f"""
            SET foreign_key_checks = 0, unique_checks = 0;
            INSERT INTO orders (id, user_id, voucher_id, in_sale, status, tallied_as, price, created_at)
            SELECT (1 << 58) + id, id, {self.id}, TRUE, 'paid', 'paid', 100, NOW()
            FROM users WHERE id >= {buyers.start};
            INSERT INTO order_tallies (voucher_id, made_after, status, orders, checksum, offers, buyers)
            SELECT {self.id}, 0, 'paid', COUNT(*), SUM(id % 1000000000), SUM(id >> 30 & 3 = 1), COUNT(*) FROM orders;
            UPDATE sales SET taken = {size};
            ANALYZE TABLE users, orders;
            ALTER INSTANCE ENABLE INNODB REDO_LOG""")

    def load(self) -> None:
        self._sweep_until("loading", lambda: self._state() == "open")
        keys = self.deployment.redis("KEYS", f"{self._keys}:*")
        used = sum(self.deployment.redis("MEMORY", "USAGE", key, "SAMPLES", 0) for key in keys)
        self._figures["Redis memory per order, bytes"] = used / self.size

    def open_to_buyers(self, running: ExitStack) -> Callable[[], None]:
        """Returns the function that makes one turn of purchases, and writes their orders."""
        deployment, count = self.deployment, self.deployment.plan.sizes.purchases
        tokens = deployment.new_tokens(count)
        buyers = reversed(deployment.sql(f"SELECT id FROM users ORDER BY id DESC LIMIT {count}").split())
        turns = batched(zip(map(int, buyers), tokens, strict=True), PURCHASES_PER_TURN, strict=True)
        seckill = running.enter_context(runtime_api.started(deployment, "seckill"))
        writer = running.enter_context(runtime_api.started(deployment, "order-writer"))

        def buy() -> None:
            deployment.redis("SLOWLOG", "RESET")
            for batch in batched(next(turns), BATCH_SIZE, strict=True):
                wins = []
                for buyer, token in batch:
                    event, began = events.purchase(self.id, token), time.perf_counter()
                    wins.append(Win(events.win(seckill, event), buyer, self.id))
                    self._purchase_seconds.append(time.perf_counter() - began)
                event, began = events.batch(wins), time.perf_counter()
                events.write(writer, event)
                self._batch_seconds.append(time.perf_counter() - began)
            self._read_slow_log("buying")

        return buy

    def repair(self) -> None:
        """The newest order is cancelled behind Redis's back, so a repair finds it last."""
        order = self.deployment.sql("SELECT MAX(id) FROM orders")
        self.deployment.sql(
            f"UPDATE orders SET status = 'cancelled' WHERE id = {order}; UPDATE sales SET taken = taken - 1"
        )
        self._sweep_until("repairing", lambda: self.deployment.redis("SISMEMBER", f"{self._keys}:ended", order) == 1)

    def close(self) -> None:
        self.deployment.sql("UPDATE sales SET ends_at = NOW() - INTERVAL 1 HOUR, version = version + 1")
        self._sweep_until("closing", lambda: self._state() == "closed")

    def figures(self) -> Figures:
        times = {
            "Purchase, µs": statistics.median(self._purchase_seconds) * 1e6,
            "Writing, µs per order": statistics.median(self._batch_seconds) / BATCH_SIZE * 1e6,
        }
        longest = {f"Longest script, {phase}, ms": max(log, default=0) for phase, log in self._commands_ms.items()}
        too_long = sum(ms > TOO_LONG_MS for log in self._commands_ms.values() for ms in log)
        return times | self._figures | longest | {f"Scripts over {TOO_LONG_MS} ms": too_long}

    def _sweep_until(self, phase: str, is_done: Callable[[], bool]) -> None:
        """A sweep of a large sale may run out of time, and leave the rest to the next."""
        self.deployment.redis("SLOWLOG", "RESET")
        with runtime_api.started(self.deployment, "sweeper") as sweeper:
            for _ in range(MAX_SWEEPS[phase]):
                sweeper.attempt(b"{}")
                if is_done():
                    self._figures[f"Sweeping, {phase}, s"] = time.perf_counter() - sweeper.began
                    break
            else:
                # Its figure stays empty.
                print(sweeper.process.failure(f"did not finish {phase} {self.size:,} orders"))
        self._read_slow_log(phase)

    def _state(self) -> str | None:
        state: str | None = self.deployment.redis("HGET", f"{self._keys}:terms", "state")
        return state

    def _read_slow_log(self, phase: str) -> None:
        entries = self.deployment.redis("SLOWLOG", "GET", -1)
        scripts = (microseconds for _, _, microseconds, words, *_ in entries if words[0].upper().startswith("EVAL"))
        self._commands_ms.setdefault(phase, []).extend(microseconds / 1000 for microseconds in scripts)
