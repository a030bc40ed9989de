"""What the tests of the clrace command share. CTest names the build tree in CLRACE_BUILD."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["CLRACE_BUILD"])
CLRACE = BUILD / "bin/clrace"
RACE = BUILD / "tests/cli/race"
HAS_LLVM = (BUILD / "libexec/clrace/clrace-lower").exists()
FINDINGS, BAD_INPUT, TIMEOUT, FAILED = 66, 2, 124, 125
PATIENCE = 120


def marked_line(source, mark):
    lines = Path(source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {mark} */" in line)


class CommandTest(unittest.TestCase):
    """Each test has a folder of its own, and must leave clrace's temporary folder empty."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve() / "work"
        self.temporary = self.folder.parent / "tmp"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary)}

    def tearDown(self):
        self.assertEqual(list(self.temporary.glob("clrace-*")), [])

    def call(self, *command, status=0, env=None, **options):
        options.setdefault("cwd", self.folder)
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                              env={**self.environment, **(env or {})}, timeout=PATIENCE, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def clrace(self, *arguments, **options):
        return self.call(CLRACE, *arguments, **options)

    def report(self, command, *arguments, status=FINDINGS, form="json", **options):
        output = self.folder.parent / "report.json"
        self.clrace(command, "--format", form, "--output", output, *arguments, status=status,
                    **options)
        return json.loads(output.read_text())

    def record(self, *command, trace="app.clrace"):
        self.clrace("record", "--trace", trace, "--", *(command or (RACE, "racy")))
        return self.folder / trace

    def compile(self, *flags, source=HERE / "race.c", compiler="cc", output="app"):
        self.call(compiler, *flags, f"-I{HERE.parent / 'cases'}", source, "-o", output, "-lOpenCL",
                  "-pthread")
        return self.folder / output

    def assert_one_line(self, done, *parts):
        self.assertEqual(done.stdout, "")
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        for part in parts:
            self.assertIn(part, done.stderr)
