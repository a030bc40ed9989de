"""Repeated sets and launches take a few bytes, and lose nothing."""

import re
import unittest

from observed import STAND_IN, ObservedTest

INTERVAL = re.compile(r", between then and (\S+)$")


def time_of(line):
    return line.split()[0]


def as_printed(line):
    """A line of the dump, in the words of habits.c."""
    fields = dict(re.findall(r"(\w+)=(\w+)", line))
    status = re.search(r"\) = (\S+)", line)[1]
    if "clEnqueueNDRangeKernel" in line:
        items = fields["global"] if status == "0" else 0
        return f"launch {fields['kernel']} {status} {items} {int(fields.get('event', '0'), 0)}"
    words = ["set", fields["kernel"], fields["index"], fields["size"], status]
    if status == "0" and fields["size"] != "64":
        words.append(str(int(fields["value"], 0)))
    return " ".join(words)


class Habits(ObservedTest):
    def run_habits(self, mode, **options):
        run = self.run_program("habits", "fixed", mode, **options, **STAND_IN)
        self.assertEqual(run.stderr, "")
        return run, run.clrace("dump").splitlines()

    def test_another_thread_ends_a_tenure(self):
        self.check_scenarios("tenure", **STAND_IN)

    def test_the_live_check_needs_no_trace(self):
        run = self.run_program("tenure", "racy", CLRACE_TRACE=None, **STAND_IN)
        self.assertEqual(run.live(), run.expected())

    def test_a_loop_takes_under_six_bytes_a_call(self):
        run, lines = self.run_habits("loop")
        self.assertGreater(len(lines), 150_000)
        self.assertLess(run.trace.stat().st_size, 6 * len(lines))

    def test_every_call_is_on_file(self):
        for level in "fast", "standard":
            run, lines = self.run_habits("random", CLRACE_LEVEL=level)
            calls = [line for line in lines if re.search("clSetKernelArg|clEnqueueNDRange", line)]
            self.assertEqual(list(map(as_printed, calls)), run.stdout.splitlines())
            self.assertGreater(sum(map(bool, map(INTERVAL.search, calls))), len(calls) / 4)

    def test_an_interval_ends_at_the_next_true_time(self):
        _, lines = self.run_habits("random")
        next_time = None
        for line in reversed(lines):
            interval = INTERVAL.search(line)
            if not interval:
                next_time = time_of(line)
            elif ") = 0 " not in line:
                next_time = interval[1]
            else:
                self.assertEqual(interval[1], next_time, line)

    def test_a_set_is_not_dated_back_past_the_creation_of_its_buffer(self):
        _, lines = self.run_habits("foreign")
        calls = [line for line in lines if re.search("clSetKernelArg|clCreateBuffer", line)]
        self.assertRegex(calls[-3], "clSetKernelArg.*between then")
        self.assertIn("clCreateBuffer", calls[-2])
        self.assertRegex(calls[-1], "clSetKernelArg.* ns$")

    def test_a_fork_within_a_call(self):
        for mode in "fork-in-set", "fork-in-launch":
            _, lines = self.run_habits(mode)
            for name in "clSetKernelArg", "clEnqueueNDRangeKernel":
                self.assertEqual(sum(name in line for line in lines), 103)

    def test_a_crash_loses_no_launch(self):
        _, lines = self.run_habits("crash-in-launch", status=9)
        self.assertRegex(lines[-2], r"value=0x64\) = 0")
        self.assertRegex(lines[-1], r"clEnqueueNDRangeKernel.* did not return$")

    def test_a_value_that_may_be_a_handle_is_on_file_before_a_crash(self):
        _, lines = self.run_habits("crash-in-set", status=9)
        self.assertRegex(lines[-1], r"value=0x64\) did not return, then or later$")


if __name__ == "__main__":
    unittest.main()
