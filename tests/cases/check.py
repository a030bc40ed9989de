#!/usr/bin/env python3
"""Run cases under clrace and compare each report with the label in the case's head comment."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CASES = Path(__file__).resolve().parent
FINDINGS, UNSUPPORTED = 66, 77
MODES = ("racy", "fixed")
TIMEOUT_S = 120
UNDEFINED = ("kernel-code", "kernel-data", "lifetime")


class Skipped(Exception):
    """The case cannot be judged with this driver or in this way."""


class Wrong(Exception):
    """The report differs from the label."""


class Case:
    """A source file and its labels."""

    def __init__(self, path):
        self.path = path.resolve()
        self.source = self.path.read_text()
        self.name = f"{self.path.parent.name}/{self.path.stem}"

    def label(self, key):
        found = re.search(rf"^(?: \* )?{key}: (.*)$", self.source, re.MULTILINE)
        return found.group(1).split() if found else []

    def check(self, mode, findings):
        (self.check_racy if mode == "racy" else self.check_fixed)(findings)

    def check_racy(self, findings):
        self.check_verdicts("racy", findings, self.label("expect") + self.label("also"))
        hits = [f for f in findings if f["rule"] == self.label("expect")[0]]
        marked = {n for n, line in enumerate(self.source.splitlines(), 1) if "/* HERE */" in line}
        frames = [frame for f in hits for site in f["sites"] for frame in site["stack"]]
        named = {f.get("line") for f in frames if Path(f.get("file") or "").name == self.path.name}
        if marked - named:
            raise Wrong(f"racy: no site at lines {sorted(marked - named)}")
        text = json.dumps(hits)
        missing = [word for word in self.label("mentions") if word not in text]
        if missing:
            raise Wrong(f"racy: the finding does not mention {' '.join(missing)}")

    def check_fixed(self, findings):
        self.check_verdicts("fixed", findings, self.label("fixed-gives"))

    def check_coverage(self, summary):
        if self.label("fixed-is-checked") and summary["launches_partly_checked"]:
            raise Wrong(f"fixed: not checked: {[gap['reason'] for gap in summary['not_checked']]}")

    @staticmethod
    def check_verdicts(mode, findings, words):
        """The findings have the rules and severities that `words` pairs up, and no others."""
        expected = set(zip(words[::2], words[1::2]))
        found = {(f["rule"], f["severity"]) for f in findings}
        for fault, verdicts in (("missed", expected - found), ("false", found - expected)):
            if verdicts:
                raise Wrong(f"{mode}: {fault} {', '.join(map(' '.join, sorted(verdicts)))}")


def execute(command, folder, **variables):
    try:
        done = subprocess.run(command, cwd=folder, env={**os.environ, **variables},
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        raise Wrong(f"no answer in {TIMEOUT_S} s from {' '.join(map(str, command))}") from None
    if done.returncode == UNSUPPORTED:
        reason = re.search(rb"^skipped: (.*)", done.stderr, re.MULTILINE)
        raise Skipped(reason.group(1).decode(errors="replace") if reason else "no reason given")
    return done


def failure(done, expected):
    return Wrong(f"exit {done.returncode}, expected {expected}, from "
                 f"{' '.join(map(str, done.args))}\n{done.stderr.decode(errors='replace')}")


def report_of(clrace, verb, arguments, folder):
    """Runs `clrace VERB`, and checks that its exit status agrees with its report."""
    output = Path(folder) / "report.json"
    done = execute([clrace, verb, "--format", "json", "--output", output, *arguments], folder)
    if not output.exists():
        raise failure(done, "a report")
    report = json.loads(output.read_text())
    status = FINDINGS if any(f["severity"] == "error" for f in report["findings"]) else 0
    if done.returncode != status:
        raise failure(done, status)
    return report


class Checker:
    """Gets each mode's findings in the way that the options ask for."""

    def __init__(self, options):
        self.options = options
        self.clrace = options.build / "bin/clrace"
        self.library = options.build / "lib/libclrace.so"

    def record(self, case, mode, trace):
        if self.options.layer_only and {"host-hooks", "guards"} & set(case.label("needs")):
            raise Skipped("needs the host hooks")
        entrance = "OPENCL_LAYERS" if self.options.layer_only else "LD_PRELOAD"
        variables = {entrance: str(self.library), "CLRACE_TRACE": str(trace)}
        if {"data", "guards"} & set(case.label("needs")):
            variables["CLRACE_LEVEL"] = "standard"
        try:
            done = execute([self.program(case), mode], trace.parent, **variables)
            if done.returncode != 0:
                raise failure(done, 0)
        except (Skipped, Wrong):
            trace.unlink(missing_ok=True)
            raise

    def program(self, case):
        return self.options.build / case.path.relative_to(CASES.parents[1]).with_suffix("")

    def run_mode(self, case, mode, scratch):
        folder = self.options.record or self.options.judge or Path(scratch)
        trace = folder / f"{case.name.replace('/', '.')}.{mode}.clrace"
        if self.options.judge:
            if not trace.exists():
                raise Skipped("not recorded")
        elif self.options.record or self.options.layer_only:
            self.record(case, mode, trace)
        else:
            level = [f"--level={level}" for level in case.label("level")]
            return report_of(self.clrace, "run", [*level, "--", self.program(case), mode], scratch)
        if self.options.record:
            return None
        return report_of(self.clrace, "analyze", ["--search-path", self.program(case).parent,
                                                  trace], scratch)

    def run(self, case):
        try:
            for mode in MODES:
                with tempfile.TemporaryDirectory() as scratch:
                    report = self.run_mode(case, mode, scratch)
                if report is not None:
                    self.compare(case, mode, report)
        except Skipped as reason:
            print(f"{case.name}: skipped: {reason}", flush=True)
            return "skipped"
        except Wrong as wrong:
            print(f"{case.name}: FAILED: {wrong}", flush=True)
            return "failed"
        return "passed"

    @staticmethod
    def compare(case, mode, report):
        findings = report["findings"]
        try:
            case.check(mode, findings)
            if mode == "fixed":
                case.check_coverage(report["summary"])
        except Wrong as wrong:
            seen = "".join(f"\n    {f['severity']}: {f['rule']}: {f['message']}" for f in findings)
            raise Wrong(f"{wrong}{seen}") from None


