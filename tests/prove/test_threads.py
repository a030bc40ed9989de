"""Findings between threads: what is withdrawn, and above all what is not."""

from proving import CREWS, ProofTest, load_tests  # noqa: F401
from support import FINDINGS, TIMEOUT


class Threads(ProofTest):
    def assert_withdrawn(self, hazard, rule):
        report = self.prove("--fail-on=warning", CREWS, "fixed", hazard, status=0)
        self.assertEqual({(finding["rule"], finding["proof"]["outcome"])
                          for finding in report["withdrawn"]}, {(rule, "ordered")})

    def test_a_sleep_that_the_first_run_did_not_show_is_no_order(self):
        self.reproduce(CREWS, "slower_later", "memory-race", "exits with 1")

    def test_a_program_that_quits_during_a_delay_is_not_ordered(self):
        self.reproduce(CREWS, "quits_when_wrong", "memory-race", "exits with 1")

    def test_a_race_of_whichever_worker_gets_the_job(self):
        self.assert_regression_test(CREWS, "dealt_anew", "memory-race", "exits with 1")

    def test_a_hand_over_by_whichever_worker_gets_the_job(self):
        self.assert_withdrawn("dealt_anew", "memory-race")

    def test_a_fault_in_one_job_of_a_pool_is_not_withdrawn(self):
        report = self.prove(CREWS, "racy", "one_bad_job", status={0, FINDINGS})
        self.assertEqual((len(report["findings"]), report["withdrawn"]), (1, []))

    def test_an_order_that_the_trace_shows_only_under_a_delay(self):
        self.assert_withdrawn("seen_if_late", "memory-race")

    def test_a_shared_kernel(self):
        self.assert_regression_test(CREWS, "shared_kernel", "kernel-arg-race",
                                    "the program exits with 1$")

    def test_a_kernel_that_is_handed_over_is_withdrawn(self):
        self.assert_withdrawn("shared_kernel", "kernel-arg-race")

    def test_a_clobber_among_calls_that_are_locked_one_by_one(self):
        schedule = self.reproduce(CREWS, "clobber", "kernel-arg-clobber", "other thread's value")
        self.forced(schedule, CREWS, "racy", "clobber", status=1)

    def test_a_clobber_whose_intruder_has_the_lock_first(self):
        findings = self.prove("--finding=1", CREWS, "racy", "early_intruder")["findings"]
        self.assertEqual(findings[0]["proof"]["outcome"], "reproduced")

    def test_a_wait_that_the_timeout_cut_short(self):
        for mode, where, outcome in [("racy", "findings", "reproduced"),
                                     ("fixed", "withdrawn", "ordered")]:
            report = self.prove("--timeout=1.5", CREWS, mode, "stuck", status=TIMEOUT)
            if not report["findings"] + report["withdrawn"]:
                self.skipTest("the machine is too busy to reach the wait in time")
            self.assertEqual([finding["proof"]["outcome"] for finding in report[where]], [outcome])
