"""clrace lint, and the parts of the kernel analysis that show only across whole runs."""

import os
import time

from support import BAD_INPUT, BUILD, FINDINGS, CommandTest

WAITING = """kernel void relay(global int *flags)
{
#if WAIT
    while (!flags[0])
        ;
#endif
}
"""


class Lint(CommandTest):
    def write(self, name, text=WAITING):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return name

    def test_macros_decide_what_is_checked(self):
        name = self.write("relay.cl")
        self.assertIn("0 warnings in 1 kernel in 1 file", self.clrace("lint", name).stdout)
        for define in (["-DWAIT"], ["-D", "WAIT=2 - 1"]):
            text = self.clrace("lint", name, *define).stdout
            self.assertIn("warning: spin-wait", text)
            self.assertRegex(text, r"relay.cl:4 +while \(!flags\[0\]\)")

    def test_exit_status_follows_the_options(self):
        strict = ["lint", self.write("relay.cl"), "-DWAIT", "--fail-on", "warning"]
        self.clrace(*strict, status=FINDINGS)
        self.clrace(*strict, "--disable", "spin-wait")
        self.clrace(*strict, "--suppressions", self.write("known.supp", "spin-wait:relay\n"))

    def test_every_format_names_the_rule(self):
        name = self.write("relay.cl")
        report = self.report("lint", name, "-DWAIT", status=0)
        self.assertEqual([finding["rule"] for finding in report["findings"]], ["spin-wait"])
        run = self.report("lint", name, "-DWAIT", status=0, form="sarif")["runs"][0]
        place = run["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], name)
        self.assertEqual(place["region"]["startLine"], 4)
        for form in ("html", "suppressions"):
            self.assertIn("relay", self.clrace("lint", name, "-DWAIT", "--format", form).stdout)

    def test_crlf_and_a_byte_order_mark_change_nothing(self):
        plain = self.clrace("lint", self.write("relay.cl"), "-DWAIT").stdout
        name = self.write("relay.cl", "\ufeff" + WAITING.replace("\n", "\r\n"))
        self.assertEqual(self.clrace("lint", name, "-DWAIT").stdout, plain)

    def test_includes_come_from_beside_the_file_and_from_folders(self):
        self.write("kernels/beside.h", "#include <mode.h>\n" + WAITING)
        self.write("my headers/mode.h", "#define WAIT 1\n")
        name = self.write("kernels/main.cl", '#include "beside.h"\n')
        self.assertIn("beside.h:5", self.clrace("lint", name, "-I", "my headers").stdout)
        self.assertIn("'mode.h' file not found", self.clrace("lint", name, status=BAD_INPUT).stderr)

    def test_a_bad_file_does_not_hide_the_others(self):
        bad = self.write("bad.cl", "kernel void k()\n{ nonsense }\n")
        done = self.clrace("lint", bad, self.write("relay.cl"), "-DWAIT", status=BAD_INPUT)
        self.assertIn("bad.cl:2:3: error", done.stderr)
        self.assertIn("spin-wait", done.stdout)

    def test_unusable_input_gets_one_line(self):
        for arguments, cause in ((["gone.cl"], "No such file"), (["."], "directory"),
                                 ([self.write("a.cl"), "-D@x"], "macro"),
                                 (["a.cl", "-Igone"], "gone")):
            self.assert_one_line(self.clrace("lint", *arguments, status=BAD_INPUT), cause)

    def test_a_file_without_kernels_is_no_silent_pass(self):
        self.assertIn("defines no kernel", self.clrace("lint", self.write("empty.cl", "")).stdout)


class Runs(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.environment["POCL_CACHE_DIR"] = str(BUILD / "cache/pocl")
        self.program = (BUILD / "tests/kernel/caching", "racy")
        self.header = self.folder / "where.h"
        self.header.write_text("#define WHERE 0\n")

    def severities(self, report):
        return [finding["severity"] for finding in report["findings"]]

    def test_run_remembers_binaries_and_analyze_only_reads(self):
        self.clrace("analyze", self.record(*self.program), status=FINDINGS)
        report = self.report("run", "--", *self.program, status=0)
        self.assertEqual(report["summary"]["launches_without_source"], 1)
        (self.folder / "program.bin").unlink()
        for _ in range(2):
            report = self.report("run", "--", *self.program)
            self.assertEqual(self.severities(report), ["error"])
            self.assertRegex(report["findings"][0]["sites"][0]["source"]["file"], "caching.c$")
        self.clrace("analyze", self.record(*self.program), status=FINDINGS)

    def test_an_include_that_changed_is_not_believed(self):
        trace = self.record(*self.program)
        survey = self.call(BUILD / "tests/kernel/kernel_survey", trace).stdout
        self.assertIn("1 launches: writes exact in 100.0%", survey)
        os.utime(self.header, (time.time() + 60,) * 2)
        self.assertIn("has changed", " ".join(self.clrace("analyze", trace).stdout.split()))
        self.clrace("analyze", trace, "--search-path", self.folder, status=FINDINGS)
