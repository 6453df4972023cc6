"""`make sabotage`: takes one safeguard at a time out of copies of the binaries, and expects the fault test to notice.

The Lua and the SQL are text inside the binaries, so other text of the same length can take their place.
Where a model test covers the safeguard, a copy of the end-to-end tests must notice too.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from . import environment, testing
from .console import step
from .paths import LOCAL, ROOT
from .workspace import Workspace

PROMISE_BROKEN = 1
TEST_FAILED = 101
SEEDS = range(1, 4)


@dataclass(frozen=True)
class Sabotage:
    edits: dict[bytes, bytes]
    faults: str
    breaks: str
    model_test: str | None = None


SAFEGUARDS = {
    "outbox": Sabotage(
        {b"redis.call('ZADD', outbox, ARGV[3], order)": b""},
        faults="kill-seckill,sqs-refuse",
        breaks="No order id vanishes",
    ),
    "unique-key": Sabotage(
        {b"UNIQUE KEY one_live_order": b"KEY one_live_order"},
        faults="fail-over,roll-back-redis",
        breaks="One live order per buyer",
    ),
    "tombstones": Sabotage(
        {b"has_ended[i] == 0": b"true"},
        faults="slow-redis,sqs-duplicate,sqs-refuse",
        breaks="No unit is stranded",
    ),
    "stops": Sabotage(
        {b"SELECT stopped_at, resumed_at FROM sale_stops": b"SELECT NOW(3), resumed_at FROM sale_stops"},
        faults="roll-back-redis",
        breaks="A stopped sale stays stopped",
    ),
    # Everybody with an even id is skipped, as somebody who is banned would be.
    "turns": Sabotage(
        {b"banned_at IS NULL AND closed_at IS NULL AND NOT EXISTS (": b"users.id % 2 AND NOT EXISTS ("},
        faults="kill-expiry",
        breaks="Nobody is passed over",
        model_test="line_model::",
    ),
}


def _copy_with(edits: dict[bytes, bytes], binaries: Iterable[Path], folder: Path) -> None:
    unused = set(edits)
    for binary in binaries:
        copy = Path(shutil.copy(binary, folder))
        code = copy.read_bytes()
        unused -= {old for old in edits if old in code}
        for old, new in edits.items():
            code = code.replace(old, new.rjust(len(old)))
        copy.write_bytes(code)
    if unused:
        sys.exit(f"error: no binary has {unused}. If the source has changed, change {__file__} too.")


def _is_caught(name: str, workspace: Workspace) -> bool:
    sabotage = SAFEGUARDS[name]
    with TemporaryDirectory(prefix="sabotage-", dir=LOCAL) as folder:
        functions = [workspace.binaries / function for function in workspace.functions]
        _copy_with(sabotage.edits, [workspace.cli, *functions], Path(folder))
        command = [f"{folder}/stampede", "rehearse", f"--faults={sabotage.faults}", f"--reports={folder}"]
        for seed in SEEDS:
            step(f"Running the fault test without the {name}, with seed {seed}")
            options = [f"--seed={seed}", "--buyers=400", "--units=150", "--settle-within=25"]
            result = subprocess.run([*command, *options], stdout=subprocess.PIPE, text=True)
            print(result.stdout.partition("against MySQL\n")[2].partition("The same as")[0], flush=True)
            if result.returncode == PROMISE_BROKEN and f"BROKEN  {sabotage.breaks}" in result.stdout:
                return True
    return False


def _model_test_notices(name: str) -> bool:
    sabotage = SAFEGUARDS[name]
    if not sabotage.model_test:
        return True
    step(f"Running the model test with the {name}, and then without")
    tests = _end_to_end_tests()
    folder = Path(mkdtemp(prefix="sabotage-", dir=LOCAL))
    try:
        _copy_with(sabotage.edits, [tests], folder)
        variables = environment.without_aws() | testing.start_services(folder)
        commands = ([str(binary), sabotage.model_test] for binary in (tests, folder / tests.name))
        codes = [subprocess.run(command, cwd=ROOT / "tests", env=variables).returncode for command in commands]
        return codes == [0, TEST_FAILED]
    finally:
        testing.discard(folder)


def _end_to_end_tests() -> Path:
    command = ["cargo", "test", "--workspace", "--test=e2e", "--no-run", "--message-format=json"]
    built = map(json.loads, subprocess.check_output(command, cwd=ROOT).splitlines())
    return next(
        Path(each["executable"]) for each in built if each.get("executable") and each["target"]["name"] == "e2e"
    )


def main() -> None:
    LOCAL.mkdir(exist_ok=True)
    workspace = Workspace.read("debug")
    names = sys.argv[1:] or SAFEGUARDS
    if missed := [name for name in names if not (_is_caught(name, workspace) and _model_test_notices(name))]:
        sys.exit(f"error: a test did not notice the loss of: {', '.join(missed)}.")
    step("Each loss was noticed")


if __name__ == "__main__":
    main()
