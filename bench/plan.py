"""The options of `make bench`, which arrive as environment variables."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from stack.console import StackError
from stack.options import Options, given_options, wants_build
from stack.ports import HOST
from stack.workspace import Workspace

from .backend import Backend


@dataclass(frozen=True)
class Sizes:
    buyers: int = 20_000
    # Each figure is the median of this many rounds.
    rounds: int = 3
    seconds: int = 5
    winners: int = 5_000
    starts: int = 15
    losers: int = 5_000
    batches: int = 400
    sales: tuple[int, ...] = (10_000, 100_000, 1_000_000)
    purchases: int = 3_000
    draws: tuple[int, ...] = (1_000, 1_000_000)
    entrants: int = 500
    visit_winners: int = 200
    watch_seconds: int = 10


QUICK = Sizes(
    buyers=500,
    rounds=1,
    seconds=1,
    winners=200,
    starts=1,
    losers=200,
    batches=8,
    sales=(1_000, 5_000),
    purchases=100,
    draws=(200, 30_000),
    entrants=50,
    visit_winners=20,
    watch_seconds=4,
)


@dataclass(frozen=True)
class Plan:
    parts: list[str]
    options: Options
    workspace: Workspace
    build: bool
    quick: bool
    warm_up_seconds: int
    dump: Path | None
    peer: Backend | None

    @classmethod
    def from_environment(cls, all_parts: list[str]) -> Self:
        if sys.platform != "linux":
            raise StackError("the benchmark reads /proc, so it runs only on Linux.")
        parts = _given("ONLY").replace(",", " ").split() or all_parts
        if not set(parts) <= set(all_parts):
            raise StackError(f"ONLY must list some of {','.join(all_parts)}, not {_given('ONLY')!r}.")
        if _given("QUICK") not in ("", "yes", "no"):
            raise StackError(f"QUICK must be yes or no, not {_given('QUICK')!r}.")
        quick = _given("QUICK") == "yes"
        given = {"PROFILE": "release", "QUEUE": "fauxqs"} | given_options() | {"MODE": "single", "LIMITS": "high"}
        options = Options.parse(given)
        return cls(
            parts=[part for part in all_parts if part in parts],
            options=options,
            workspace=Workspace.read(options.profile),
            build=wants_build(),
            quick=quick,
            warm_up_seconds=_number("WARM_UP") or (1 if quick else 3),
            dump=_file("DUMP") if _given("DUMP") else None,
            peer=_peer() if _given("PEER") else None,
        )

    @property
    def sizes(self) -> Sizes:
        return QUICK if self.quick else Sizes()


def _peer() -> Backend:
    url = urlsplit(_given("PEER"))
    if url.scheme != "http" or url.hostname not in (HOST, "localhost"):
        raise StackError(f"PEER must be an address on loopback, such as http://{HOST}:8081.")
    if "{id}" not in _given("PEER_ORDERS"):
        raise StackError("PEER_ORDERS must be a command that prints how many orders the sale {id} has.")
    tokens = _file("PEER_TOKENS").read_text().split()
    if not tokens:
        raise StackError("PEER_TOKENS has no token in it.")
    pid = _number("PEER_PID")
    if pid and not Path(f"/proc/{pid}").exists():
        raise StackError(f"PEER_PID is {pid}, and no process has that id.")
    return Backend(
        name=_given("PEER_NAME") or "Peer",
        url=_given("PEER").rstrip("/"),
        tokens=tokens,
        admin_token=tokens[0],
        count_orders=_given("PEER_ORDERS"),
        shop=1,
        pid=pid,
    )


def _given(name: str) -> str:
    return os.environ.get(name, "").strip()


def _number(name: str) -> int | None:
    if _given(name) and not _given(name).isdecimal():
        raise StackError(f"{name} must be a whole number, not {_given(name)!r}.")
    return int(_given(name)) if _given(name) else None


def _file(name: str) -> Path:
    file = Path(_given(name)).expanduser()
    if not file.is_file():
        raise StackError(f"{name} must be a file, and {_given(name)!r} is not.")
    return file
