"""Draws of two sizes: entering, making the draw, making offers, and reading one's place."""

import json
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import batched

from stack.console import StackError, step

from . import events, runtime_api, usage
from .deployment import Deployment
from .report import Figures, Table, ratios
from .runtime_api import Instance

REQUESTS_PER_TURN = 50
ENTRIES_PER_OFFER = 100
MAX_INVOCATIONS = 200


def measure(deployment: Deployment) -> list[Table]:
    plan, services = deployment.plan, deployment.services
    deployment.sql("SET GLOBAL innodb_buffer_pool_size = 1 << 30")
    deployments = {size: Deployment.create(plan, services, f"bench_draw_{size}") for size in plan.sizes.draws}
    with ExitStack() as running:
        draws = [Draw(each, size, running) for size, each in deployments.items()]
        step("Entering, drawing and making offers")
        entering = _in_turns(draws, "PUT", lambda draw: draw.entrants)
        *_, largest = [draw.make() | draw.serve() for draw in draws]
        reading = _in_turns(draws, "GET", lambda draw: draw.entrants)
        joining = _in_turns(draws, "PUT", lambda draw: draw.latecomers)
    columns = {
        f"{draw.size:,}": {"Entering, µs": enter, "Reading one's place, µs": read, "Joining at the end, µs": join}
        for draw, enter, read, join in zip(draws, entering, reading, joining, strict=True)
    }
    first, *_, last = columns.values()
    return [
        Table.of("Entries in the draw", columns | {"Last ÷ first": ratios(last, first)}),
        Table.of("Making the draw", {f"{draws[-1].size:,} entries": largest}),
    ]


class Draw:
    """Its first entries are written straight to MySQL, each for a person of its own."""

    def __init__(self, deployment: Deployment, size: int, running: ExitStack) -> None:
        step(f"Writing {size:,} people and their entries")
        self.deployment, self.size = deployment, size
        self.entrants, self.latecomers = (deployment.new_tokens(deployment.plan.sizes.entrants) for _ in range(2))
        deployment.add_shop_and_blogs()
        self.id = deployment.add_sale(stock=1)
        deployment.sql("ALTER INSTANCE DISABLE INNODB REDO_LOG")
        people = deployment.add_users(size - len(self.entrants))
        deployment.sql(f"""
            SET foreign_key_checks = 0, unique_checks = 0;
            UPDATE sales SET has_line = TRUE, sold_by = 'draw', pay_within_seconds = 900;
            INSERT INTO sale_lines (voucher_id, needs_phone) VALUES ({self.id}, FALSE);
            INSERT INTO draws (voucher_id, draw_at, seed)
            VALUES ({self.id}, UTC_TIMESTAMP() + INTERVAL 1 HOUR, SHA2('', 256));
            INSERT INTO draw_entries (voucher_id, number, user_id)
            SELECT {self.id}, LEFT(SHA2(id, 256), 32), id FROM users WHERE id >= {people.start};
            ANALYZE TABLE users, draw_entries;
            ALTER INSTANCE ENABLE INNODB REDO_LOG""")
        # It loads the sale into Redis, which the offers must then keep in step.
        with runtime_api.started(deployment, "sweeper") as sweeper:
            sweeper.invoke(b"{}")
        self.entry = running.enter_context(runtime_api.started(deployment, "entry"))
        self.expiry = running.enter_context(runtime_api.started(deployment, "order-expiry"))

    def make(self) -> Figures:
        self.deployment.sql("UPDATE draws SET draw_at = UTC_TIMESTAMP() - INTERVAL 1 SECOND")
        seconds = self._work_until("SELECT drawn_at IS NOT NULL FROM draws")
        self._check_winner()
        return {
            "From its time to its first offer, s": sum(seconds),
            "Invocations": len(seconds),
            "Longest invocation, s": max(seconds),
            "Peak memory, MB": usage.peak_megabytes(self.expiry.pid),
        }

    def serve(self) -> Figures:
        offers = self.size // ENTRIES_PER_OFFER
        self.deployment.sql(f"UPDATE sales SET stock = stock + {offers}, version = version + 1")
        return {f"{offers:,} more offers, s": sum(self._work_until("SELECT taken = stock FROM sales"))}

    def _work_until(self, is_done: str) -> list[float]:
        """Hands over the line's message as the queue would. Returns the seconds that each invocation took."""
        seconds = []
        for _ in range(MAX_INVOCATIONS):
            began = time.perf_counter()
            if self.expiry.invoke(events.line_due(self.id))["batchItemFailures"]:
                raise self.expiry.process.failure("failed at a step of the line")
            seconds.append(time.perf_counter() - began)
            if self.deployment.sql(is_done) == "1":
                return seconds
        raise StackError(f"{is_done} was still false after {MAX_INVOCATIONS} invocations.")

    def _check_winner(self) -> None:
        found = self.deployment.sql("""
            SELECT COUNT(*) FROM line_turns;
            SELECT user_id FROM orders;
            SELECT user_id FROM draws JOIN draw_entries USING (voucher_id)
            ORDER BY SHA2(CONCAT(seed, ':', digest, '::', number), 256) LIMIT 1""")
        turns, winner, by_the_rule = found.split()
        if int(turns) != self.size or winner != by_the_rule:
            raise StackError(f"the line of {self.size} entries has {turns} turns, and {winner} won, not {by_the_rule}.")


def _in_turns(draws: list[Draw], method: str, tokens: Callable[[Draw], list[str]]) -> list[float]:
    """Each draw's median, in microseconds. They take turns, so that a busy moment slows them all."""
    seconds: list[list[float]] = [[] for _ in draws]
    for turn in zip(*(batched(tokens(draw), REQUESTS_PER_TURN, strict=False) for draw in draws), strict=True):
        for draw, people, times in zip(draws, turn, seconds, strict=True):
            times += (_seconds(draw.entry, events.entry(method, draw.id, token)) for token in people)
    return [statistics.median(times) * 1e6 for times in seconds]


def _seconds(entry: Instance, event: bytes) -> float:
    began = time.perf_counter()
    answer = entry.invoke(event)
    elapsed = time.perf_counter() - began
    if not json.loads(answer["body"]).get("data"):
        raise entry.process.failure(f"answered {answer['body']}")
    return elapsed
