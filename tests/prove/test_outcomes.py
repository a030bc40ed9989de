"""Each kind of finding gets its outcome, and its schedule makes a regression test."""

from proving import ORDERS, ProofTest, load_tests  # noqa: F401
from support import BUILD


class Races(ProofTest):
    def test_a_read_on_another_queue(self):
        self.assert_regression_test(
            ORDERS, "stale_read", "memory-race",
            "^with the fill held, 1 byte of the result differs and the program exits with 1$")

    def test_a_blocking_read_on_the_same_out_of_order_queue(self):
        self.assert_regression_test(ORDERS, "one_queue", "memory-race", "exits with 1")

    def test_a_held_command_stays_behind_a_barrier_of_its_queue(self):
        [finding] = self.report("run", ORDERS, "racy", "behind_barrier")["findings"]
        held = finding["stop"]
        done = self.forced(f"gate:{held}0-{held}:1", ORDERS, "fixed", "behind_barrier")
        self.assertIn("gave up", done.stderr)

    def test_a_command_whose_objects_are_released(self):
        self.assert_regression_test(ORDERS, "released", "memory-race", "exits with 1")

    def test_a_source_that_is_reused(self):
        self.assert_regression_test(ORDERS, "reused_source", "host-memory-race",
                                    "4096 bytes .* exits with 1")

    def test_a_mapping_keeps_its_turn_until_the_unmap(self):
        for hazard in "early_map", "late_look":
            self.assert_regression_test(ORDERS, hazard, "mapped-access",
                                        "4096 bytes .* exits with 1")

    def test_a_look_at_a_mapping_before_its_map_has_run(self):
        self.assert_regression_test(ORDERS, "early_look", "mapped-access",
                                    "the command before the map held, the program exits with 1")

    def test_the_schedule_is_that_of_the_order_that_fails(self):
        schedule = self.reproduce(ORDERS, "read_first", "memory-race",
                                  "read going first, .* exits with 1")
        self.forced(schedule, ORDERS, "racy", "read_first", status=1)

    def test_bytes_that_the_program_never_looks_at(self):
        self.reproduce(ORDERS, "last_write", "memory-race", "4096 bytes of the result differ$")

    def test_output_that_always_differs_proves_nothing(self):
        self.assertEqual(self.outcomes(self.prove(ORDERS, "racy", "same_bytes")),
                         [("memory-race", "error", "same-result")] * 3)

    def test_kernels_that_order_themselves_by_atomics_may_run_in_either_order(self):
        self.environment["OCL_ICD_VENDORS"] = f"{BUILD}/tests/driver/vendors/"
        case = BUILD / "tests/cases/svm/launch-acquires-from-launch"
        report = self.prove(case, "fixed", status=0)
        self.assertEqual(self.outcomes(report), [("memory-race", "warning", "undecided")])

    def test_another_path_is_undecided(self):
        [finding] = self.prove(ORDERS, "racy", "only_once")["findings"]
        self.assertEqual(finding["proof"], {
            "outcome": "undecided",
            "detail": "a call was not reached again, so the program took another path"})


class Stalls(ProofTest):
    def test_a_poll_of_an_unflushed_command_becomes_an_error(self):
        self.assertIn("'clrace prove' can settle 1 warning",
                      self.clrace("run", ORDERS, "racy", "unflushed").stderr)
        schedule = self.reproduce(ORDERS, "unflushed", "missing-flush", "stands still")
        self.assertNotIn("gave up", self.forced(schedule, ORDERS, "fixed", "unflushed").stderr)

    def test_a_poll_that_gives_up_and_fails(self):
        schedule = self.reproduce(ORDERS, "gives_up", "missing-flush", "exits with 1")
        self.forced(schedule, ORDERS, "racy", "gives_up", status=1)

    def test_a_poll_that_waits_instead_stays_a_warning(self):
        self.assertEqual(self.outcomes(self.prove(ORDERS, "racy", "waits_instead", status=0)),
                         [("missing-flush", "warning", "undecided")])

    def test_a_sleep_for_the_callback_of_an_unflushed_command(self):
        self.reproduce(ORDERS, "sleeps_for_callback", "missing-flush", "stands still")

    def test_a_wait_that_needs_one_command_to_overtake_another(self):
        self.reproduce(ORDERS, "overtakes", "deadlock", "kept in order, the program stands still")
