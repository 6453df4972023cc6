"""MySQL, Valkey and the AWS emulator."""

import os
import shutil
import socket
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import environment, loopback, toolsets
from .console import StackError, step
from .paths import TOOLS
from .ports import HOST, Ports, unused_ports
from .processes import Process

# What MySQL itself and RDS default to. conda-forge's build defaults to three-byte UTF-8, which has no emoji.
MYSQL_CHARACTER_SET = ["--character-set-server=utf8mb4", "--collation-server=utf8mb4_0900_ai_ci"]
MYSQL_OPTIONS = [
    f"--bind-address={HOST}",
    # No Unix socket: its path may not be longer than about 100 bytes, and a checkout's may.
    "--socket=",
    "--mysqlx=OFF",
    "--tls-version=",
    "--skip-log-bin",
    "--default-time-zone=+00:00",
    "--max-connections=1000",
    "--performance-schema=ON",
]
MYSQL_WITHOUT_DURABILITY = [
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-flush-method=nosync",
    "--innodb-doublewrite=OFF",
    # Every test creates all the tables, which is quicker in one file.
    "--innodb-file-per-table=OFF",
]


@dataclass(frozen=True)
class Emulator:
    python: Path = TOOLS / "python"
    settings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Services:
    folder: Path
    ports: Ports
    # Tests get speed in place of durability, and Valkey in cluster mode, which refuses keys from different slots.
    for_tests: bool
    emulator: Emulator = field(default_factory=Emulator)
    # fauxqs takes ministack's place. Its queues are faster, but it keeps nothing and has neither SMS nor mail.
    # With "mysql", ministack serves all but the queues.
    queue: str = "ministack"
    mysql_options: Sequence[str] = ()

    NAMES = ("mysql", "redis", "aws")

    @property
    def mysql_url(self) -> str:
        return f"mysql://root@{HOST}:{self.ports.mysql}"

    @property
    def redis_url(self) -> str:
        return f"redis://{HOST}:{self.ports.redis}"

    @property
    def aws_endpoint(self) -> str:
        return f"http://{HOST}:{self.ports.aws}"

    def start(self) -> None:
        """Starts those that are not running, and waits until all answer."""
        step("Starting MySQL, Valkey and the AWS emulator")
        redis = self.start_valkey("redis", self._redis_options())
        if self.for_tests:
            self.ask_redis("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
        self.start_mysql_and_aws()
        if self.for_tests:
            redis.wait_until(lambda: "cluster_state:ok" in self.ask_redis("CLUSTER", "INFO"))

    def start_valkey(self, name: str, options: Mapping[str, str]) -> Process:
        basics = {"bind": HOST, "port": str(self.ports.redis), "dir": str(self._data("redis")), "save": ""}
        arguments = [word for option, value in {**basics, **options}.items() for word in (f"--{option}", value)]
        process = Process(self.folder, name)
        process.start([TOOLS / "valkey-server", *arguments], environment.bare())
        process.wait_until(lambda: self.ask_redis("PING") == "PONG")
        return process

    def start_mysql_and_aws(self) -> None:
        aws = Process(self.folder, "aws")
        if self.queue == "fauxqs":
            self._start_fauxqs(aws)
        else:
            self._start_ministack(aws)
        self.start_mysql()
        health = "/health" if self.queue == "fauxqs" else "/_ministack/health"
        aws.wait_until(lambda: loopback.send("GET", self.aws_endpoint + health))

    def start_mysql(self) -> None:
        mysql = Process(self.folder, "mysql")
        self._start_mysql(mysql)
        mysql.wait_until(self._mysql_greets)

    def create_database(self, name: str) -> str:
        """Returns its URL."""
        self.run_sql(f"CREATE DATABASE IF NOT EXISTS {name}")
        return f"{self.mysql_url}/{name}"

    def run_sql(self, statement: str) -> None:
        client = [str(TOOLS / "mysql"), "--no-defaults", f"--host={HOST}", f"--port={self.ports.mysql}", "--user=root"]
        subprocess.run([*client, "--execute", statement], env=environment.bare(), check=True)

    def _data(self, name: str) -> Path:
        folder = self.folder / "data" / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _mysqld(self) -> list[str]:
        mysqld = [str(TOOLS / "mysqld"), "--no-defaults", *MYSQL_CHARACTER_SET]
        if os.geteuid() == 0:
            mysqld.append("--user=root")
        return mysqld + MYSQL_WITHOUT_DURABILITY if self.for_tests else mysqld

    def _start_mysql(self, process: Process) -> None:
        options = [f"--datadir={self.initialise_mysql()}", f"--port={self.ports.mysql}", *self.mysql_options]
        process.start([*self._mysqld(), *MYSQL_OPTIONS, *options], environment.bare())

    def initialise_mysql(self) -> Path:
        """Creates its files unless they are there, and returns their folder."""
        data = self._data("mysql")
        if any(data.iterdir()):
            return data
        # Made beside its place and then moved, so that an interrupted start leaves no half-made database.
        draft = data.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        options = ["--initialize-insecure", "--auto-generate-certs=OFF", f"--datadir={draft}", *self.mysql_options]
        result = subprocess.run([*self._mysqld(), *options], env=environment.bare(), capture_output=True, text=True)
        if result.returncode:
            raise StackError(f"MySQL could not create its files in {draft}:\n{result.stderr}")
        return draft.replace(data)

    def _mysql_greets(self) -> bool:
        with socket.create_connection((HOST, self.ports.mysql), timeout=1) as connection:
            return bool(connection.recv(1))

    def _redis_options(self) -> dict[str, str]:
        if not self.for_tests:
            return {"appendonly": "yes"}
        [bus_port] = unused_ports(1)
        return {"cluster-enabled": "yes", "cluster-announce-ip": HOST, "cluster-port": str(bus_port)}

    def ask_redis(self, *words: str) -> str:
        command = [str(TOOLS / "valkey-cli"), "-h", HOST, "-p", str(self.ports.redis), *words]
        return subprocess.run(command, env=environment.bare(), capture_output=True, text=True).stdout.strip()

    def _start_fauxqs(self, process: Process) -> None:
        tools = toolsets.install("bench")
        script, module = Path(__file__).with_name("fauxqs.mjs"), tools / "node_modules/fauxqs/dist/app.js"
        process.start([tools / "bin/node", script, module.as_uri(), HOST, str(self.ports.aws)], environment.bare())

    def _start_ministack(self, process: Process) -> None:
        data = self._data("aws")
        persist = "0" if self.for_tests else "1"
        settings = {
            # By default it listens on every interface, opens two more ports, and removes Docker containers.
            "BIND_HOST": HOST,
            "IOT_MTLS_ENABLED": "0",
            "SFTP_ENABLED": "0",
            "DOCKER_HOST": f"unix://{data}/no-docker.sock",
            "GATEWAY_PORT": str(self.ports.aws),
            "MINISTACK_HOST": HOST,
            "LOG_LEVEL": "WARNING",
            "PERSIST_STATE": persist,
            "STATE_DIR": str(data / "state"),
            "S3_PERSIST": persist,
            "S3_DATA_DIR": str(data / "s3"),
        }
        variables = environment.bare() | environment.local_aws(self.aws_endpoint) | settings
        process.start([self.emulator.python, "-I", "-m", "ministack"], variables | dict(self.emulator.settings))
