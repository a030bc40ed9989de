"""Broken loans of host memory are found, and kept ones leave no note."""

import os
import unittest

from observed import LAYER, PROGRAMS, ObservedTest

UNWATCHED = "could not be watched"


class Loans(ObservedTest):
    def check_racy(self, **options):
        run = self.run_program("loans", "racy", **options)
        findings = run.findings()
        self.assertEqual({finding["rule"] for finding in findings}, {"host-memory-race"})
        lines = [finding["sites"][0]["stack"][0]["line"] for finding in findings]
        self.assertEqual(sorted(lines), sorted(map(int, run.expected())))

    def test_racy(self):
        self.check_racy()

    def test_racy_with_jemalloc(self):
        self.check_racy(preload=f"{LAYER} {os.environ['JEMALLOC']}")

    def test_fixed(self):
        run = self.run_program("loans", "fixed")
        self.assertEqual(run.notes("loan"), [])
        self.assertEqual(run.findings(), [])
        self.assertNotIn(UNWATCHED, run.clrace("analyze"))

    def test_the_report_says_when_memory_cannot_be_read(self):
        run = self.run_program("sandbox", PROGRAMS / "loans", "fixed")
        self.assertEqual(run.findings(), [])
        self.assertIn(UNWATCHED, run.clrace("analyze"))

    def test_outputs_in_host_memory_do_not_grow_the_trace(self):
        run = self.run_program("stress", "fixed", "outputs")
        self.assertLessEqual(len(run.notes("loan")), 8)
        self.assertNotIn("error", {finding["severity"] for finding in run.findings()})


if __name__ == "__main__":
    unittest.main()
