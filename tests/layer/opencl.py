"""OpenCL through ctypes, for tests that run under the layer and read their own trace."""
import ctypes
import os
import re
import subprocess
import sys
import tempfile
import unittest

from harness import LAYER, dump, environment

LOADER = ctypes.CDLL("libOpenCL.so.1")
ALL_DEVICES = 0xFFFFFFFF
WILD = 0x10  # a pointer that must not be followed


def words(*values):
    return (ctypes.c_uint64 * len(values))(*values)


def address(value):
    return ctypes.addressof(value)


def callback(parameter_count, function):
    return ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * parameter_count)(function)


def gives_pointer(name):
    return re.match(r"clCreate(?!SubDevices|KernelsIn)|clLink|clClone|clEnqueueMap|"
                    r"clGetExtensionF|.*Alloc(INTEL|WithPropertiesKHR)?$", name)


class Api:
    """Each attribute is a function, to which integers are passed as whole words."""

    def __getattr__(self, name):
        if hasattr(LOADER, name):
            pointer = ctypes.cast(getattr(LOADER, name), ctypes.c_void_p).value
        else:
            pointer = self.clGetExtensionFunctionAddressForPlatform(self.platform, name.encode())
        function = ctypes.CFUNCTYPE(ctypes.c_uint64 if gives_pointer(name) else ctypes.c_int)(
            pointer)

        def call(*arguments):
            return function(*[ctypes.c_uint64(value) if isinstance(value, int) else value
                              for value in arguments])
        setattr(self, name, call)
        return call

    def open(self):
        found = words(0)
        assert self.clGetPlatformIDs(1, found, 0) == 0
        self.platform = found[0]
        assert self.clGetDeviceIDs(self.platform, ALL_DEVICES, 1, found, 0) == 0
        self.device = found[0]
        self.context = self.clCreateContext(0, 1, found, 0, 0, 0)
        self.queue = self.clCreateCommandQueue(self.context, self.device, 2, 0)
        return self

    def buffer(self, size=4096):
        return self.clCreateBuffer(self.context, 0, size, 0, 0)

    def image(self, kind, width, height=0, depth=0, layers=0, levels=0, parent=0, row_pitch=0):
        rgba_of_bytes = (ctypes.c_uint32 * 2)(0x10B5, 0x10D2)
        description = words(kind, width, height, depth, layers, row_pitch, 0, levels, parent)
        return self.clCreateImage(self.context, 0, rgba_of_bytes, description, 0, 0)

    def program(self, *texts):
        strings = (ctypes.c_char_p * len(texts))(*texts)
        return self.clCreateProgramWithSource(self.context, len(texts), strings, 0, 0)

    def kernel(self):
        program = self.program(b"kernel void k(global int *p, int n, local int *l) {}")
        assert self.clBuildProgram(program, 0, 0, 0, 0, 0) == 0
        return self.clCreateKernel(program, b"k", 0)


class RecordTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cl = Api().open()

    def setUp(self):
        self.lines_seen = 0
        self.news()

    def news(self):
        """What was recorded since the last look, without synchronisation."""
        lines = [line for line in dump(os.environ["CLRACE_TRACE"]) if line.name != "[sync]"]
        fresh, self.lines_seen = lines[self.lines_seen:], len(lines)
        return fresh

    def expect(self, status, *parts, **handles):
        """The latest call gave this status, and its arguments have these parts in this order."""
        call = [line for line in self.news() if line.name.startswith("cl")][-1]
        self.assertEqual(call.result, str(status), call)
        names = {name: f"{value:#x}" for name, value in handles.items()}
        pattern = "(, .*)?, ".join(re.escape(part.format(**names)) for part in parts)
        self.assertRegex(call.arguments, f"(^|, ){pattern}(, |$)")

    def count(self, name):
        return sum(line.name == name for line in self.news())


def main_under_layer(*variants):
    """Runs the calling file's tests under the layer, once for each set of variables."""
    if os.environ.get("TEST_IS_TRACED"):
        unittest.main()
    for variables in variants or [{}]:
        with tempfile.TemporaryDirectory() as folder:
            traced = environment(TEST_IS_TRACED=1, LD_PRELOAD=LAYER,
                                 CLRACE_TRACE=f"{folder}/t.clrace", **variables)
            subprocess.run([sys.executable, "-B", *sys.argv], env=traced, check=True, timeout=120)
