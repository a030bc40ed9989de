"""The host's own accesses are caught at their lines, and correct programs notice nothing."""

import collections
import ctypes
import json
import shutil
import signal
import unittest
from pathlib import Path

from observed import LAYER, PROGRAMS, ObservedTest

NO_WATCHPOINTS = "no hardware watchpoints"
NO_PROTECTION = "could not be protected"
NOT_EVERY_BYTE = "not watched in every byte"
ARRAYS = Path(__file__).resolve().with_name("arrays.py")
EPISODES = "60"


def gaps(run):
    report = json.loads(run.clrace("analyze", "--format", "json"))
    return " ".join(gap["reason"] for gap in report["summary"]["not_checked"])


def verdicts(run):
    return [f"{finding['rule']} {finding['severity']}" for finding in run.findings()]


def has_dispatch():
    set_syscall_user_dispatch = 59
    return ctypes.CDLL(None).prctl(set_syscall_user_dispatch, *[ctypes.c_ulong(0)] * 4) == 0


class GuardTest(ObservedTest):
    def guarded(self, *command, **options):
        return self.run_program(*command, **{"CLRACE_LEVEL": "standard", **options})

    def check_unchanged(self, *command, status=0, **options):
        bare = self.run_program(*command, status=status, **{**options, "preload": None})
        run = self.guarded(*command, status=status, **options)
        self.assertEqual(run.stdout, bare.stdout)
        return run

    def with_watchpoints(self, *command, **options):
        run = self.guarded(*command, **options)
        if NO_WATCHPOINTS in gaps(run):
            self.skipTest("this machine refuses watchpoints, and the report says so")
        return run


class Episodes(GuardTest):
    def test_correct_programs_touch_no_guard(self):
        for seed, means in enumerate([None, None, "watchpoints", "pages", "hashes"]):
            with self.subTest(means=means, seed=seed):
                run = self.check_unchanged("episodes", "fixed", str(seed), EPISODES, means or "all",
                                           CLRACE_LEVEL="full", CLRACE_GUARDS=means)
                self.assertEqual(run.notes("access"), [])
                self.assertEqual(verdicts(run), [])

    def check_racy(self, means):
        run = self.guarded("episodes", "racy", "7", EPISODES, means, CLRACE_LEVEL="full",
                           CLRACE_GUARDS=means)
        if means == "watchpoints" and NO_WATCHPOINTS in gaps(run):
            self.skipTest("this machine refuses watchpoints, and the report says so")
        found = collections.Counter()
        for finding in run.findings():
            self.assertEqual(finding["severity"], "error")
            lines = [frame["line"] for site in finding["sites"] for frame in site["stack"]
                     if frame.get("function") == "offend"]
            found[f"{finding['rule']} {lines[0] if lines else 'unknown'}"] += finding["count"]
        self.assertEqual(found, collections.Counter(run.stdout.splitlines()))
        self.assertGreater(sum(found.values()), 10)
        return run

    def test_watchpoints_alone(self):
        self.assertIn(NO_PROTECTION, gaps(self.check_racy("watchpoints")))

    def test_pages_alone(self):
        self.assertIn(NO_WATCHPOINTS, gaps(self.check_racy("pages")))

    def test_hashes_alone(self):
        self.check_racy("hashes")


