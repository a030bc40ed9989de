"""Each kind of finding gets its outcome, and its schedule makes a regression test."""

import re

from proving import ORDERS, ProofTest
from support import TIMEOUT


def hurried(schedule):
    """For a program that will wait the hold out."""
    return re.sub(r":\d+(?=:meet$|$)", ":100", schedule)


class Outcomes(ProofTest):
    def reproduce(self, hazard, rule, detail):
        report = self.prove(ORDERS, "racy", hazard)
        self.assertEqual(self.outcomes(report), [(rule, "error", "reproduced")])
        self.assertRegex(report["findings"][0]["proof"]["detail"], detail)
        return report["findings"][0]["proof"]["schedule"]

    def test_a_schedule_fails_the_racy_program_and_passes_the_fixed_one(self):
        for hazard, rule, detail in [
                ("stale_read", "memory-race", "^with the fill held, 1 byte of the result differs "
                                              "and the program exits with 1$"),
                ("released", "memory-race", "exits with 1"),
                ("reused_source", "host-memory-race", "4096 bytes .* exits with 1"),
                ("early_map", "mapped-access", "4096 bytes .* exits with 1"),
                ("shared_kernel", "kernel-arg-race", "the program exits with 1$")]:
            with self.subTest(hazard):
                schedule = self.reproduce(hazard, rule, detail)
                self.assertEqual(self.forced(schedule, ORDERS, "racy", hazard, status=1).stderr
                                 .count("CLRACE_FORCE"), 0)
                self.clrace("run", ORDERS, "racy", hazard, env={"CLRACE_FORCE": schedule}, status=1)
                self.forced(hurried(schedule), ORDERS, "fixed", hazard)

    def test_the_schedule_is_that_of_the_order_that_fails(self):
        schedule = self.reproduce("read_first", "memory-race", "read going first, .* exits with 1")
        self.forced(schedule, ORDERS, "racy", "read_first", status=1)

    def test_bytes_that_the_program_never_looks_at(self):
        self.reproduce("last_write", "memory-race", "4096 bytes of the result differ$")

    def test_a_clobber_among_calls_that_are_locked_one_by_one(self):
        [finding] = self.prove(ORDERS, "racy", "clobber")["findings"]
        self.assertEqual((finding["rule"], finding["proof"]["outcome"]),
                         ("kernel-arg-clobber", "reproduced"))
        self.forced(finding["proof"]["schedule"], ORDERS, "racy", "clobber", status=1)

    def test_output_that_always_differs_proves_nothing(self):
        self.assertEqual(self.outcomes(self.prove(ORDERS, "racy", "same_bytes")),
                         [("memory-race", "error", "same-result")] * 3)

    def test_a_poll_of_an_unflushed_command_becomes_an_error(self):
        self.assertIn("'clrace prove' can settle 1 warning",
                      self.clrace("run", ORDERS, "racy", "unflushed").stderr)
        schedule = self.reproduce("unflushed", "missing-flush", "stands still")
        self.assertNotIn("gave up", self.forced(schedule, ORDERS, "fixed", "unflushed").stderr)

    def test_a_kernel_that_is_handed_over_is_withdrawn(self):
        report = self.prove("--fail-on=warning", ORDERS, "fixed", "shared_kernel", status=0)
        self.assertEqual({(finding["rule"], finding["proof"]["outcome"])
                          for finding in report["withdrawn"]}, {("kernel-arg-race", "ordered")})

    def test_another_path_is_undecided(self):
        [finding] = self.prove(ORDERS, "racy", "only_once")["findings"]
        self.assertEqual(finding["proof"], {
            "outcome": "undecided",
            "detail": "a call was not reached again, so the program took another path"})

    def test_a_wait_that_the_timeout_cut_short(self):
        for mode, where, outcome in [("racy", "findings", "reproduced"),
                                     ("fixed", "withdrawn", "ordered")]:
            report = self.prove("--timeout=1.5", ORDERS, mode, "stuck", status=TIMEOUT)
            if not report["findings"] + report["withdrawn"]:
                self.skipTest("the machine is too busy to reach the wait in time")
            self.assertEqual([finding["proof"]["outcome"] for finding in report[where]], [outcome])
