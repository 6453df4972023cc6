"""The services of one seed of `stampede rehearse --faults`, which runs this module with a setup and its command line.

The command is run again with the services' addresses, and gives orders on its standard input, which is a socket.
However it ends, and also when our own input closes, its processes are killed and the folder is removed.
"""

import fcntl
import json
import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from . import environment, processes, resources, toolsets
from .console import StackError
from .paths import LOCAL
from .ports import HOST, Ports
from .processes import Process
from .services import Services

DATABASE = "stampede"
# Making MySQL's first files takes longer than copying them.
BLANK_MYSQL = LOCAL / "blank-mysql"
# A commit still reaches the system before it is acknowledged, so it survives a kill. The rest spares the processor.
MYSQL_OPTIONS = [
    "--innodb-flush-log-at-trx-commit=2",
    "--innodb-flush-method=nosync",
    "--innodb-doublewrite=OFF",
    "--innodb-file-per-table=OFF",
    "--innodb-redo-log-capacity=32M",
    "--innodb-log-writer-threads=OFF",
    "--innodb-spin-wait-delay=0",
    "--performance-schema=OFF",
]
# Retries that take minutes on AWS take seconds here.
QUICK_RETRIES = resources.Retries(receives=3, seconds_apart=1)
# The whole crowd has one address.
SETTINGS = {"ADDRESS_RATE": "1000000", "ADDRESS_BURST": "1000000", "WRITES_PER_ADDRESS_PER_MINUTE": "1000000"}
# Below those that the system hands out, so that no other run is given the port of a service that is being restarted.
PORT_BLOCKS = range(21000, 32000, 10)


@dataclass(frozen=True)
class Setup:
    seed: int
    has_sqs: bool
    is_cluster: bool


class Scratch:
    def __init__(self, folder: Path, setup: Setup, ports: Sequence[int]) -> None:
        self.folder, self.setup = folder, setup
        own = Ports(mysql=ports[0], aws=ports[1])
        self.services = Services(folder, own, for_tests=False, mysql_options=MYSQL_OPTIONS)
        # A primary, its replica, and a cluster's second shard, each with the port of its cluster bus.
        self.redis_ports = dict(zip(ports[2:5], ports[5:8], strict=True))

    def start(self) -> dict[str, str]:
        """Returns the variables of a process that is to use the services."""
        with BLANK_MYSQL.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            blank = replace(self.services, folder=BLANK_MYSQL).initialise_mysql()
            clock_library = _clock_library()
        shutil.copytree(blank, self.folder / blank.relative_to(BLANK_MYSQL))
        nodes = [self._start_redis(port) for port in list(self.redis_ports)[: 3 if self.setup.is_cluster else 2]]
        if self.setup.is_cluster:
            self._introduce_nodes()
        queues = self._start_mysql_and_queues()
        if self.setup.is_cluster:
            self._wait_for_cluster(nodes[0])
        description = {
            "setup": asdict(self.setup),
            "mysql_port": self.services.ports.mysql,
            "redis_ports": list(self.redis_ports),
            "clock_library": clock_library,
        }
        return {
            "STAMPEDE_SCRATCH": json.dumps(description),
            "DATABASE_URL": self.services.create_database(DATABASE),
            "REDIS_CLUSTER": json.dumps(self.setup.is_cluster),
            **environment.local_aws(self.services.aws_endpoint),
            **queues,
            **SETTINGS,
        }

    def obey(self, order: str) -> None:
        match order.split():
            case ["pause", name]:
                Process(self.folder, name).send(signal.SIGSTOP)
            case ["kill", name]:
                processes.kill([Process(self.folder, name)])
            case ["start", "mysql"]:
                self.services.start_mysql()
            case ["start", name]:
                self._start_redis(int(name.removeprefix("redis-")))
            case _:
                raise StackError(f"{order!r} is not an order.")

    def _start_mysql_and_queues(self) -> dict[str, str]:
        if self.setup.has_sqs:
            self.services.start_mysql_and_aws()
            return {"QUEUE_STORE": "sqs", **resources.create(self.services.aws_endpoint, QUICK_RETRIES)}
        self.services.start_mysql()
        return {
            "QUEUE_STORE": "mysql",
            "QUEUE_MAX_RECEIVES": str(QUICK_RETRIES.receives),
            "QUEUE_RETRY_SECONDS": str(QUICK_RETRIES.seconds_apart),
        }

    def _node(self, port: int) -> Services:
        return replace(self.services, ports=replace(self.services.ports, redis=port))

    def _start_redis(self, port: int) -> Process:
        # With no append-only file, it comes back with its last snapshot.
        options = {"dbfilename": f"{port}.rdb", "repl-diskless-sync-delay": "0"}
        if self.setup.is_cluster:
            options |= {
                "cluster-enabled": "yes",
                "cluster-config-file": f"{port}.conf",
                "cluster-announce-ip": HOST,
                "cluster-port": str(self.redis_ports[port]),
                # The fault test says when.
                "cluster-replica-no-failover": "yes",
            }
        return self._node(port).start_valkey(f"redis-{port}", options)

    def _introduce_nodes(self) -> None:
        first, _, second = self.redis_ports
        self._node(first).ask_redis("CLUSTER", "ADDSLOTSRANGE", "0", "8191")
        self._node(second).ask_redis("CLUSTER", "ADDSLOTSRANGE", "8192", "16383")
        for port, bus in list(self.redis_ports.items())[1:]:
            self._node(first).ask_redis("CLUSTER", "MEET", HOST, str(port), str(bus))

    def _wait_for_cluster(self, process: Process) -> None:
        first, replica, _ = nodes = [self._node(port) for port in self.redis_ports]
        process.wait_until(lambda: all("cluster_state:ok" in node.ask_redis("CLUSTER", "INFO") for node in nodes))
        primary = first.ask_redis("CLUSTER", "MYID")
        process.wait_until(lambda: replica.ask_redis("CLUSTER", "REPLICATE", primary) == "OK")


