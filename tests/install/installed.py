"""What any installation of clrace must be able to do."""

import json
import os
import subprocess
from pathlib import Path

from support import FINDINGS, HAS_LLVM


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode != status:
        raise AssertionError(f"{command}: exit {done.returncode}, expected {status}\n"
                             f"{done.stdout}{done.stderr}")
    return done


class Installed:
    """Tests for a case that has the folders `prefix` and `scratch`."""

    def clrace(self, *arguments, status=0):
        return run(self.prefix / "bin/clrace", *arguments, status=status, cwd=self.scratch)

    def test_finds_the_race_in_the_installed_example(self):
        example = self.prefix / "share/doc/clrace/docs/examples/gain.c"
        run(os.environ.get("CC", "cc"), "-g", example, "-lOpenCL", "-o", self.scratch / "gain")
        check = "run", "--fail-on=warning", "--format=json", "--output=report.json", "--"
        self.clrace(*check, "./gain", "fixed")
        self.clrace(*check, "./gain", "racy", status=FINDINGS)

        (finding,) = json.loads((self.scratch / "report.json").read_text())["findings"]
        self.assertEqual((finding["rule"], finding["severity"], finding["count"]),
                         ("memory-race", "error" if HAS_LLVM else "warning", 40))
        self.assertEqual({site["stack"][0]["function"] for site in finding["sites"]},
                         {"apply_gain", "filter_racy"})

    def test_preloads_its_own_library(self):
        shown = self.clrace("run", "--allow-empty", "--", "cat", "/proc/self/maps").stdout
        (library,) = {line.split(None, 5)[5] for line in shown.splitlines() if "libclrace" in line}
        self.assertIn(self.prefix.resolve(), Path(library).parents)

    def test_explains_a_rule(self):
        self.assertIn("clFlush(compute);", self.clrace("explain", "memory-race").stdout)
