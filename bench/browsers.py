"""Many people's browsers, on a few connections. What they ask is in visit.json, which a journey of the site checks."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from stack.console import StackError
from stack.ports import HOST

SCRIPT = json.loads(Path(__file__).with_name("visit.json").read_text())
CONNECTIONS = 32
HEADERS = (
    f"Host: {HOST}\r\nAccept-Language: zh\r\nSec-Fetch-Site: same-origin\r\nContent-Type: application/json\r\n"
    # What `cache: "no-cache"` makes a browser send.
    "Cache-Control: max-age=0\r\n"
)
CONTENT_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass
class Person:
    token: str
    sale: int
    ticket: str = ""
    order: str = ""


@dataclass
class Connection:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    requests: int = 0

    async def ask(self, person: Person, request: str, refusal: str = "") -> Any:
        """Returns the reply's data. Anything but a success, or the refusal if one is named, ends the benchmark."""
        method, path = request.format_map(vars(person)).split()
        body = '{"method":"balance"}' if path.endswith("/pay") else ""
        own_headers = f"Cookie: stampede_session={person.token}\r\nContent-Length: {len(body)}\r\n"
        self.writer.write(f"{method} /api{path} HTTP/1.1\r\n{HEADERS}{own_headers}\r\n{body}".encode())
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = CONTENT_LENGTH.search(head)
        text = await self.reader.readexactly(int(length[1])) if length else b""
        self.requests += 1
        reply = json.loads(text) if text and head.startswith(b"HTTP/1.1 200") else {"code": "no envelope"}
        if reply.get("code", "") != refusal:
            raise StackError(f"{request} was answered with {(head + text).decode()}")
        return reply.get("data")


Step = Callable[[Connection, Person], Awaitable[None]]


async def arrive(connection: Connection, person: Person) -> None:
    for request in SCRIPT["arrive"]:
        await connection.ask(person, request)


async def win(connection: Connection, person: Person) -> None:
    for_ticket, for_unit = SCRIPT["press"]
    person.ticket = await connection.ask(person, for_ticket)
    person.order = await connection.ask(person, for_unit)


async def lose(connection: Connection, person: Person) -> None:
    for_ticket, for_unit = SCRIPT["press"]
    person.ticket = await connection.ask(person, for_ticket)
    await connection.ask(person, for_unit, refusal="sold_out")


async def pay(connection: Connection, person: Person) -> None:
    for request in SCRIPT["pay"]:
        await connection.ask(person, request)


def each(port: int, people: Iterable[Person], step: Step) -> int:
    """Everybody takes the step. Returns how many requests that made."""
    waiting = iter(people)

    async def work(connection: Connection) -> None:
        for person in waiting:
            await step(connection, person)

    return _on_every_connection(port, work)


def watch(port: int, people: Sequence[Person], seconds: int) -> int:
    """Their refreshes are spread evenly. Those that the machine is too slow to make in that time are left out."""
    began, turns, gap = time.monotonic(), count(), SCRIPT["watchEverySeconds"] / len(people)

    async def work(connection: Connection) -> None:
        for turn in turns:
            passed = time.monotonic() - began
            if max(passed, turn * gap) >= seconds:
                return
            if turn * gap > passed:
                await asyncio.sleep(turn * gap - passed)
            await connection.ask(people[turn % len(people)], SCRIPT["watch"])

    return _on_every_connection(port, work)


def _on_every_connection(port: int, work: Callable[[Connection], Awaitable[None]]) -> int:
    async def one() -> int:
        connection = Connection(*await asyncio.open_connection(HOST, port))
        try:
            await work(connection)
        finally:
            connection.writer.close()
        return connection.requests

    async def together() -> int:
        return sum(await asyncio.gather(*(one() for _ in range(CONNECTIONS))))

    return asyncio.run(together())
