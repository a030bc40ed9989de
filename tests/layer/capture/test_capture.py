"""Launches are captured with the data that they then run on, and the program does not notice."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from observed import BUILD, CLRACE, PROGRAMS, ObservedTest

MIB = 1 << 20
UNSUPPORTED = 77
HAS_LLVM = (BUILD / "libexec/clrace/clrace-lower").exists()
NOT_CHOSEN = "its data was not captured at this level"
NEVER_RAN = "it had not begun when the program ended, so it has no data"
NO_FILE = "the trace's data file is missing"


def captures(trace, status=0):
    """For each launch, the set of its objects or the reason that it has none."""
    done = subprocess.run([PROGRAMS / "print_captures", trace], capture_output=True, text=True)
    assert done.returncode == status, done.returncode
    return [set(line.split()) if line[:1] == " " else line for line in done.stdout.splitlines()]


def data_of(trace):
    return Path(f"{trace}.data")


class CaptureTest(ObservedTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.trace = self.folder / "run.clrace"

    def launch(self, scenario, *options, command="record", status=0, **keywords):
        done = subprocess.run([CLRACE, command, "--trace", self.trace, *options, "--",
                               PROGRAMS / "captured", scenario], capture_output=True, text=True,
                              timeout=120, **keywords)
        if done.returncode == UNSUPPORTED:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)

    def check(self, scenario, *expected, status=0):
        self.launch(scenario, "--level", "full", status=status)
        self.assertEqual(captures(self.trace), list(expected))


class Contents(CaptureTest):
    def test_buffers_of_every_kind(self):
        self.check("buffers", {"4096:1"}, {"4096:2", "4096:3"}, {"4096:5", "8192:4"},
                   {"4096:9", "4096:5"}, {"4096:14", f"{MIB}:6"})

    def test_the_copy_waits_for_what_the_launch_waits_for(self):
        self.check("gated_in_order", {"4096:1", "4096:7"}, {"4096:8", "4096:7"})

    def test_the_launch_waits_for_the_copy(self):
        self.check("out_of_order", *({f"4096:{1 + sum(range(i))}", f"{MIB}:{i}"}
                                     for i in range(1, 11)))

    def test_launches_may_be_cancelled(self):
        self.check("gates_fail", NEVER_RAN, NEVER_RAN, {"4096:1"})

    def test_a_gate_on_an_out_of_order_queue(self):
        self.check("gated_out_of_order", {"4096:1", "4096:7"}, {"4096:8", "4096:7"})

    def test_a_launch_that_waits_for_ever_holds_up_no_other(self):
        self.check("gate_never_opens", NEVER_RAN, {"4096:1"})

    def test_many_launches_may_wait_for_their_own_thread(self):
        self.check("gate_opens_late", *({f"4096:{i}", f"{MIB}:1"} for i in range(40)))

    def test_images_and_samplers(self):
        self.check("images", {"4096:0", "60:1,10b0,10dc", "96:2,10b0,10dc", "128:3,10b0,10dc",
                              "sampler:0,1132,1140"})

    def test_svm_by_inner_pointers_and_execution_info(self):
        self.check("svm", {"4096:1", "8192:1", "64:1"}, {"4096:2", "8192:1", "64:1"})

    def test_usm_with_indirect_access(self):
        self.check("usm", {"4096:1", f"{MIB}:1"})

    def test_a_command_frees_a_block_that_a_copy_has_yet_to_read(self):
        self.launch("svm_freed_by_a_command", "--level", "full")
        self.assertEqual([len(objects) for objects in captures(self.trace)], [2])

    def test_a_refused_launch_leaves_nothing_behind_its_gate(self):
        self.launch("refused_behind_a_gate", "--level", "full")

    def test_each_run_of_a_command_buffer(self):
        self.check("command_buffer", {"4096:1", "8192:2"}, {"4096:3", "8192:2"})

    def test_a_command_buffer_on_two_queues(self):
        self.check("command_buffer_on_two_queues", {"4096:1", f"{MIB}:2"}, {"4096:3", f"{MIB}:2"})

    def test_the_launch_that_crashes_the_program(self):
        self.check("crash", {"4096:1", f"{MIB}:9"}, status=128 + signal.SIGSEGV)


class Budget(CaptureTest):
    def test_full_stores_equal_contents_once(self):
        self.check("repeats", *({f"4096:{i}", f"{MIB}:1"} for i in range(200)))
        self.assertLess(data_of(self.trace).stat().st_blocks * 512, 4 * MIB)

    def test_standard_thins_out(self):
        self.launch("repeats", "--level", "standard")
        taken = [number for number, capture in enumerate(captures(self.trace), 1)
                 if capture != NOT_CHOSEN]
        self.assertEqual(taken, [1, 2, 4, 8, 16, 32, 64, 128])

    def test_standard_passes_over_what_is_too_large(self):
        self.launch("too_large", "--level", "standard")
        self.assertEqual(captures(self.trace),
                         ["its data passes the budget of this level", {"4096:0", "4096:1"}])

    def test_a_limit_on_files_is_no_harm(self):
        self.launch("too_large", "--level", "full", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (50 * MIB, 50 * MIB)))
        self.assertEqual(captures(self.trace),
                         ["its data could not be stored", {"4096:0", "4096:1"}])


class DataFile(CaptureTest):
    def test_it_is_kept_only_if_the_user_names_a_level(self):
        private = self.folder / "private"
        private.mkdir()
        self.launch("gated_in_order", "--level", "standard", command="run")
        self.assertEqual(data_of(self.trace).stat().st_mode & 0o777, 0o600)
        self.launch("gated_in_order", command="run", env={**os.environ, "TMPDIR": str(private)})
        self.assertEqual(captures(self.trace), [NO_FILE] * 2)
        self.assertEqual(set(self.folder.rglob("*")), {private, self.trace})

    @unittest.skipUnless(HAS_LLVM, "needs LLVM")
    def test_run_recycles_it_and_misses_no_launch(self):
        done = subprocess.run([CLRACE, "run", "--level", "full", "--", PROGRAMS / "captured",
                               "stream"], capture_output=True, text=True, timeout=120)
        self.assertIn("index 99 of 99", done.stderr)
        self.assertIn("1 error, 0 warnings", done.stderr)
        self.assertIn("all 100 launches analysed", done.stderr)
        self.assertLess(int(done.stdout), 64 * MIB)

    def test_fast_has_none(self):
        self.launch("gated_in_order")
        self.assertEqual(captures(self.trace), [NOT_CHOSEN] * 2)
        self.assertFalse(data_of(self.trace).exists())

    def test_the_variable_names_a_level_too(self):
        run = self.run_program("captured", "gated_in_order", CLRACE_LEVEL=" Full")
        self.assertEqual(captures(run.trace)[0], {"4096:1", "4096:7"})

    def test_another_file_of_its_name_is_left_alone(self):
        data_of(self.trace).write_text("measurements")
        self.check("gated_in_order", *["its data could not be stored"] * 2)
        self.assertEqual(data_of(self.trace).read_text(), "measurements")

    def test_it_moves_with_its_trace_and_fits_no_other(self):
        self.launch("gated_in_order", "--level", "full")
        moved = self.folder / "moved"
        self.trace.rename(moved)
        data_of(self.trace).rename(data_of(moved))
        self.assertEqual(captures(moved)[0], {"4096:1", "4096:7"})
        self.launch("gated_in_order", "--level", "full")
        shutil.copy(data_of(moved), data_of(self.trace))
        self.assertIn("belongs to another trace", captures(self.trace, status=2)[0])

    @unittest.skipUnless(HAS_LLVM, "needs LLVM")
    def test_damaged_data_gives_neither_a_finding_nor_a_pass(self):
        self.launch("crash", "--level", "standard", status=128 + signal.SIGSEGV)
        analyze = [CLRACE, "analyze", self.trace]
        self.assertIn("error: out-of-bounds", subprocess.run(analyze, capture_output=True,
                                                             text=True).stdout)
        os.truncate(data_of(self.trace), data_of(self.trace).stat().st_size // 2)
        done = subprocess.run(analyze, capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("the data file is damaged", " ".join(done.stdout.split()))


if __name__ == "__main__":
    unittest.main()
