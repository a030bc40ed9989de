"""A line of a kernel is shown in the user's file that holds it."""

import json
import shutil
import subprocess
import sys
import unittest

from support import BAD_INPUT, CLRACE, HAS_LLVM, HERE, PATIENCE, CommandTest, marked_line

PRELUDE = "#define HALF 8\n" * 20
RACY = """// Every work-item stores its own number in one place.
kernel void first(global int *winner)
{
    winner[HALF] = get_local_id(0); /* RACE */
}
"""
ENDLESS = """kernel void first(global int *next)
{
    int at = 0;
    for (int turn = 0; turn < 4; turn++)
        at += next[turn];
    while (next[at] >= 0) /* STUCK */
        at = next[at];
    next[32 + get_local_id(0)] = at;
}
"""


@unittest.skipUnless(HAS_LLVM, "built without LLVM")
class KernelLines(CommandTest):
    def source_of(self, *arguments):
        (finding,) = self.report("analyze", *arguments, "app.clrace")["findings"]
        source = finding["sites"][0]["source"]
        return source["file"], source["line"]

    def test_files_that_were_joined_into_a_string(self):
        kernel = self.folder / "kernels/pick.cl"
        kernel.parent.mkdir()
        kernel.write_text(RACY)
        (self.folder / "prelude.cl").write_text(PRELUDE)
        app = self.compile(source=HERE / "joined.c")
        self.record(app, "prelude.cl", kernel)
        home, in_string = (str(kernel), marked_line(kernel, "RACE")), ("<source>", 24)
        self.assertEqual(self.source_of(), home)

        (result,) = self.report("analyze", "app.clrace", form="sarif")["runs"][0]["results"]
        self.assertEqual(result["locations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "kernels/pick.cl", "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": home[1]}})
        for pattern in "^pick.cl:4$", "^<source>:24$":
            (self.folder / "known.supp").write_text(f"work-item-race:{pattern}")
            self.clrace("analyze", "--suppressions=known.supp", "app.clrace")

        twin = shutil.copy(kernel, self.folder / "twin.cl")
        self.assertEqual(self.source_of(), home, "the program read this one")
        kernel = kernel.rename(kernel.with_name("renamed.cl"))
        self.assertEqual(self.source_of(), in_string)
        self.assertEqual(self.source_of("--search-path", kernel.parent), (str(kernel), home[1]))
        (self.folder / "cache").mkdir()
        twin = twin.rename(self.folder / "cache/source.cl")
        self.environment["XDG_CACHE_HOME"] = str(twin.parent)
        kernel.write_text(RACY.replace("HALF", "0"))
        self.assertEqual(self.source_of(), in_string)

    def test_a_not_checked_line_names_the_file(self):
        (self.folder / "pick.cl").write_text(RACY.replace("HALF", "winner[20] & 7"))
        app = self.compile(source=HERE / "joined.c")
        log = self.clrace("run", "--level=fast", "--", app, "pick.cl").stderr
        self.assertRegex(" ".join(log.split()), "not checked: .* at pick.cl:4 ")

    def test_a_not_checked_line_names_the_string_literal(self):
        source = self.folder / "literal.c"
        source.write_text((HERE / "joined.c").read_text().replace("source[4096]", """source[4096] =
            "kernel void first(global int *winner) {  // the index comes from the data"
            "\\n    winner[winner[20] & 7] = get_local_id(0); /* OPEN */ }\""""))
        log = self.clrace("run", "--level=fast", self.compile("-g", source=source)).stderr
        self.assertRegex(" ".join(log.split()),
                         f"not checked: .* at literal.c:{marked_line(source, 'OPEN')} ")

    def test_an_atomic_is_called_no_read(self):
        (self.folder / "count.cl").write_text(RACY.replace(
            "winner[HALF] = ", "if (get_local_id(0)) atomic_inc(winner); else *winner = "))
        (finding,) = self.report("run", self.compile(source=HERE / "joined.c"),
                                 "count.cl")["findings"]
        self.assertEqual([site["role"] for site in finding["sites"][:2]], ["write", "atomic"])
        self.assertNotIn("read", finding["message"] + finding["explanation"] + finding["fix"])

    def test_files_open_as_without_clrace(self):
        script = """import errno, os
os.umask(0)
os.close(os.open("new.cl", os.O_CREAT | os.O_RDONLY, 0o641))
print(oct(os.stat("new.cl").st_mode))
os.makedirs(deep := "d" * 200 + "/" + "e" * 200)
os.chdir(deep)
open("k" * 200 + ".cl", "w").close()
open("k" * 200 + ".cl").close()
try:
    open("gone.cl")
except OSError as error:
    print(errno.errorcode[error.errno])"""
        done = self.clrace("run", "--allow-empty", "--", sys.executable, "-c", script)
        self.assertEqual(done.stdout, "0o100641\nENOENT\n")

    def test_a_string_literal(self):
        case = HERE.parent / "cases/kernel-code/barrier-after-early-return.c"
        self.record(self.compile("-g", source=case), "racy")
        file, line = self.source_of()
        self.assertEqual(file, str(case))
        self.assertIn("barrier(", case.read_text().splitlines()[line - 1])

    def test_source_prints_what_the_driver_got(self):
        (self.folder / "prelude.cl").write_bytes(b"\tint a(void); // \x1b[2J\r\n\r\n")
        (self.folder / "pick.cl").write_text("#define HALF 8\n" + RACY)
        trace = self.record(self.compile(source=HERE / "joined.c"), "prelude.cl", "pick.cl")
        for kernel in [], ["first"]:
            lines = self.clrace("source", trace, *kernel).stdout.splitlines()
            self.assertEqual(lines[0], "# program 1")
            self.assertRegex(lines[1], r"^     1\t\tint a\(void\); // [^\x1b]+\[2J$")
            self.assertEqual(lines[2:], [f"{number:6}\t{line}" for number, line in enumerate(
                ["", "#define HALF 8", *RACY.splitlines()], 2)])
        self.assert_one_line(self.clrace("source", trace, "other", status=BAD_INPUT), "'other'")
        self.assert_one_line(self.clrace("source", "gone", status=BAD_INPUT), "gone")

    def test_a_hang_names_the_loop(self):
        kernel = self.folder / "chase.cl"
        kernel.write_text(ENDLESS)
        command = [CLRACE, "run", "--level=fast", "--also=json=report.json",
                   self.compile(source=HERE / "joined.c"), kernel]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            self.assertEqual(run.stdout.readline(), "waiting\n")
            run.terminate()
            log = run.communicate(timeout=PATIENCE)[1]
        loop = f"chase.cl:{marked_line(kernel, 'STUCK')}"
        self.assertEqual(log.count("\n  loop "), 1, log)
        self.assertIn(f" {loop} ", log)
        notes = json.loads((self.folder / "report.json").read_text())["summary"]["notes"]
        self.assertIn(f"which only its data ends at {loop}", notes[-1])