def _clock_library() -> str | None:
    """conda-forge builds libfaketime for one platform."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return None
    return str(toolsets.install("clock") / "lib/faketime/libfaketimeMT.so.1")


def _claim_ports(held: ExitStack) -> range:
    """A block of free ports. Listening on its first keeps other runs out of the rest."""
    for first in PORT_BLOCKS:
        with suppress(OSError), ExitStack() as claim:
            claim.enter_context(socket.create_server((HOST, first)))
            rest = range(first + 1, first + PORT_BLOCKS.step)
            for port in rest:
                socket.create_server((HOST, port)).close()
            held.push(claim.pop_all())
            return rest
    raise StackError(f"no ports are free from {PORT_BLOCKS.start} to {PORT_BLOCKS.stop}.")


def _serve(scratch: Scratch, command: Sequence[str]) -> int:
    variables = environment.bare() | scratch.start()
    ours, theirs = socket.socketpair()
    with theirs:
        child = subprocess.Popen(command, env=variables, stdin=theirs.fileno(), process_group=0)
    try:
        for order in ours.makefile():
            scratch.obey(order)
            ours.sendall(b"done\n")
        return child.wait()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)


def _stop_with_input(main_thread: int) -> None:
    os.read(sys.stdin.fileno(), 1)
    signal.pthread_kill(main_thread, signal.SIGTERM)


def main() -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    threading.Thread(target=_stop_with_input, args=[threading.get_ident()], daemon=True).start()
    LOCAL.mkdir(exist_ok=True)
    with ExitStack() as held:
        folder = Path(held.enter_context(TemporaryDirectory(prefix="fault-test-", dir=LOCAL)))
        try:
            return _serve(Scratch(folder, Setup(**json.loads(sys.argv[1])), _claim_ports(held)), sys.argv[2:])
        except (StackError, subprocess.CalledProcessError) as error:
            print(f"error: {error}", file=sys.stderr)
            # Not 1, which says that a promise is broken.
            return 2
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
        finally:
            processes.kill(processes.running(folder))


if __name__ == "__main__":
    sys.exit(main())
