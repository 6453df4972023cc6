"""The whole visit: a crowd opens a sale's page before the start, watches and presses, and the winners pay."""

import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from stack import loopback
from stack.console import StackError

from . import browsers, cdn
from .backend import Backend
from .browsers import Person, Step
from .deployment import FIRST_ID, Deployment
from .meter import MYSQL, MYSQL_USER, PERSONAL, PUBLIC, REDIS, Meter, metering
from .report import Figures, Table

PRICE = 100
# The small crowd, and those who load the page a second time, are one in so many.
SAMPLE = 10
MAX_CALLS_OF_LOSER = 3
TO_THE_CDN = "Requests to the CDN"


def measure(unmetered: Deployment) -> list[Table]:
    unmetered.sql(f"CREATE USER {MYSQL_USER}; GRANT ALL ON {unmetered.name}.* TO {MYSQL_USER}")
    url = unmetered.variables["DATABASE_URL"].replace("root@", f"{MYSQL_USER}@")
    deployment = replace(unmetered, variables=unmetered.variables | {"DATABASE_URL": url})
    deployment.add_shop_and_blogs()
    with (
        deployment.serving(shop=FIRST_ID) as backend,
        cdn.in_front_of(backend.url, deployment.services.folder) as front,
        metering(deployment, front) as meter,
    ):
        return Visit(deployment, backend, meter).run()


@dataclass(frozen=True)
class Visit:
    """Its steps come one after another, so that each count belongs to one kind of person."""

    deployment: Deployment
    backend: Backend
    meter: Meter

    def run(self) -> list[Table]:
        sizes = self.deployment.plan.sizes
        sale = int(self.backend.data("/voucher/seckill", self.backend.admin_token, self._form(begins_in=1800)))
        crowd = [Person(token, sale) for token in self.backend.tokens]
        sample, winners, losers = crowd[::SAMPLE], crowd[: sizes.visit_winners], crowd[sizes.visit_winners :]
        self._give_credit(winners)

        first_load = self._for_each(crowd, browsers.arrive)
        later_load = self._for_each(sample, browsers.arrive)
        few_watching = self._watch(sample)
        self._begin_in(sale, sizes.watch_seconds)
        all_watching = self._watch(crowd)
        self._wait_for_the_start(sale)
        winning = self._for_each(winners, browsers.win, then=lambda: self.backend.wait_for_orders(sale, len(winners)))
        losing = self._for_each(losers, browsers.lose)
        paying = self._for_each(winners, browsers.pay)
        paid = int(self.deployment.sql("SELECT COUNT(*) FROM orders WHERE status = 'paid'"))
        if paid != len(winners):
            raise StackError(f"{paid} orders are paid, not {len(winners)}.")

        watching = {label: figure / len(crowd) for label, figure in all_watching.items()}
        people = {
            "A loser whom Redis knows": _total(later_load, watching, losing),
            "A loser new to Redis": _total(first_load, watching, losing),
            "A winner": _total(first_load, watching, winning, paying),
        }
        crowds = {
            f"{len(watchers):,} people": {label: float(counts[label]) for label in (TO_THE_CDN, PUBLIC, PERSONAL)}
            for watchers, counts in ((sample, few_watching), (crowd, all_watching))
        }
        _hold_to_limits(people["A loser new to Redis"], all_watching, sizes.watch_seconds)
        return [Table.of("The whole visit", people), Table.of(f"Watching for {sizes.watch_seconds} s", crowds)]

    def _for_each(self, people: list[Person], step: Step, then: Callable[[], None] = lambda: None) -> Figures:
        before = self.meter.read()
        browsers.each(self.meter.cdn.port, people, step)
        then()
        return {label: count / len(people) for label, count in (self.meter.read() - before).items()}

    def _watch(self, people: list[Person]) -> Counter[str]:
        before = self.meter.read()
        requests = browsers.watch(self.meter.cdn.port, people, self.deployment.plan.sizes.watch_seconds)
        return self.meter.read() - before + Counter({TO_THE_CDN: requests})

    def _form(self, begins_in: int) -> dict[str, object]:
        begin, end = (f"{datetime.now(UTC) + timedelta(seconds=s):%Y-%m-%dT%H:%M:%SZ}" for s in (begins_in, 3600))
        voucher = {"shopId": self.backend.shop, "title": "Bench", "payValue": PRICE, "actualValue": 2 * PRICE}
        terms = {"stock": self.deployment.plan.sizes.visit_winners, "payWithinSeconds": 900, "needsTicket": True}
        return voucher | terms | {"beginTime": begin, "endTime": end}

    def _begin_in(self, sale: int, seconds: int) -> None:
        self._as_admin("PUT", f"/voucher/{sale}", self._form(seconds))

    def _wait_for_the_start(self, sale: int) -> None:
        while self.backend.data(f"/sales/{sale}")["sale"]["state"] == "coming":
            time.sleep(0.1)

    def _give_credit(self, people: list[Person]) -> None:
        for person in people:
            user = self.backend.data("/user/me", person.token)["id"]
            self._as_admin("POST", "/credit/grant", {"userId": user, "amount": PRICE, "operationId": f"bench-{user}"})

    def _as_admin(self, method: str, path: str, form: dict[str, object]) -> None:
        headers = {"Authorization": self.backend.admin_token, "Content-Type": "application/json"}
        answer = json.loads(loopback.send(method, self.backend.url + path, json.dumps(form).encode(), headers))
        if not answer["success"]:
            raise StackError(f"{path} was answered with {answer}")


def _hold_to_limits(loser: Figures, watching: Counter[str], seconds: int) -> None:
    if loser[PERSONAL] > MAX_CALLS_OF_LOSER:
        raise StackError(f"a loser made {loser[PERSONAL]} function calls, and the limit is {MAX_CALLS_OF_LOSER}.")
    # One a second. At first the copy may be too old to serve, and then each connection is sent on.
    limit = seconds + 1 + browsers.CONNECTIONS
    if watching[PUBLIC] > limit:
        raise StackError(f"watching made {watching[PUBLIC]} origin requests, and the limit is {limit}.")


def _total(*steps: Figures) -> Figures:
    return {label: sum(step.get(label, 0) for step in steps) for label in (PERSONAL, REDIS, MYSQL)}
