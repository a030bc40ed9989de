"""The program behaves as without the layer, and no completed call is lost."""
import signal
import subprocess
import time
import unittest

from harness import (CALLS, FAULTS, LAYER, PROGRAMS, LayerTest, calls, clrace, dump, finishes,
                     header, summary)

CAPPED, NO_ROOM = 1, 2


class Endings(LayerTest):
    def test_an_exit_is_noted(self):
        self.run_traced(FAULTS, "exit-handler")
        self.assertEqual(finishes(self.trace), CALLS)
        self.assertTrue(header(self.trace).exited)

    def test_sudden_ends(self):
        for fault, status in [("killed", -signal.SIGKILL), ("aborted", -signal.SIGABRT),
                              ("quit", 7), ("killed-in-callback", -signal.SIGKILL),
                              ("crash-in-call", -signal.SIGSEGV)]:
            with self.subTest(fault):
                self.run_traced(FAULTS, fault, status=status)
                self.assertEqual(finishes(self.trace), CALLS)
                self.assertFalse(header(self.trace).exited)
        self.assertEqual(calls(self.trace)[-1][2:], ("clFinish", "queue=0x10", "did not return"))

    def test_a_call_is_on_file_while_it_blocks(self):
        with subprocess.Popen([FAULTS, "stuck"], cwd=self.folder,
                              env=self.variables(OCL_ICD_VENDORS=None)) as program:
            while program.poll() is None and "Rect" not in clrace("dump", self.trace).stdout:
                time.sleep(0.05)
            program.kill()
        last = calls(self.trace)[-1]
        self.assertEqual(last.result, "did not return")
        self.assertRegex(last.arguments, r"reads=buffer:\w+\[1,2,0\+3x4x1 pitch 8,32\].*waits=\[")

    def test_calls_before_our_constructor_and_after_our_destructor(self):
        self.run_traced("true", LD_PRELOAD=f"{LAYER} {PROGRAMS}/liblayer_early_and_late.so")
        self.assertEqual(finishes(self.trace), 110)

    def test_an_exception_through_a_call(self):
        self.run_traced(PROGRAMS / "layer_exceptions")
        recorded = calls(self.trace)
        self.assertEqual([call.result for call in recorded[-4:]], ["-59", "0", "0", "0"])
        self.assertEqual({call.actor for call in recorded}, {"1"})


class Processes(LayerTest):
    def other_trace(self):
        [other] = set(self.files()) - {"t.clrace"}
        other = self.folder / other
        self.assertEqual(other.name, f"t.clrace.{header(other).pid}")
        self.assertEqual(header(other).run_id, header(self.trace).run_id)
        return other

    def test_fork(self):
        self.run_traced(FAULTS, "forks")
        self.assertEqual(finishes(self.trace), CALLS + 1)
        self.assertEqual(finishes(self.other_trace()), 2 * CALLS)
        self.assertEqual(calls(self.other_trace())[0].thread, str(header(self.other_trace()).pid))
        self.assertFalse(header(self.trace).exited)

    def test_fork_and_exec(self):
        self.run_traced(FAULTS, "fork-and-exec")
        self.assertEqual((finishes(self.trace), finishes(self.other_trace())), (1, CALLS))

    def test_a_fork_while_another_thread_calls(self):
        self.run_traced(FAULTS, "forks-among-calls", CLRACE_TRACE=None, LD_PRELOAD=None,
                        OPENCL_LAYERS=LAYER)

    def test_a_clock_that_stands_still(self):
        self.run_traced(FAULTS, "plain", LD_PRELOAD=f"{LAYER} {PROGRAMS}/liblayer_frozen_clock.so")
        self.assertEqual(finishes(self.trace), CALLS)

    def test_a_handle_that_the_driver_never_follows(self):
        self.run_traced(FAULTS, "wild-image")
        self.assertEqual(calls(self.trace)[-1].result, "-36")

    def test_exec(self):
        self.run_traced(FAULTS, "exec")
        self.assertEqual(finishes(self.other_trace()), CALLS)

    def test_every_descriptor_closed_and_reused(self):
        self.run_traced(FAULTS, "close-everything")
        self.assertEqual(finishes(self.trace), 2 * CALLS)

    def test_a_change_of_directory(self):
        self.run_traced(FAULTS, "change-directory")
        self.assertEqual(finishes(self.trace), CALLS)
        self.assertEqual(self.other_trace().parent, self.folder)

    def test_errno_is_kept(self):
        self.run_traced(FAULTS, "keep-errno")
        self.run_traced(FAULTS, "keep-errno", CLRACE_MAX_SIZE="32K", says="stopped")

    def test_a_launch_loop_takes_at_most_32_bytes_a_call(self):
        self.run_traced(FAULTS, "launches")
        self.assertGreater(len(calls(self.trace)), 4 * CALLS)
        self.assertLessEqual(self.trace.stat().st_size, 32 * 4 * CALLS)

    def test_memory_stays_flat(self):
        self.run_traced(FAULTS, "long-run")
        self.assertGreater(self.trace.stat().st_size, 25e6)


