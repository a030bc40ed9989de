"""The layer's own threading is sound, and it lives beside a program's sanitizer and forks."""

import unittest

from observed import LAYER, PROGRAMS, STAND_IN, ObservedTest


class Sanitizers(ObservedTest):
    """PoCL's threads are not instrumented, so ThreadSanitizer gets the driver that has none."""

    def check_silent(self, program, **options):
        run = self.run_program(program, "fixed", "mixed", **options)
        self.assertEqual(run.stderr, "")
        self.assertEqual(run.findings(), [])
        self.assertTrue(run.notes("sync"))

    def test_the_layer_under_tsan(self):
        self.check_silent("stress_tsan", preload=PROGRAMS / "libclrace_tsan.so", **STAND_IN)

    def test_captures_under_and_beside_tsan(self):
        for layer in PROGRAMS / "libclrace_tsan.so", LAYER:
            self.check_silent("stress_tsan", preload=layer, CLRACE_LEVEL="standard", **STAND_IN)

    def test_beside_tsan(self):
        self.check_silent("stress_tsan", **STAND_IN)

    def test_beside_asan(self):
        self.check_silent("stress_asan", ASAN_OPTIONS="verify_asan_link_order=0:detect_leaks=0")

    def test_fork_among_busy_threads(self):
        self.assertEqual(self.run_program("stress", "fixed", "forks").stderr, "")


if __name__ == "__main__":
    unittest.main()
