"""The loopback ports of a stack."""

import errno
import os
import random
import socket
from dataclasses import dataclass, fields
from itertools import filterfalse, islice
from typing import Self

from .console import StackError

HOST = "127.0.0.1"
# Below those that the system hands out, one of which another program could be given before we listen on it.
SPARE_PORTS = range(20_000, 32_768)


@dataclass(frozen=True)
class Ports:
    site: int = 8080
    api: int = 8081
    invoke: int = 9000
    # Not the usual ports, which a MySQL, Redis or AWS emulator of the user's own may have.
    mysql: int = 13306
    redis: int = 16379
    aws: int = 14566

    @classmethod
    def unused(cls) -> Self:
        return cls(*unused_ports(len(fields(cls))))

    def require_free(self, name: str) -> None:
        port = getattr(self, name)
        if obstacle := _obstacle_to(port):
            raise StackError(
                f"cannot listen on port {port} ({os.strerror(obstacle).lower()}). Stop what uses it, move "
                f"this port with {variable_of(name)}=NUMBER, or move them all with PORT_OFFSET=100."
            )


def variable_of(port_name: str) -> str:
    # Not MYSQL_PORT and the like, which many shells have set for another server.
    return f"PORT_{port_name.upper()}"


def unused_ports(count: int) -> list[int]:
    shuffled = random.sample(SPARE_PORTS, len(SPARE_PORTS))
    return list(islice(filterfalse(_obstacle_to, shuffled), count))


def _obstacle_to(port: int) -> int | None:
    """The errno that keeps us from listening on it, if any."""
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        return error.errno
    # macOS lets us bind loopback even while another program listens on every interface.
    with socket.socket() as probe:
        return errno.EADDRINUSE if probe.connect_ex((HOST, port)) == 0 else None
