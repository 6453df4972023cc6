"""`order-writer`, against bare SQL that makes the same durable writes."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import batched, count

from stack.console import StackError

from . import events, runtime_api
from .deployment import Deployment
from .events import Win
from .report import Figures, Table, medians
from .runtime_api import Instance

BATCH_SIZES = (10, 100)
WRITERS = 4
ROUND_TRIPS = 200
STATEMENT_TIMES = "performance_schema.prepared_statements_instances"
BARE, ONE, FOUR = "Bare SQL, orders/s", "One writer, orders/s", "Four writers, orders/s"
EVENTS = "Events' share of one writer's time"

# As long as real ids, and rising as those do.
_order_ids = count(1 << 59)

Batch = tuple[Win, ...]


def measure(deployment: Deployment) -> list[Table]:
    deployment.add_shop_and_blogs()
    sizes = deployment.plan.sizes
    buyers = deployment.add_users(sizes.batches * max(BATCH_SIZES))
    columns = {}
    with ExitStack() as running:
        writers = [running.enter_context(runtime_api.started(deployment, "order-writer")) for _ in range(WRITERS)]
        for size in BATCH_SIZES:
            # So that each has its connections and its prepared statements.
            _by_writers(deployment, writers, _new_sale(deployment, buyers[: WRITERS * size], size))
            rates = medians(
                [_round(deployment, writers, buyers[: sizes.batches * size], size) for _ in range(sizes.rounds)]
            )
            shares = {"One writer ÷ bare SQL": rates[ONE] / rates[BARE], "Four ÷ one": rates[FOUR] / rates[ONE]}
            columns[f"Batches of {size}"] = rates | shares
    return [Table.of("The writer", columns)]


def _round(deployment: Deployment, writers: list[Instance], buyers: range, size: int) -> Figures:
    bare = _by_sql(deployment, _new_sale(deployment, buyers, size))
    batches = _new_sale(deployment, buyers, size)
    deployment.sql(f"TRUNCATE {STATEMENT_TIMES}")
    one = _by_writers(deployment, writers[:1], batches)
    recording = _recording_seconds(deployment) + len(batches) * _round_trip_seconds(deployment)
    four = _by_writers(deployment, writers, _new_sale(deployment, buyers, size))
    return {BARE: len(buyers) / bare, ONE: len(buyers) / one, FOUR: len(buyers) / four, EVENTS: recording / one}


def _recording_seconds(deployment: Deployment) -> float:
    """What MySQL has spent on the statement that records a batch's events."""
    recording = "sql_text LIKE 'INSERT INTO order_changes%'"
    return float(deployment.sql(f"SELECT SUM(sum_timer_execute) / 1e12 FROM {STATEMENT_TIMES} WHERE {recording}"))


def _round_trip_seconds(deployment: Deployment) -> float:
    """What any further statement costs a client, beyond the time that MySQL counts."""
    return _time_script(deployment, "DO 0;\n" * ROUND_TRIPS) / ROUND_TRIPS


def _new_sale(deployment: Deployment, buyers: range, size: int) -> list[Batch]:
    """The wins of a sale that is in Redis, so that the writer has it to keep in step."""
    # Every measurement begins with the same table.
    deployment.sql("SET foreign_key_checks = 0; TRUNCATE orders; TRUNCATE order_changes; TRUNCATE sales")
    sale = deployment.add_sale(stock=len(buyers))
    with runtime_api.started(deployment, "sweeper") as sweeper:
        sweeper.invoke(b"{}")
    return list(batched((Win(next(_order_ids), buyer, sale) for buyer in buyers), size, strict=True))


def _by_sql(deployment: Deployment, batches: list[Batch]) -> float:
    return _time_script(deployment, "".join(map(_transaction, batches)))


def _time_script(deployment: Deployment, script: str) -> float:
    """Returns seconds, by MySQL's clock."""
    clock = "SELECT UNIX_TIMESTAMP(NOW(6));\n"
    isolation = "SET transaction_isolation = 'READ-COMMITTED';\n"
    began, ended = deployment.sql(isolation + clock + script + clock).split()
    return float(ended) - float(began)


def _transaction(batch: Batch) -> str:
    rows = ",".join(f"({win.order},{win.buyer},{win.sale},TRUE,'unpaid',100,NOW(3))" for win in batch)
    return f"""BEGIN;
        INSERT INTO orders (id, user_id, voucher_id, in_sale, status, price, created_at) VALUES {rows};
        UPDATE sales SET taken = taken + {len(batch)} WHERE voucher_id = {batch[0].sale};
        COMMIT;\n"""


def _by_writers(deployment: Deployment, writers: list[Instance], batches: list[Batch]) -> float:
    """Returns seconds."""
    encoded = [events.batch(batch) for batch in batches]

    def work(turn: int) -> None:
        for event in encoded[turn :: len(writers)]:
            events.write(writers[turn], event)

    with ThreadPoolExecutor(len(writers)) as threads:
        began = time.perf_counter()
        list(threads.map(work, range(len(writers))))
        elapsed = time.perf_counter() - began
    if deployment.sql("SELECT stock - taken FROM sales") != "0":
        raise StackError("the writers did not store every order.")
    return elapsed