class Hosts(GuardTest):
    def test_handlers_and_descriptors_are_the_programs_own(self):
        for scenario in "own_handlers", "child_resets_handlers", "closed_descriptors":
            with self.subTest(scenario):
                self.assertEqual(verdicts(self.check_unchanged("hosts", "fixed", scenario)), [])
                run = self.guarded("hosts", "racy", scenario)
                self.assertEqual(verdicts(run), ["host-memory-race error"])

    def test_the_programs_own_signals_still_end_it(self):
        self.check_unchanged("hosts", "fixed", "fatal_fault", status=-signal.SIGSEGV)
        self.check_unchanged("hosts", "fixed", "fatal_trap", status=-signal.SIGTRAP)

    def test_pages_stay_open_where_that_is_not_safe(self):
        for scenario in "blocked_signals", "hidden_handler", "behind_a_waiting_command":
            with self.subTest(scenario):
                run = self.guarded("hosts", "racy", scenario, CLRACE_GUARDS="pages")
                self.assertIn(NO_PROTECTION, gaps(run))

    def test_ranges_that_are_watched_throughout_are_not_listed(self):
        run = self.with_watchpoints("hosts", "fixed", "covered_ranges",
                                    CLRACE_GUARDS="pages,watchpoints,hashes")
        self.assertNotIn("host's own", gaps(run))

    def test_a_kernel_may_poll_the_host(self):
        run = self.guarded("hosts", "fixed", "behind_a_polling_kernel", CLRACE_GUARDS="pages")
        self.assertIn(NO_PROTECTION, gaps(run))

    def test_a_callback_may_wait_for_the_lender(self):
        run = self.check_unchanged("hosts", "fixed", "behind_a_waiting_callback")
        self.assertEqual(run.notes("access"), [])

    def test_guards_end_with_the_thread_whose_stack_they_are_on(self):
        self.assertEqual(self.guarded("hosts", "fixed", "inherited_stack").notes("access"), [])

    def test_constant_memory_stays_so(self):
        self.assertEqual(self.check_unchanged("hosts", "fixed", "constant_source").stdout, "-1 1\n")

    def test_a_returned_frame(self):
        self.assertEqual(verdicts(self.guarded("hosts", "fixed", "returned_frame")), [])
        [finding] = self.guarded("hosts", "racy", "returned_frame").findings()
        self.assertIn("a function returned", finding["message"])

    def test_each_level_says_what_it_left_out(self):
        fast = self.guarded("hosts", "racy", "closed_descriptors", CLRACE_LEVEL="fast")
        self.assertEqual(verdicts(fast), [])
        self.assertIn("the level fast does not watch", gaps(fast))
        self.assertIn("only in a sample", gaps(self.guarded("hosts", "fixed", "repeats")))

    def test_address_sanitizer(self):
        options = {"ASAN_OPTIONS": "verify_asan_link_order=0", "LSAN_OPTIONS": "exitcode=0"}
        run = self.check_unchanged("hosts_asan", "fixed", "left_with_the_device", **options)
        self.assertEqual(verdicts(run), [])
        self.assertNotIn("fatal error", run.stderr)
        run = self.guarded("hosts_asan", "racy", "left_with_the_device", **options)
        self.assertEqual(verdicts(run), ["host-memory-race error"])
        run = self.guarded("hosts_asan", "fixed", "fatal_fault", **options)
        self.assertIn("AddressSanitizer: SEGV on unknown address 0x000000000000", run.stderr)

    @unittest.skipUnless(shutil.which("gdb"), "needs gdb")
    def test_a_debugger_does_not_stop_a_correct_program(self):
        for program, scenario in ("hosts", "left_with_the_device"), ("wrapped", "late_load"):
            run = self.guarded(shutil.which("gdb"), "-nx", "-readnever", "-batch", "-ex",
                               f"set environment LD_PRELOAD {LAYER}", "-ex", "run", "--args",
                               PROGRAMS / program, "fixed", scenario, preload=None)
            self.assertIn("exited normally", run.stdout)
            self.assertIn(NO_WATCHPOINTS, gaps(run))


class Wrapped(GuardTest):
    def test_a_correct_program_may_use_the_array_in_any_way(self):
        for scenario in ("system_calls", "handlers", "blocked_signal", "other_threads", "callback",
                         "other_process", "wrapped_again"):
            with self.subTest(scenario):
                self.assertEqual(verdicts(self.check_unchanged("wrapped", "fixed", scenario)), [])

    def test_a_load_is_caught_after_harmless_system_calls(self):
        self.assertEqual(verdicts(self.check_unchanged("wrapped", "fixed", "late_load")), [])
        run = self.guarded("wrapped", "racy", "late_load", CLRACE_GUARDS="pages")
        if NO_PROTECTION in gaps(run) and not has_dispatch():
            self.skipTest("this machine cannot dispatch system calls, and the report says so")
        self.assertEqual(verdicts(run), ["mapped-access error"])

    def test_a_rank_protects_no_array(self):
        run = self.guarded("wrapped", "racy", "late_load", PMIX_RANK="0", CLRACE_GUARDS="pages")
        self.assertEqual(verdicts(run), [])
        self.assertIn(NO_PROTECTION, gaps(run))

    def test_a_store_of_the_same_value_is_no_load(self):
        for means in "watchpoints", "steps":
            for mode, expected in ("fixed", []), ("racy", ["mapped-access error"]):
                run = self.with_watchpoints("wrapped", mode, "same_values", CLRACE_GUARDS=means)
                self.assertEqual(verdicts(run), expected)


