"""Counts what reaches the functions, Redis and MySQL."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

from stack import environment, processes
from stack.paths import TOOLS
from stack.ports import HOST
from stack.processes import Process

from .cdn import Cdn
from .deployment import Deployment

PERSONAL, PUBLIC = "Function calls", "Origin requests for public pages"
REDIS, MYSQL = "Redis round trips", "MySQL statements"
# The product logs in to MySQL under this name, so that the benchmark's own statements are not counted.
MYSQL_USER = "metered"
MARK = "end-of-step"


@dataclass
class Meter:
    deployment: Deployment
    cdn: Cdn
    # What Redis's MONITOR prints.
    monitor: TextIO
    redis_commands: int = 0

    def read(self) -> Counter[str]:
        """The totals so far."""
        self._follow_monitor()
        statements = self.deployment.sql(
            f"""SELECT SUM(count_star) FROM performance_schema.events_statements_summary_by_user_by_event_name
                WHERE user = '{MYSQL_USER}'
                  AND (event_name = 'statement/com/Execute' OR event_name LIKE 'statement/sql/%')"""
        )
        origin = self.cdn.origin_requests()
        calls = {PERSONAL: origin["personal"], PUBLIC: origin["public"]}
        return Counter(calls | {REDIS: self.redis_commands, MYSQL: int(statements)})

    def _follow_monitor(self) -> None:
        """Reads up to a mark that is set now. The commands inside a script are no round trips."""
        self.deployment.redis("ECHO", MARK)
        line = ""
        while not line.endswith(f'"{MARK}"\n'):
            if line.endswith("\n"):
                self.redis_commands += f" {HOST}:" in line[:50] and '"HELLO"' not in line
                line = ""
            line += self.monitor.readline()
            if not line.endswith("\n"):
                time.sleep(processes.POLL_SECONDS)


@contextmanager
def metering(deployment: Deployment, cdn: Cdn) -> Iterator[Meter]:
    monitor, port = Process(deployment.services.folder, "monitor"), deployment.services.ports.redis
    monitor.start([TOOLS / "valkey-cli", "-h", HOST, "-p", str(port), "MONITOR"], environment.bare())
    monitor.wait_until(monitor.log.read_text)
    with monitor.log.open() as lines:
        yield Meter(deployment, cdn, lines)
    processes.stop([monitor])
