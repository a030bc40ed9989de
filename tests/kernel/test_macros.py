"""clrace analyses the code that the driver compiled, whichever driver that is.

Each condition decides one bit of the element on which a kernel races. The program prints the
element that the driver's code wrote, and the finding must name the same one.
"""

import re

from support import BUILD, FINDINGS, CommandTest

PROGRAM = BUILD / "tests/kernel/each_kernel"
CONDITIONS = (
    "defined __x86_64__ && !defined __aarch64__",
    "defined __opencl_c_ext_fp32_global_atomic_add",
    "VERSION >= 200",
    "JOIN(__OPENCL_C_, VERSION__) > 120",
    "FEATURE(generic_address_space)",
    "defined cl_khr_fp16",
    "defined cl_khr_int64 || defined __NV_CL_C_VERSION",
    "defined mad24",
    "defined __SPIR__",
    "defined FROM_OUTSIDE",
    "__has_include(<stdint.h>)",
    '__has_include("gone.h")',
    "__has_builtin(__builtin_elementwise_sin)",
    "defined POCL_DEVICE_ADDRESS_BITS && __clang_major__ > 16",
    "QUOTED == 1",
    "ANGLED == 1",
    "NESTED == 1",
)
SOURCE = "\n".join([
    '#include "quoted.h"\n#include <angled.h>\n#include <outer.h>',
    "#define VERSION __OPENCL_C_VERSION__",
    "#define JOIN(a, b) a ## b",
    "#define FEATURE(name) defined(__opencl_c_ ## name)",
    "kernel void chosen(global int *p)\n{\n    int at = __OPENCL_C_VERSION__ >= 200;",
    *(f"#if {test}\n    at |= {2 << bit};\n#endif" for bit, test in enumerate(CONDITIONS)),
    "    p[at] = 1 + mad24((int)get_global_id(0), 1, 0);\n}",
    "kernel void step(global int *p) { p[5] = 1 + get_global_id(0); }\n",
])


class Macros(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.environment["POCL_CACHE_DIR"] = str(BUILD / "cache/pocl")
        (self.folder / "main.cl").write_text(SOURCE)
        for value, folder in enumerate(("named", ".", "library")):
            (self.folder / folder).mkdir(exist_ok=True)
            for name in ("quoted", "angled", "nested") if value < 2 else ():
                (self.folder / folder / f"{name}.h").write_text(f"#define {name.upper()} {value}\n")
        (self.folder / "library/outer.h").write_text('#include "nested.h"\n')
        self.elsewhere = {"OCL_ICD_VENDORS": f"{self.folder}/library/", "OCL_ICD_FILENAMES": "",
                          "XDG_CACHE_HOME": str(self.folder / "other-cache")}

    def command(self, options=""):
        return PROGRAM, f"-w -I named -I library {options}", "main.cl"

    def assert_agrees(self, printed, text):
        written = sorted(4 * int(line.split()[1]) for line in printed.splitlines())
        self.assertEqual(len(written), 2)
        self.assertEqual(sorted({int(byte) for byte in re.findall(r"bytes (\d+)\.\.", text)}),
                         written, text)
        self.assertNotIn("not checked", text)

    def test_each_version_of_the_language(self):
        for options in ("", "-cl-std=CL3.0"):
            done = self.clrace("run", "--level=fast", "--", *self.command(options), status=FINDINGS)
            self.assert_agrees(done.stdout, done.stderr)

    def test_a_recorded_trace_needs_neither_driver_nor_variables(self):
        variables = dict.fromkeys(("POCL_EXTRA_BUILD_FLAGS", "OPENCL_PROGRAM_COMPILE_OPTIONS"),
                                  "-DFROM_OUTSIDE")
        printed = self.clrace("record", "--trace=t", "--", *self.command(), env=variables).stdout
        self.assert_agrees(printed,
                           self.clrace("analyze", "t", env=self.elsewhere, status=FINDINGS).stdout)

    def test_a_bare_trace_is_settled_by_the_driver_or_its_cached_answers(self):
        (self.folder / "main.cl").write_text(re.sub(r"__has_include\(.*\)", "0", SOURCE))
        layer = next(BUILD.glob("lib*/**/libclrace.so"))
        printed = self.call(*self.command(), env={"LD_PRELOAD": str(layer), "CLRACE_TRACE": "t"})
        text = self.clrace("analyze", "t", env=self.elsewhere, status=FINDINGS).stdout
        self.assertEqual(set(re.findall(r"bytes (\d+)\.\.", text)), {"20"})
        self.assertRegex(" ".join(text.split()), "not checked: 1 launch: the kernel depends on "
                         "what the driver made of .* driver were not found here")
        self.assert_agrees(printed.stdout, self.clrace("analyze", "t", status=FINDINGS).stdout)
        entries = self.cached_entries()
        del self.elsewhere["XDG_CACHE_HOME"]
        self.assert_agrees(printed.stdout,
                           self.clrace("analyze", "t", env=self.elsewhere, status=FINDINGS).stdout)
        self.assertEqual(self.cached_entries(), entries, "nothing is worked out again")

    def test_source_past_the_limit_is_named_as_such(self):
        (self.folder / "main.cl").write_text("kernel void k(global int *p) {}" + " " * (64 << 20))
        text = self.clrace("run", "--", *self.command(), env={"POCL_CACHE_DIR": "pocl"}).stderr
        self.assertIn("code is over 64 MiB", " ".join(text.split()))

    def cached_entries(self):
        entries = {path: path.stat() for path in (self.folder / "cache/clrace").rglob("*")}
        self.assertEqual([path for path, status in entries.items() if status.st_mode & 0o77], [])
        self.assertGreater(len(entries), 4)
        return {path: status.st_ino for path, status in entries.items()}
