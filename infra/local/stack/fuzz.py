"""`make fuzz`: schemathesis, on the API of a stack of its own."""

import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from . import environment
from .console import step
from .paths import LOCAL, ROOT, TOOLS
from .ports import Ports, variable_of

SCHEMATHESIS = TOOLS.parents[1] / "fuzz" / "bin" / "schemathesis"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# 503 is the documented answer about an order that may still be in the queue.
CONFIG = 'checks.not_a_server_error.expected-statuses = ["2xx", "3xx", "4xx", "503"]\n'
# The first shop, voucher, blog and user all have this id. A random one is hardly ever that of a row.
WITH_REAL_ROWS = 'parameters = { "path.id" = 1000000000 }\n'


def _fuzz(folder: Path, api_url: str, token: str, config: str) -> int:
    (folder / "schemathesis.toml").write_text(config)
    command = [str(SCHEMATHESIS), "run", str(ROOT / "docs/openapi.json"), f"--url={api_url}", f"--checks={CHECKS}"]
    command += [f"--header=Authorization: {token}", "--max-redirects=0"]
    # These would end the session, and every later request would only be refused.
    command += ["--exclude-operation-id=log_out", "--exclude-operation-id=close_account"]
    command += ["--phases=coverage,fuzzing", f"--max-examples={os.environ.get('EXAMPLES', '25')}", "--seed=1"]
    return subprocess.run(command, cwd=folder, env=environment.bare()).returncode


def _fuzz_as_each(folder: Path) -> int:
    stack = json.loads((folder / "stack.json").read_text())
    buyer = subprocess.check_output([stack["cli"], "tokens", "--count=1"], text=True).strip()
    outcomes = []
    for who, token in (("a buyer", buyer), ("the admin", stack["admin_token"])):
        for ids, config in (("real", CONFIG + WITH_REAL_ROWS), ("random", CONFIG)):
            step(f"Fuzzing as {who}, with {ids} ids")
            outcomes.append(_fuzz(folder, stack["api_url"], token, config))
    return max(outcomes)


def main() -> int:
    LOCAL.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="fuzz-", dir=LOCAL) as folder:
        ports = {variable_of(name): str(port) for name, port in asdict(Ports.unused()).items()}
        options = {"STACK_DIR": folder, "MODE": "single", "LIMITS": "high", "STRIPE_SECRET_KEY": ""}
        variables, stack = os.environ | ports | options, [sys.executable, "-s", "-m", "stack"]
        try:
            subprocess.run([*stack, "up"], env=variables, check=True)
            return _fuzz_as_each(Path(folder))
        finally:
            subprocess.run([*stack, "down"], env=variables, check=True)


if __name__ == "__main__":
    sys.exit(main())
