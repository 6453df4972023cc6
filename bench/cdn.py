"""nginx as the CDN, which caches the paths that the SAM template has CloudFront cache."""

import getpass
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

from stack import environment, loopback, processes, toolsets
from stack.paths import ROOT
from stack.ports import HOST, unused_ports
from stack.processes import Process


class Configuration(Template):
    # nginx's own variables begin with a dollar.
    delimiter = "@"
    idpattern = "[a-z]+"


@dataclass(frozen=True)
class Cdn:
    port: int
    log: Path

    def origin_requests(self) -> Counter[str]:
        """So far, as `public` and `personal`."""
        return Counter(self.log.read_text().split())


@contextmanager
def in_front_of(origin: str, folder: Path) -> Iterator[Cdn]:
    binary, home, [port] = toolsets.install("cdn") / "sbin/nginx", folder / "cdn", unused_ports(1)
    home.mkdir()
    text = Configuration(Path(__file__).with_name("nginx.conf").read_text()).safe_substitute(
        user=getpass.getuser(), listen=f"{HOST}:{port}", origin=urlsplit(origin).netloc, kinds="\n".join(_kinds())
    )
    (home / "nginx.conf").write_text(text)
    nginx = Process(folder, "cdn")
    nginx.start([binary, "-p", home, "-c", "nginx.conf", "-e", "stderr"], environment.bare())
    nginx.wait_until(lambda: loopback.send("GET", f"http://{HOST}:{port}/api/shop-type/list"))
    yield Cdn(port, home / "origin.log")
    processes.stop([nginx])


def _kinds() -> Iterator[str]:
    template = (ROOT / "infra/sam/app.yaml").read_text("utf-8")
    for pattern, policy in re.findall(r"PathPattern: (/api\S+).*?CachePolicyId: ([^\n]+)", template, re.DOTALL):
        kind = "public" if "ApiCaching" in policy else "personal"
        yield f'"~^{pattern.replace("*", "[^?]*")}([?]|$)" {kind};'
