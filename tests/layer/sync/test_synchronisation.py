"""Each kind of host synchronisation orders what it should, and no more."""

import os
import unittest

from observed import LAYER, PROGRAMS, ObservedTest


class Synchronisation(ObservedTest):
    def test_locks(self):
        self.check_scenarios("locks")

    def test_threads(self):
        self.check_scenarios("threads")

    def test_order_through_opencl(self):
        self.check_scenarios("opencl_order")

    def test_libgomp(self):
        self.check_scenarios("openmp")

    def test_glib(self):
        self.check_scenarios("glib")

    def test_cxx(self):
        self.check_scenarios("cxx")

    def test_runtimes_in_local_scopes(self):
        """libomp also has libgomp's functions, and each plugin must keep its own."""
        for order in (("libomp", "gomp", "glib", "cxx"), ("gomp", "libomp")):
            with self.subTest(order):
                self.check_scenarios("plugin_host",
                                     *(PROGRAMS / f"{name}_plugin.so" for name in order))

    def test_beside_jemalloc(self):
        self.check_scenarios("locks", preload=f"{LAYER} {os.environ['JEMALLOC']}")

    def test_locks_do_not_grow_the_trace(self):
        run = self.run_program("stress", "fixed", "locks")
        calls = run.clrace("dump").count(" clSetKernelArg(")
        self.assertGreater(calls, 0)
        self.assertLessEqual(len(run.notes("sync")), calls + 1)


if __name__ == "__main__":
    unittest.main()
