"""What the tests of clrace prove share."""

import json
import re
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from support import BUILD, CLRACE, FINDINGS, PATIENCE, CommandTest

ORDERS, CREWS, HANDOVER, TANGLE = (BUILD / "tests/prove" / name
                                   for name in ("orders", "crews", "handover", "tangle"))
LAYER = next(BUILD.glob("lib*/**/libclrace.so")).resolve()


class SideBySide(unittest.TestSuite):
    """These tests mostly wait for holds to end."""

    def run(self, result, debug=False):
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda test: test.run(result), self))
        return result


def load_tests(loader, suites, pattern):
    return SideBySide(test for suite in suites for test in suite)


def hurried(schedule):
    """For a program that will wait the hold out."""
    return re.sub(r":\d+(?=:meet$|$)", ":100", schedule)


class ProofTest(CommandTest):
    def prove(self, *arguments, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        output = self.folder.parent / "proof.json"
        output.unlink(missing_ok=True)
        status = options.pop("status", FINDINGS)
        statuses = status if isinstance(status, set) else {status}
        done = subprocess.run(
            [CLRACE, "prove", "--format=json", "--output", output, *map(str, arguments)],
            capture_output=True, text=True, env=self.environment, cwd=self.folder, timeout=PATIENCE,
            **options)
        self.said = done.stderr
        # On a busy machine a race can strike in the first run, whose status then comes first.
        self.assertIn(done.returncode, statuses | {1} if "racy" in arguments else statuses,
                      self.said)
        return json.loads(output.read_text())

    def outcomes(self, report):
        return [(finding["rule"], finding["severity"], finding["proof"]["outcome"])
                for finding in report["findings"]]

    def reproduce(self, program, hazard, rule, detail):
        """Gives the schedule."""
        report = self.prove(program, "racy", hazard)
        self.assertEqual(self.outcomes(report), [(rule, "error", "reproduced")], report["findings"])
        self.assertRegex(report["findings"][0]["proof"]["detail"], detail)
        return report["findings"][0]["proof"]["schedule"]

    def assert_regression_test(self, program, hazard, rule, detail):
        """The schedule fails the racy mode, alone and under run, and passes the fixed one."""
        schedule = self.reproduce(program, hazard, rule, detail)
        self.assertNotIn("CLRACE_FORCE",
                         self.forced(schedule, program, "racy", hazard, status=1).stderr)
        self.clrace("run", program, "racy", hazard, env={"CLRACE_FORCE": schedule}, status=1)
        self.forced(hurried(schedule), program, "fixed", hazard)

    def forced(self, schedule, *command, **options):
        return self.call(*command, env={"LD_PRELOAD": str(LAYER), "CLRACE_FORCE": schedule},
                         **options)
