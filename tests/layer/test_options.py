"""The CLRACE_* variables, and where the trace goes."""
import os
import socket
import sys
import unittest

from harness import CALLS, FAULTS, LAYER, PROGRAMS, LayerTest, finishes, header

PLAIN = [FAULTS, "plain"]
# As a thread would that is inside getenv while the loader opens the layer.
READS_OLD_ENVIRONMENT = """
import ctypes, os
os.putenv("MOVES_THE_LIST_TO_THE_HEAP", "1")
libc = ctypes.CDLL(None)
old = ctypes.cast(ctypes.c_void_p.in_dll(libc, "environ").value, ctypes.POINTER(ctypes.c_void_p))
before = old[:len(os.environ) + 2]
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
libc.getenv.restype = ctypes.c_char_p
assert libc.getenv(b"CLRACE_RUN_ID") and libc.getenv(b"CLRACE_TRACE").startswith(b"/")
assert before[-1] is None and old[:len(before)] == before
"""


class Variables(LayerTest):
    def test_a_bad_value_gets_one_line_and_the_default(self):
        for name, values in {"CLRACE_LIVE": ["loud", "off\033[2J"], "CLRACE_DISABLE": ["2"],
                             "CLRACE_STACK_DEPTH": ["0", "-1", "129", "8 frames", "9" * 100],
                             "CLRACE_MAX_SIZE": ["big", "-1G", "1K", "2X", "nan", "1e99", "1GG"],
                             "CLRACE_RUN_ID": ["xyz", "1" * 17]}.items():
            for value in values:
                with self.subTest(name=name, value=value):
                    self.run_traced(*PLAIN, says=f"{name}=[ -~]* is ignored: expected",
                                    **{name: value})
                    self.assertEqual(header(self.trace).stop, 0)
                    self.trace.unlink()

    def test_values_as_people_write_them(self):
        for size in ["2G", "2g", " 1.5 GiB\r", "500MB", "1000000"]:
            self.run_traced(*PLAIN, CLRACE_MAX_SIZE=size, CLRACE_LIVE="Off ", CLRACE_DISABLE="")
            self.assertEqual(header(self.trace).stop, 0)

    def test_a_program_without_opencl_says_and_writes_nothing(self):
        self.run_traced("true", CLRACE_LIVE="loud")
        self.assertEqual(self.files(), [])

    def test_no_file_unless_asked_for(self):
        for variables in [{"CLRACE_DISABLE": 1}, {"CLRACE_TRACE": None}, {"CLRACE_TRACE": ""},
                          {"CLRACE_TRACE": None, "CLRACE_LIVE": "off"}]:
            self.run_traced(FAULTS, "nested-callbacks", **variables)
            self.assertEqual(self.files(), [])

    def test_the_run_id_is_stored(self):
        self.run_traced(*PLAIN, CLRACE_RUN_ID="fedcba9876543210")
        self.assertEqual(header(self.trace).run_id, 0xfedcba9876543210)

    def test_exporting_shows_a_leak_checker_no_leak(self):
        self.run_traced(PROGRAMS / "layer_own_variable",
                        LSAN_OPTIONS="use_stacks=0:use_registers=0")

    def test_exporting_leaves_the_old_environment_to_its_readers(self):
        self.run_traced(sys.executable, "-c", READS_OLD_ENVIRONMENT, LD_PRELOAD=None,
                        OPENCL_LAYERS=LAYER)


class Paths(LayerTest):
    def test_fields(self):
        self.run_traced(*PLAIN, CLRACE_TRACE="%h-%r-%%-%x-%p%", OMPI_COMM_WORLD_RANK=5)
        [name] = self.files()
        found = header(self.folder / name)
        self.assertEqual(name, f"{socket.gethostname()}-5-%-%x-{found.pid}%")
        self.assertEqual(found.rank, 5)
        self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o600)

    def test_a_folder_is_made_and_gets_a_file_per_process(self):
        self.run_traced(FAULTS, "fork-and-exec", CLRACE_TRACE="new/traces/")
        self.run_traced(*PLAIN, CLRACE_TRACE="new/traces")
        self.assertEqual(len(list(self.folder.glob("new/traces/*.clrace"))), 3)

    def test_another_runs_trace_is_unlinked_not_overwritten(self):
        self.run_traced(*PLAIN)
        os.link(self.trace, self.folder / "old")
        self.run_traced(FAULTS, "key-destructor")
        self.assertEqual(self.files(), ["old", "t.clrace"])
        self.assertEqual((finishes(self.folder / "old"), finishes(self.trace)), (CALLS, 2))

    def test_processes_that_start_together_each_get_a_file(self):
        self.run_traced(*PLAIN)
        for shell in ["sh", "bash"]:
            self.run_traced(shell, "-c", 'for i in 1 2 3 4 5 6; do "$0" plain & done; wait', FAULTS)
            traces = [self.folder / name for name in self.files()]
            self.assertEqual([finishes(trace) for trace in traces], [CALLS] * 6)
            for trace in traces[1:]:
                trace.unlink()

    def test_the_ranks_of_a_job_are_one_run(self):
        for rank in 0, 1:
            self.run_traced(*PLAIN, PMIX_NAMESPACE="job", PMIX_RANK=rank)
        self.assertEqual([header(self.folder / name).rank for name in self.files()], [0, 1])

    def test_an_mpi_launcher_leaves_the_name_to_rank_0(self):
        for name, traces in [("mpirun", 0), ("mpiexec.hydra", 0), ("mpirun_demo", 1)]:
            (self.folder / name).symlink_to(FAULTS)
            self.run_traced(self.folder / name, "plain", CLRACE_TRACE="rank%r")
            self.assertEqual(len(list(self.folder.glob("rank*"))), traces)

    def test_an_empty_file_is_used(self):
        self.trace.touch(0o644)
        self.run_traced(*PLAIN)
        self.assertEqual(finishes(self.trace), CALLS)
        self.assertEqual(self.trace.stat().st_mode & 0o777, 0o600)

    def test_a_file_that_is_no_trace_is_kept(self):
        self.trace.write_text("thesis")
        os.mkfifo(self.folder / "pipe")
        for path in ["t.clrace", "pipe"]:
            self.run_traced(*PLAIN, CLRACE_TRACE=path, says=f"{path}: it exists and is not a trace")
        self.assertEqual(self.trace.read_text(), "thesis")

    def test_a_path_that_cannot_be_written(self):
        self.run_traced(*PLAIN, CLRACE_TRACE="no/such/t", says="no/such/t: No such file")
        self.run_traced(*PLAIN, CLRACE_TRACE="long" * 2000, says="File name too long")
        self.assertEqual(self.files(), [])


if __name__ == "__main__":
    unittest.main()