class LackOfRoom(LayerTest):
    def assert_partial(self, trace, stop, least=1000):
        self.assertEqual(header(trace).stop, stop)
        self.assertIn(finishes(trace), range(least, 8 * CALLS))
        self.assertTrue(summary(trace)["truncated"])

    def test_the_cap(self):
        self.run_traced(FAULTS, "many", CLRACE_MAX_SIZE="96K", says="CLRACE_MAX_SIZE")
        self.assertLessEqual(self.trace.stat().st_size, 96 << 10)
        self.assert_partial(self.trace, CAPPED)

    def test_the_cap_among_threads(self):
        """All threads end at the first lost call, which may be one that waited for a chunk."""
        self.run_traced(FAULTS, "concurrent", CLRACE_MAX_SIZE="200K", says="CLRACE_MAX_SIZE")
        self.assertLessEqual(self.trace.stat().st_size, 200 << 10)
        self.assert_partial(self.trace, CAPPED, least=0)

    def test_a_limit_on_file_size_raises_no_signal(self):
        self.run_traced("prlimit", "--fsize=100000", FAULTS, "many", says="File too large")
        self.assert_partial(self.trace, NO_ROOM)
        self.run_traced("prlimit", "--fsize=100", FAULTS, "plain", says="File too large")

    def test_a_full_disk(self):
        (self.folder / "disk").mkdir()
        mount = ["unshare", "-rm", "sh", "-ec", 'mount -t tmpfs -o size=128k none disk; eval "$0"']
        if subprocess.run([*mount, "true"], cwd=self.folder, capture_output=True).returncode:
            self.skipTest("no file system can be mounted here")
        self.run_traced(*mount, f"'{FAULTS}' many; cp disk/t.clrace .",
                        CLRACE_TRACE="disk/t.clrace", says="No space left")
        self.assert_partial(self.trace, NO_ROOM)
        self.run_traced(*mount, f"fallocate -l 128k disk/full; '{FAULTS}' plain",
                        CLRACE_TRACE="disk/t.clrace", says="cannot write.*No space left")

    def test_another_file_in_the_place_of_the_trace_is_left_alone(self):
        self.run_traced(FAULTS, "replace-trace", says="another file")
        self.assertEqual(header(self.folder / "moved").stop, NO_ROOM)


class Threads(LayerTest):
    def test_a_thousand_short_lived_threads(self):
        self.run_traced(FAULTS, "short-lived")
        lines = dump(self.trace)
        self.assertEqual(len({line.actor for line in lines if line.name == "clFinish"}), 1000)
        self.assertEqual(sum(line.name == "[thread-end]" for line in lines), 1000)
        self.assertLess(self.trace.stat().st_size, 1100 * header(self.trace).first_chunk)

    def test_threads_that_no_hook_saw_created_leave_nothing_behind(self):
        self.run_traced(FAULTS, "unseen-threads")

    def test_creators_that_share_one_variable_for_ids(self):
        self.run_traced(FAULTS, "shared-id", CLRACE_TRACE=None)

    def test_no_call_is_lost(self):
        for fault, expected in [("concurrent", 8 * CALLS), ("small-stack", CALLS),
                                ("cancelled", CALLS), ("thread-exit", 1)]:
            with self.subTest(fault):
                self.run_traced(FAULTS, fault)
                self.assertEqual(finishes(self.trace), expected)

    def test_a_thread_ends_after_its_destructors(self):
        self.run_traced(FAULTS, "key-destructor")
        names = [line.name for line in dump(self.trace) if line.name != "[sync]"]
        self.assertEqual(names[-3:], ["clFinish", "clFinish", "[thread-end]"])

    def test_each_depth_of_callbacks_is_an_actor(self):
        self.run_traced(FAULTS, "nested-callbacks")
        actors = [line.actor for line in dump(self.trace) if line.name == "[callback]"]
        self.assertEqual(len(set(actors)), 100)


if __name__ == "__main__":
    unittest.main()
