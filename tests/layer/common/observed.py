"""Runs the programs of the folders beside this one under the layer, and reads what comes of it."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["CLRACE_BUILD"])
PROGRAMS = BUILD / "tests" / "layer" / "programs"
CLRACE = os.environ["CLRACE_COMMAND"]
LAYER = os.environ["CLRACE_LIBRARY"]
STAND_IN = {"OCL_ICD_VENDORS": f"{BUILD}/tests/driver/vendors/"}
LIVE_HEADING = re.compile(r"^clrace: (\w+): ([\w-]+): kernel 'k_(\w+)'", re.MULTILINE)


class Run:
    def __init__(self, trace, command, preload, variables):
        self.trace = trace
        environment = {**os.environ, "CLRACE_TRACE": str(trace), "LD_PRELOAD": preload, **variables}
        environment = {name: str(value) for name, value in environment.items() if value is not None}
        done = subprocess.run([PROGRAMS / command[0], *command[1:]], env=environment, text=True,
                              capture_output=True, timeout=240, cwd=trace.parent)
        self.status, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr

    def clrace(self, *arguments):
        done = subprocess.run([CLRACE, *arguments, self.trace], capture_output=True, text=True)
        assert done.returncode in (0, 66), done.stderr
        return done.stdout

    def findings(self):
        return json.loads(self.clrace("analyze", "--format", "json"))["findings"]

    def notes(self, kind):
        return [line for line in self.clrace("dump").splitlines() if f" [{kind}](" in line]

    def live(self):
        return {" ".join(found) for found in LIVE_HEADING.findall(self.stderr)}

    def reported(self):
        """The report's findings, in the form of the live ones."""
        return {f"{finding['severity']} {finding['rule']} "
                f"{finding['sites'][0].get('kernel', '').removeprefix('k_')}"
                for finding in self.findings()}

    def expected(self):
        return set(self.stdout.splitlines())


class ObservedTest(unittest.TestCase):
    maxDiff = None

    def run_program(self, *command, status=0, preload=LAYER, **variables):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        run = Run(Path(folder.name) / "run.clrace", command, preload, variables)
        self.assertEqual(run.status, status, run.stderr)
        return run

    def check_scenarios(self, program, *arguments, **options):
        """The live check and the report both name just the scenarios that the program lists."""
        fixed = self.run_program(program, "fixed", *arguments, **options)
        self.assertEqual(fixed.stderr, "")
        self.assertEqual(fixed.reported(), set())
        racy = self.run_program(program, "racy", *arguments, **options)
        self.assertTrue(racy.expected())
        self.assertEqual(racy.live(), racy.expected())
        self.assertEqual(racy.reported(), racy.expected())
