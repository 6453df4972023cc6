"""The benchmark's whole visit, with a small crowd behind nginx. Only its counts are looked at."""

import os
import sys
import unittest
from pathlib import Path
from tempfile import mkdtemp
from unittest import mock

from bench import visit
from bench.deployment import Deployment
from bench.meter import MYSQL, PERSONAL, PUBLIC
from bench.plan import Plan
from stack import testing
from stack.paths import LOCAL
from stack.ports import Ports
from stack.services import Services


@unittest.skipUnless(sys.platform == "linux", "the benchmark runs only on Linux")
class Visit(unittest.TestCase):
    def test_a_loser_makes_three_calls_and_watchers_stay_behind_the_cdn(self):
        with mock.patch.dict(os.environ, PROFILE="debug", QUEUE="ministack", QUICK="yes"):
            plan = Plan.from_environment(["visit"])
        folder = Path(mkdtemp(prefix="visit-", dir=LOCAL))
        self.addCleanup(testing.discard, folder)
        services = Services(folder, Ports.unused(), for_tests=False)
        services.start()

        people, watching = visit.measure(Deployment.create(plan, services, "visit"))

        self.assertEqual(people.rows[PERSONAL][:2], [3, 3])
        self.assertLess(people.rows[MYSQL][0], 0.5, "only a share of the public pages and of a sweep")
        self.assertEqual(watching.rows[PERSONAL], [0, 0])
        self.assertLess(watching.rows[PUBLIC][1], watching.rows[visit.TO_THE_CDN][1] / 4)
