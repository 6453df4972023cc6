"""`stampede rehearse --faults`, briefly. docs/guarantees.md has the long run."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from stack.workspace import Workspace

# With these Redis loses nothing, so not one order may be rejected.
LOSSLESS = "kill-seckill,kill-writer,drop-reply,slow-redis,cut-connections,sqs-duplicate,sqs-delay,sqs-refuse"


class FaultTest(unittest.TestCase):
    def run_with(self, faults, *more):
        reports = Path(self.enterContext(tempfile.TemporaryDirectory()))
        options = [f"--faults={faults}", "--seed=1", "--buyers=300", "--at-once=12", f"--reports={reports}", *more]
        result = subprocess.run([Workspace.read("debug").cli, "rehearse", *options], capture_output=True, text=True)
        of_each_seed = "".join(file.read_text() for file in sorted(reports.glob("*.txt")))
        self.assertEqual(result.returncode, 0, of_each_seed + result.stdout + result.stderr)
        self.assertIn("no promise broken", (reports / "seed-1.html").read_text())
        # Only some platforms have the library that skews a clock.
        self.assertNotRegex(result.stdout, r"Did not strike(?!: \d+ \(skew-clock \d+\)\n)")
        return result.stdout

    def test_no_promise_is_broken_under_every_fault_on_either_queue_and_in_either_mode_of_redis(self):
        totals = self.run_with("all", "--mix", "--runs=2", "--jobs=2")
        self.assertIn("SQS with one Redis 1, the queue table with a Redis cluster 1", totals)
        for service in ("MySQL", "Redis", "Redis (full)", "SQS", "The queue table"):
            self.assertIn(f"{service} down for", totals)
        self.assertRegex(totals, r"kind of sale: .*draw.*goods.*race.*runs-out.*tickets.*waiting-list")
        self.assertRegex(totals, r"Payments: .*Stripe.*credit.*elsewhere")

    def test_no_order_is_rejected_while_redis_keeps_its_data(self):
        self.assertIn("Rejected: 0,", self.run_with(LOSSLESS))
