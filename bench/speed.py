"""`make bench`: runs the chosen parts on services of their own, and reports."""

import os
import subprocess
import time
from pathlib import Path
from tempfile import mkdtemp

from stack import testing, workspace
from stack.console import StackError, step
from stack.paths import LOCAL, ROOT
from stack.ports import Ports
from stack.services import Services

from . import chart, crowds, functions, growth, line, report, shards, visit, writer
from .deployment import Deployment
from .plan import Plan

PARTS = {
    "http": crowds.measure,
    "visit": visit.measure,
    "lambda": functions.measure,
    "writer": writer.measure,
    "growth": growth.measure,
    "line": line.measure,
    "shards": shards.measure,
}
RESULTS = LOCAL / "bench"


def _build(plan: Plan) -> None:
    workspace.build(plan.options.profile)
    if "lambda" in plan.parts:
        options = ["--release"] if plan.options.profile == "release" else []
        subprocess.run(["cargo", "build", "--workspace", "--example=empty", *options], cwd=ROOT, check=True)


def run() -> None:
    plan = Plan.from_environment(list(PARTS))
    if plan.build:
        _build(plan)
    if not plan.workspace.cli.exists():
        raise StackError(f"{plan.workspace.cli} is missing. Leave out BUILD=no.")
    RESULTS.mkdir(parents=True, exist_ok=True)
    began, tables = time.monotonic(), []
    conditions = f"{plan.options.profile} build, {os.cpu_count()} cores, queues on {plan.options.queue}"
    conditions += ", a quick trial" if plan.quick else ""
    folder = Path(mkdtemp(prefix="bench-", dir=LOCAL))
    services = Services(folder, Ports.unused(), for_tests=False, queue=plan.options.queue)
    try:
        services.start()
        for part in plan.parts:
            step(f"Measuring: {part} ({conditions})")
            measured = PARTS[part](Deployment.create(plan, services, f"bench_{part}"))
            print(*map(report.as_markdown, measured), sep="\n", flush=True)
            tables += measured
            report.save(RESULTS / "performance.json", conditions, tables)
            if part == "http":
                (RESULTS / "performance.svg").write_text(chart.draw(measured[0], crowds.CHARTED, conditions))
    finally:
        testing.discard(folder)
    step(f"Took {time.monotonic() - began:.0f} s. The figures are in {RESULTS.relative_to(ROOT)}/")
