#!/usr/bin/env python3
"""Runs clrace prove on the racy mode of each case about order, and counts the outcomes.

A case counts as settled if a finding of its rule is reproduced or gives the same result. Its fixed
mode must then end well under that finding's schedule, and no warning of that mode may become an
error. Exit status: 1 if a racy mode has a finding withdrawn, or a check fails.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cases"))
from check import CASES, Case, Skipped, Wrong, absolute, execute, failure  # noqa: E402

RULES = ("memory-race", "host-memory-race", "mapped-access", "kernel-arg-race",
         "kernel-arg-clobber", "missing-flush")
NO_ORDER = "it does not depend on an order that clrace can change"
SETTLED = ("reproduced", "same-result")


def is_about_order(case):
    rule, severity = case.label("expect")
    return rule in RULES or (rule, severity) == ("deadlock", "warning")


def hurried(schedule):
    """For a program that will wait the holds out."""
    return re.sub(r":\d+(?=:meet|,|$)", ":100", schedule)


class Survey:
    def __init__(self, build):
        self.build = build

    def program(self, case, scratch):
        if CASES in case.path.parents:
            return self.build / case.path.relative_to(CASES.parents[1]).with_suffix("")
        program = scratch / case.path.stem
        subprocess.run(["cc", "-g", "-O1", f"-I{case.path.parents[1]}", case.path, "-o", program,
                        "-lOpenCL", "-pthread", "-ldl"], check=True)
        return program

    def report(self, case, command, scratch, variables):
        output = scratch / "report.json"
        level = [f"--level={level}" for level in case.label("level")]
        done = execute([self.build / "bin/clrace", "prove", *level, "--format=json", "--output",
                        output, "--", *command], scratch, **variables)
        if not output.exists():
            raise failure(done, "a report")
        return json.loads(output.read_text())

    def check_fixed(self, case, program, proof, scratch, variables):
        if proof["outcome"] in SETTLED:
            done = execute([program, "fixed"], scratch, CLRACE_FORCE=hurried(proof["schedule"]),
                           LD_PRELOAD=str(self.build / "lib/libclrace.so"), **variables)
            if done.returncode != 0 or b"result: wrong" in done.stdout:
                raise failure(done, f"0 under {proof['schedule']}")
        if case.label("fixed-gives") or case.label("fixed-may-warn"):
            for finding in self.report(case, [program, "fixed"], scratch, variables)["findings"]:
                if finding["severity"] == "error":
                    raise Wrong(f"fixed: false {finding['rule']} error: {finding['proof']}")

    def prove(self, case, program, scratch, **variables):
        report = self.report(case, [program, "racy"], scratch, variables)
        proofs = [finding["proof"] for finding in report["withdrawn"]] or [
            finding["proof"] for finding in report["findings"]
            if finding["rule"] == case.label("expect")[0]]
        if not proofs:
            raise Wrong("racy: no finding")
        proof = min(proofs, key=lambda proof: (proof["outcome"] not in SETTLED, proof["outcome"]))
        self.check_fixed(case, program, proof, scratch, variables)
        return proof

    def prove_where_it_runs(self, case, scratch):
        program = self.program(case, scratch)
        try:
            if case.label("stand-in") != ["only"]:
                return self.prove(case, program, scratch)
        except Skipped:
            if not case.label("stand-in"):
                raise
        return self.prove(case, program, scratch,
                          OCL_ICD_VENDORS=f"{self.build}/tests/driver/vendors/")

    def run(self, case):
        try:
            with tempfile.TemporaryDirectory() as scratch:
                proof = self.prove_where_it_runs(case, Path(scratch))
        except (Skipped, Wrong) as reason:
            proof = {"outcome": "skipped" if isinstance(reason, Skipped) else "FAILED",
                     "detail": reason}
        print(f"{case.name}: {proof['outcome']}: {proof['detail']}", flush=True)
        return "without a second order" if proof["detail"] == NO_ORDER else proof["outcome"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=absolute, help="a build tree made with -DCLRACE_TESTS=ON")
    parser.add_argument("paths", nargs="*", type=Path, default=[CASES], help="cases or folders")
    parser.add_argument("--jobs", type=int, default=4, help="cases to run at once (default 4)")
    options = parser.parse_intermixed_args()
    cases = [Case(source) for path in options.paths
             for source in (sorted(path.rglob("*.c")) if path.is_dir() else [path])]
    with ThreadPoolExecutor(options.jobs) as pool:
        counts = Counter(pool.map(Survey(options.build).run, filter(is_about_order, cases)))
    tried = sum(counts.values()) - counts["skipped"] - counts["without a second order"]
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    print(f"{sum(counts[outcome] for outcome in SETTLED)} of {tried} settled")
    return 1 if counts["ordered"] or counts["FAILED"] or not tried else 0


if __name__ == "__main__":
    sys.exit(main())