class Escorts(GuardTest):
    def test_the_middle_of_a_small_array(self):
        for means in None, "steps":
            run = self.with_watchpoints("escorted", "racy", "middles", CLRACE_GUARDS=means)
            lines = [str(frame["line"]) for finding in run.findings()
                     for frame in finding["sites"][1]["stack"]
                     if frame.get("function") == "middles"]
            self.assertEqual(sorted(lines), sorted(run.stdout.split()))
            self.assertEqual(set(verdicts(run)), {"host-memory-race error", "mapped-access error"})

    def test_a_program_that_soon_waits_is_checked_in_full(self):
        run = self.with_watchpoints("escorted", "fixed", "middles")
        self.assertEqual(verdicts(run), [])
        self.assertEqual(gaps(run), "")

    def test_one_that_works_on_is_listed(self):
        for scenario in "long_work", "beside_a_thread", "in_a_comparison":
            run = self.with_watchpoints("escorted", "fixed", scenario)
            self.assertIn(NOT_EVERY_BYTE, gaps(run))

    def test_steps_go_on_behind_a_lazy_call(self):
        run = self.with_watchpoints("escorted", "racy", "in_a_library")
        self.assertEqual(verdicts(run), ["host-memory-race error"])

    def test_signals_children_and_coroutines(self):
        self.assertEqual(verdicts(self.check_unchanged("escorted", "fixed", "upsets")), [])


class Bystanders(GuardTest):
    def test_ordinary_doings_are_undisturbed(self):
        for scenario in ("timeouts", "masks_of_handlers", "small_signal_stack", "fibres",
                         "wide_loads", "blocked_traps"):
            with self.subTest(scenario):
                run = self.check_unchanged("bystanders", "fixed", scenario)
                self.assertEqual(verdicts(run), [])

    def test_a_race_does_not_overrun_a_small_signal_stack(self):
        run = self.check_unchanged("bystanders", "racy", "small_signal_stack")
        self.assertTrue(verdicts(run) or NO_PROTECTION in gaps(run))

    def test_a_filter_that_kills_is_not_provoked(self):
        run = self.check_unchanged("bystanders", "fixed", "own_sandbox")
        self.assertIn(NO_WATCHPOINTS, gaps(run))
        self.check_unchanged("bystanders", "fixed", "inherited_sandbox")

    def test_a_filter_that_only_refuses_leaves_the_watchpoints(self):
        self.with_watchpoints("escorted", "fixed", "long_work")
        run = self.guarded("sandbox", PROGRAMS / "escorted", "fixed", "long_work")
        self.assertNotIn(NO_WATCHPOINTS, gaps(run))


class Python(GuardTest):
    def test_correct(self):
        run = self.check_unchanged("/usr/bin/python3", ARRAYS, "fixed", PYOPENCL_CTX="0")
        self.assertEqual(verdicts(run), [])

    def test_racy(self):
        run = self.guarded("/usr/bin/python3", ARRAYS, "racy", PYOPENCL_CTX="0")
        self.assertEqual(run.stderr, "")
        lines = ARRAYS.read_text().splitlines()
        places = [next(frame for frame in finding["sites"][1]["stack"]
                       if frame["file"] == str(ARRAYS)) for finding in run.findings()]
        marks = [lines[place["line"] - 1].partition("  # ")[2] for place in places]
        self.assertEqual(sorted(marks), ["load", "save", "store", "unmapped"])

    def test_its_fault_handler_still_reports(self):
        run = self.guarded("/usr/bin/python3", ARRAYS, "crash", status=-signal.SIGSEGV,
                           PYOPENCL_CTX="0")
        self.assertIn("Fatal Python error: Segmentation fault", run.stderr)


@unittest.skipUnless(shutil.which("javac"), "needs a Java development kit")
class Java(GuardTest):
    def test_its_own_faults_go_on_beside_a_guard(self):
        command = (shutil.which("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                   ARRAYS.with_name("Faults.java"), PROGRAMS / "java_steps.so")
        for mode, expected in ("fixed", []), ("racy", ["host-memory-race error"]):
            run = self.guarded(*command, mode)
            self.assertEqual(run.stdout, "200 null pointers, 1 overflow\n")
            self.assertEqual(verdicts(run), expected)


if __name__ == "__main__":
    unittest.main()
