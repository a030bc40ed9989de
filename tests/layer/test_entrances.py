"""However a program reaches OpenCL, each of its calls is recorded exactly once."""
import os
import shutil
import subprocess
import sys
import unittest

from harness import LAYER, PROGRAMS, LayerTest, calls, clrace, header

WORKLOAD = ["clGetPlatformIDs", "clGetDeviceIDs", "clCreateContext", "clCreateCommandQueue",
            "clCreateUserEvent", "clSetEventCallback", "clSetUserEventStatus",
            "clRetainCommandQueue", "clGetExtensionFunctionAddressForPlatform",
            "clReleaseSemaphoreKHR", "clFinish"]
OPENER = PROGRAMS / "layer_opener"
LINKED = [PROGRAMS / "layer_linked_none"]
LOCAL = [OPENER, "local", PROGRAMS / "liblayer_workload.so"]
DLSYM = [OPENER, "local", PROGRAMS / "liblayer_workload_by_dlsym.so"]
DEEPBIND = [OPENER, "deepbind", PROGRAMS / "liblayer_workload.so"]
NVIDIA = os.environ["TEST_NVIDIA_LOADER"]


class Entrances(LayerTest):
    def check(self, commands, times=1, **variables):
        for command in commands:
            with self.subTest(command=command):
                self.trace.unlink(missing_ok=True)
                self.run_traced(*command, **variables)
                recorded = calls(self.trace)
                self.assertEqual([call.name for call in recorded], WORKLOAD * times)
                self.assertNotEqual(recorded[7].actor, recorded[6].actor)
                self.assertEqual(recorded[8].actor, recorded[6].actor)
                self.assertEqual(self.files(), ["t.clrace"])

    def test_preloaded(self):
        self.check([LINKED, LOCAL, DLSYM, DEEPBIND])
        self.assertTrue(header(self.trace).has_host_hooks)

    def test_preloaded_where_the_loader_opens_no_layer(self):
        self.check([LINKED, LOCAL, DLSYM], OPENCL_LAYERS="no/such/libclrace.so")

    def test_preloaded_and_as_a_layer(self):
        self.check([LINKED, LOCAL, DLSYM, DEEPBIND], OPENCL_LAYERS=LAYER)

    def test_as_a_layer_alone(self):
        self.check([LINKED, LOCAL, DLSYM, DEEPBIND], LD_PRELOAD=None, OPENCL_LAYERS=LAYER)
        self.assertFalse(header(self.trace).has_host_hooks)
        self.assertIn("LD_PRELOAD", clrace("analyze", self.trace).stdout)

    def test_a_second_copy_as_the_layer(self):
        copy = shutil.copy(LAYER, self.folder)
        self.run_traced(*LINKED, OPENCL_LAYERS=copy)
        self.assertEqual(self.files(), ["libclrace.so", "t.clrace"])
        self.assertEqual([call.name for call in calls(self.trace)], WORKLOAD)

    def test_another_layer_still_starts(self):
        output = self.run_traced(*LINKED, OPENCL_LAYERS=PROGRAMS / "liblayer_other.so")
        self.assertEqual(output, "the other layer\n")
        self.assertEqual([call.name for call in calls(self.trace)], WORKLOAD)

    def test_both_initialisers_of_a_layer(self):
        for name in "clInitLayer", "clInitLayerWithProperties":
            code = "import ctypes as c\n" \
                   "count, table, below = c.c_uint(), c.c_void_p(), (c.c_void_p * 2)()\n" \
                   f"start = c.CDLL({LAYER!r}).{name}\n" \
                   "print(start(2, below, c.byref(count), c.byref(table), None), count.value)"
            self.assertEqual(self.run_traced(sys.executable, "-c", code, LD_PRELOAD=None), "0 2\n")

    @unittest.skipUnless(NVIDIA, "configure with -DCLRACE_NVIDIA_LOADER=FOLDER")
    def test_nvidia_loader(self):
        self.check([LINKED, LOCAL, DLSYM], LD_LIBRARY_PATH=NVIDIA)

    def test_a_module_that_is_unloaded_and_loaded_again(self):
        self.check([[OPENER, "reload", LOCAL[2]], [OPENER, "reload", DLSYM[2]]], times=2)

    def test_sanitized_programs(self):
        self.check([[PROGRAMS / "layer_linked_address"]],
                   ASAN_OPTIONS="verify_asan_link_order=0:detect_leaks=0")
        # ThreadSanitizer cannot cope with the address layout of some kernels.
        self.check([["setarch", "-R", PROGRAMS / "layer_linked_thread"]])

    def test_jemalloc_on_either_side(self):
        self.check([LINKED], LD_PRELOAD=f"{LAYER} libjemalloc.so.2")
        self.check([LINKED], LD_PRELOAD=f"libjemalloc.so.2 {LAYER}")

    def test_dlsym_answers_as_without_the_layer(self):
        self.run_traced(OPENER, "probe", LD_PRELOAD=None)
        self.run_traced(OPENER, "probe")
        self.assertEqual(self.files(), [])

    def test_an_export_that_the_loader_lacks_fails(self):
        # Here the only loader to be found is one with no functions at all.
        (self.folder / "libOpenCL.so.1").symlink_to(PROGRAMS / "liblayer_workload_by_dlsym.so")
        find = "import ctypes as c; libc = c.CDLL(None); libc.dlvsym.restype = c.c_void_p\n" \
               "dlsym = c.CFUNCTYPE(c.c_void_p, c.c_void_p, c.c_char_p)(" \
               "libc.dlvsym(None, b'dlsym', b'GLIBC_2.34'))\n" \
               "export = lambda name, result: c.CFUNCTYPE(result)(dlsym(None, name))\n"
        for code, expected in [
                ("print(export(b'clFinish', c.c_int)())", "-59"),
                ("print(export(b'clSVMAlloc', c.c_void_p)())", "None"),
                ("e = c.c_int(); print(export(b'clCreateUserEvent', c.c_void_p)(0, c.byref(e)),"
                 " e.value)", "None -59")]:
            output = self.run_traced(sys.executable, "-c", find + code, says="no OpenCL loader",
                                     LD_LIBRARY_PATH=self.folder)
            self.assertEqual(output.strip(), expected)

    def test_the_library_needs_neither_opencl_nor_a_cxx_runtime(self):
        needed = subprocess.run(["ldd", LAYER], capture_output=True, text=True).stdout
        self.assertIn("libc.so", needed)
        self.assertNotRegex(needed, r"libOpenCL|libstdc\+\+")


if __name__ == "__main__":
    unittest.main()
