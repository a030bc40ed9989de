#!/usr/bin/env python3
"""Run real OpenCL programs bare and under clrace.

Each must give the same result both ways, and clrace must see its calls and find only known bugs."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from catalogue import PROGRAMS

TIMEOUT_S = 900
COUNTS = ("calls", "commands", "launches", "launches_without_source", "launches_partly_checked")


class Wrong(Exception):
    """clrace changed the program's result, saw nothing, or found something."""


class Trial:
    """One command, run in a home of its own so that its binary cache starts empty."""

    def __init__(self, options, program, command, home):
        self.clrace, self.level = options.clrace, options.level
        self.program, self.command, self.home = program, command, home
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.variables = {"POCL_CACHE_DIR": str(cache / "pocl/kcache"),  # only saves time
                          **os.environ, **program.variables, "HOME": str(home),
                          "XDG_CACHE_HOME": str(home), "XDG_DATA_HOME": str(home)}

    def outcome(self, prefix):
        done = subprocess.run([*prefix, *self.command], cwd=self.home, env=self.variables,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", timeout=TIMEOUT_S)
        results = [re.findall(self.program.result, text) for text in (done.stdout, done.stderr)]
        status = done.returncode if done.returncode >= 0 else 128 - done.returncode
        return (status, results[0] or results[1]), done.stderr

    def traced(self, keep):
        report = self.home / "report.json"
        report.unlink(missing_ok=True)
        outcome, errors = self.outcome([self.clrace, "run", "--fail-on", "never", "--format",
                                        "json", "--output", report, "--level", self.level, *keep,
                                        "--"])
        if not report.exists():
            raise Wrong(f"exit {outcome[0]} and no report:\n{errors}")
        return outcome, json.loads(report.read_text())

    def check_findings(self, findings):
        expected = self.program.real_bugs.get(Path(self.command[0]).name, [])
        if sorted(f"{f['rule']} {f['severity']}" for f in findings) != sorted(expected):
            seen = "".join(f"\n    {f['severity']}: {f['rule']}: {f['message']}" for f in findings)
            raise Wrong(f"expected {', '.join(expected) or 'no finding'}, got{seen or ' none'}")

    def check(self, keep):
        runs = [self.traced(keep)]
        bare, errors = self.outcome([])
        if not self.program.may_fail and (bare[0] != 0 or not bare[1]):
            raise Wrong(f"fails without clrace, exit {bare[0]}:\n{errors}")
        if self.program.caches_binaries:
            runs.append(self.traced([]))
        for outcome, report in runs:
            if outcome != bare:
                raise Wrong(f"gives {outcome} under clrace, but {bare} without")
            if report["summary"]["calls"] == 0 or report["summary"]["truncated"]:
                raise Wrong(f"not recorded in full: {report['summary']}")
            self.check_findings(report["findings"])
            if self.level == "full" and report["summary"]["launches_partly_checked"]:
                raise Wrong(f"not checked whole: {report['summary']}")
        cold, warm = (runs[i][1]["summary"]["launches_without_source"] for i in (0, -1))
        if warm > cold:
            raise Wrong(f"its cached binaries hide the source of {warm} launches")
        return Counter({name: runs[0][1]["summary"][name] for name in COUNTS}, failing=bare[0] != 0)


def check(program, options):
    if not program.commands or not shutil.which(program.commands[0][0]):
        print(f"{program.name}: FAILED: install {' '.join(program.packages)}")
        return False
    totals, passed = Counter(), True
    for number, command in enumerate(program.commands, 1):
        keep = ["--trace", options.keep / f"{program.name}-{number}.clrace"] if options.keep else []
        try:
            with tempfile.TemporaryDirectory() as home:
                totals.update(Trial(options, program, command, Path(home)).check(keep))
        except (Wrong, subprocess.TimeoutExpired) as wrong:
            print(f"{program.name}: FAILED: {' '.join(map(str, command))}: {wrong}", flush=True)
            passed = False
    if passed:
        failing = f"; {totals['failing']} fail with or without clrace" if totals["failing"] else ""
        print(f"{program.name}: same result and no false finding in {len(program.commands)} "
              f"run(s): {totals['calls']} calls, {totals['commands']} commands, "
              f"{totals['launches']} launches, {totals['launches_without_source']} without source, "
              f"{totals['launches_partly_checked']} checked in part{failing}", flush=True)
    return passed


def absolute(text):
    return Path(text).resolve()


def main():
    names = [program.name for program in PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clrace", type=absolute, help="the clrace executable")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--packages", action="store_true",
                        help="only print the Debian packages that these programs need")
    parser.add_argument("--level", choices=("standard", "full"), default="standard",
                        help="at full, every launch with source must be checked whole")
    parser.add_argument("--keep", type=absolute, metavar="FOLDER", help="keep the traces there")
    options = parser.parse_intermixed_args()
    for name in set(options.names) - set(names):
        parser.error(f"no program '{name}'; choose from {', '.join(names)}")
    chosen = [program for program in PROGRAMS if program.name in (options.names or names)]
    if options.packages:
        print(*sorted({package for program in chosen for package in program.packages}))
        return 0
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    return 0 if all([check(program, options) for program in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main())
