"""`make test`, and the services that tests run on."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE, STDOUT

from . import environment, processes, route_coverage, workspace
from .console import StackError, step
from .paths import LOCAL, ROOT
from .ports import Ports
from .services import Services

KEPT_SERVICES = LOCAL / "test"
STACK_TESTS = ROOT / "infra" / "local" / "tests"
# The fault tests mostly wait, and take as long as all the others together. Each file has services of its own.
FILES_AT_ONCE = 2
NO_TEST_MATCHED = 5


def run_tests() -> None:
    name_filter = os.environ.get("T", "").split()
    workspace.build("debug")
    LOCAL.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="test-", dir=LOCAL))
    try:
        route_log = folder / "routes.txt"
        variables = environment.without_aws() | start_services(folder) | {route_coverage.VARIABLE: str(route_log)}
        step("Running the Rust tests")
        subprocess.run(
            ["cargo", "test", "--workspace", "--no-fail-fast", "--", *name_filter], cwd=ROOT, env=variables, check=True
        )
        if not name_filter and (untested := route_coverage.untested(route_log)):
            raise StackError(f"no end-to-end test saw these routes succeed through lambda_http: {', '.join(untested)}.")
    finally:
        discard(folder)
    _run_stack_tests(name_filter)


def _run_stack_tests(name_filter: list[str]) -> None:
    step("Running the tests of the local stack and the Lambda binaries")
    patterns = [f"-k{word}" for word in name_filter]

    def passes(file: Path) -> bool:
        command = [sys.executable, "-s", "-m", "unittest", "discover", "-v", f"-s{file.parent}", f"-p{file.name}"]
        result = subprocess.run([*command, *patterns], cwd=ROOT, stdout=PIPE, stderr=STDOUT, text=True)
        if name_filter and result.returncode == NO_TEST_MATCHED:
            return True
        print(result.stdout, flush=True)
        return result.returncode == 0

    files = sorted(STACK_TESTS.glob("test_*.py"))
    with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        failed = [file.name for file, passed in zip(files, pool.map(passes, files), strict=True) if not passed]
    if failed:
        raise StackError(f"tests failed in {', '.join(failed)}.")


def keep_services() -> None:
    exports = KEPT_SERVICES / "env"
    if not exports.exists() or len(processes.running(KEPT_SERVICES)) < len(Services.NAMES):
        discard(KEPT_SERVICES)
        exports.write_text(environment.as_shell(start_services(KEPT_SERVICES)))
    print(f"Test services are running. To use them:\n  . {exports.relative_to(ROOT)} && cargo test --workspace")


def discard_kept_services() -> None:
    discard(KEPT_SERVICES)


def start_services(folder: Path) -> dict[str, str]:
    services = Services(folder, Ports.unused(), for_tests=True)
    services.start()
    addresses = {"TEST_DATABASE_URL": services.mysql_url, "TEST_REDIS_URL": services.redis_url}
    return environment.local_aws(services.aws_endpoint) | addresses


def discard(folder: Path) -> None:
    processes.kill(processes.running(folder))
    shutil.rmtree(folder, ignore_errors=True)
