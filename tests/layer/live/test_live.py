"""What the live check prints, and when."""

import re
import signal
import subprocess
import unittest

from observed import LAYER, PROGRAMS, STAND_IN, ObservedTest

USE = re.compile(r"^  thread (\d+) at (\d+\.\d{9}) s: (cl\w+).* from (?:\w+ in )?(\w+)\+(0x\w+)$",
                 re.MULTILINE)
OVERLAP = "error kernel-arg-race at_the_same_time"


class Live(ObservedTest):
    def test_clobbers(self):
        self.check_scenarios("clobbers")

    def test_a_value_that_was_set_for_another_threads_launch_is_no_error(self):
        run = self.run_program("turns", "fixed")
        self.assertEqual(run.stderr, "")
        self.assertEqual(run.reported(), {"warning kernel-arg-clobber turns"})
        run = self.run_program("turns", "racy")
        self.assertEqual(run.live(), {"error kernel-arg-clobber turns"})
        self.assertIn("error kernel-arg-clobber turns", run.reported())

    def test_overlap_is_an_error_and_is_printed_once(self):
        run = self.run_program("overlap", "racy", CLRACE_TRACE=None)
        self.assertIn(OVERLAP, run.live())
        self.assertEqual(run.stderr.count("clrace: error:"), 1)
        self.assertLessEqual(run.stderr.count("clrace: warning:"), 1)

    def test_launches_may_overlap(self):
        run = self.run_program("overlap", "fixed")
        self.assertEqual(run.stderr, "")
        self.assertEqual(run.reported(), set())

    def test_report_names_threads_times_and_sites(self):
        run = self.run_program("clobbers", "racy", CLRACE_TRACE=None)
        first = run.stderr.split("clrace: ")[1]
        self.assertIn("kernel 'k_equal_value', argument 0", first)
        threads, times, calls, modules, offsets = zip(*USE.findall(first))
        self.assertEqual(calls, ("clSetKernelArg", "clSetKernelArg", "clEnqueueNDRangeKernel"))
        self.assertEqual(threads[0], threads[2])
        self.assertNotEqual(threads[0], threads[1])
        self.assertEqual(list(times), sorted(times, key=float))
        self.assertEqual(set(modules), {"clobbers"})
        lines = subprocess.check_output(["addr2line", "-f", "-e", PROGRAMS / "clobbers", *offsets])
        self.assertEqual(lines.decode().splitlines()[::2],
                         ["equal_value_victim", "equal_value_other", "equal_value_victim"])

    def test_kernel_names_are_inert(self):
        run = self.run_program("odd_name", "racy", **STAND_IN)
        self.assertIn("kernel '?[2J?%s??', argument 0", run.stderr)
        self.assertEqual(len(run.stderr.splitlines()), 4)

    def test_abort_stops_on_errors_only(self):
        run = self.run_program("clobbers", "racy", status=-signal.SIGABRT, CLRACE_LIVE="abort")
        self.assertEqual(run.live(), {"error kernel-arg-clobber equal_value"})
        run = self.run_program("glib", "racy", CLRACE_LIVE="abort")
        self.assertEqual(run.live(), run.expected())

    def test_off_prints_nothing_and_records_all(self):
        run = self.run_program("clobbers", "racy", CLRACE_LIVE="off")
        self.assertEqual(run.stderr, "")
        self.assertEqual(run.reported(), run.expected())

    def test_without_hooks_only_overlaps_and_clobbers(self):
        layer_only = {"preload": None, "OPENCL_LAYERS": LAYER, "CLRACE_TRACE": None}
        self.assertEqual(self.run_program("locks", "racy", **layer_only).stderr, "")
        self.assertEqual(self.run_program("clobbers", "fixed", **layer_only).stderr, "")
        run = self.run_program("clobbers", "racy", **layer_only)
        self.assertEqual(run.expected() - run.live(),
                         {"error kernel-arg-clobber created_and_joined"})
        run = self.run_program("overlap", "racy", status=-signal.SIGABRT, CLRACE_LIVE="abort",
                               **layer_only)
        self.assertEqual(run.live(), {OVERLAP})


if __name__ == "__main__":
    unittest.main()