def absolute(text):
    return Path(text).resolve()


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=absolute, help="a build tree made with -DCLRACE_TESTS=ON")
    parser.add_argument("paths", nargs="*", type=Path, default=[CASES], help="cases or folders")
    parser.add_argument("--layer-only", action="store_true",
                        help="enter by OPENCL_LAYERS alone, with nothing preloaded")
    parser.add_argument("--gpu", action="store_true",
                        help="leave out the cases that could hang or crash a GPU")
    parser.add_argument("--jobs", type=int, default=2, help="cases to run at once (default 2)")
    half = parser.add_mutually_exclusive_group()
    half.add_argument("--record", type=absolute, metavar="FOLDER",
                      help="only write the traces there; needs the layer but no analyzer")
    half.add_argument("--judge", type=absolute, metavar="FOLDER",
                      help="judge the traces that --record wrote, here or elsewhere")
    return parser.parse_intermixed_args()


def main():
    options = parse_options()
    cases = [Case(source) for path in options.paths
             for source in (sorted(path.rglob("*.c")) if path.is_dir() else [path])]
    if options.gpu:
        cases = [c for c in cases if c.path.parent.name not in UNDEFINED]
    if options.record:
        options.record.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(Checker(options).run, cases))
    print(", ".join(f"{results.count(word)} {word}" for word in ("passed", "failed", "skipped")))
    if "failed" in results or not results:
        return 1
    return 0 if "passed" in results else UNSUPPORTED


if __name__ == "__main__":
    sys.exit(main())
