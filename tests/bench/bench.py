#!/usr/bin/env python3
"""Measures what recording and analysis cost, and says which targets are met.

Exit status: 0 if every row that could run was measured, met or not; 1 if a run failed.
"""

from __future__ import annotations

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

import analysis
import compiling
import executing
import growth
import recording
import whole_run
from measure import Bench, Failed, Unavailable, run

HERE = Path(__file__).resolve().parent
GROUPS = {"recording": recording.CALL_ROWS, "programs": recording.PROGRAM_ROWS,
          "whole-run": whole_run.ROWS, "analysis": analysis.ROWS, "growth": growth.ROWS,
          "compiling": compiling.ROWS, "executing": executing.ROWS}
ROWS = {name: row for rows in GROUPS.values() for name, row in rows.items()}


def positive(text: str) -> int:
    if int(text) <= 0:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {group}: {' '.join(rows)}" for group, rows in GROUPS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog=f"groups and their rows:\n{listing}\n\nThe recording rows need only a C compiler "
        "(CC, CFLAGS, LDFLAGS), OpenCL's headers and loader,\nand libclrace.so. They use the first "
        "platform; choose one with OCL_ICD_VENDORS.\nTraces go to TMPDIR.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="rows or groups (default: all)")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build", metavar="FOLDER")
    parser.add_argument("--layer", type=Path, metavar="FILE",
                        help="libclrace.so (default: that of the build)")
    parser.add_argument("--peer", type=Path, metavar="FILE",
                        help="libOpenCL.so of Intel's OpenCL Intercept Layer, to run its text log")
    parser.add_argument("--repeats", type=positive, default=7, metavar="N",
                        help="runs behind each median (default: 7)")
    parser.add_argument("--threads", type=positive, default=min(8, len(os.sched_getaffinity(0))),
                        metavar="N", help="for the threads row (default: the cores, at most 8)")
    parser.add_argument("--scale", type=float, default=1, metavar="X",
                        help="multiplies every count; the targets are meant for 1")
    options = parser.parse_args()
    for name in options.rows:
        if name not in ROWS and name not in GROUPS:
            parser.error(f"no row '{name}'; the groups and rows are\n{listing}")
    options.rows = [row for name in options.rows or GROUPS for row in GROUPS.get(name, [name])]
    options.layer = options.layer or next(options.build.glob("lib*/**/libclrace.so"),
                                          options.build / "lib/libclrace.so")
    for library in options.layer, options.peer:
        if library and not library.is_file():
            parser.error(f"{library}: no such file")
    return options


def compile_callbench(output: Path) -> None:
    def words(variable: str, default: str = "") -> list[str]:
        return shlex.split(os.environ.get(variable, default))

    # A GPU driver brings libOpenCL.so.1, but not always the link that -lOpenCL needs.
    run([*words("CC", "cc"), "-O2", "-g", "-pthread", *words("CFLAGS"), HERE / "callbench.c",
         *words("LDFLAGS"), "-l:libOpenCL.so.1", "-o", output])


def print_row(name: str, bench: Bench) -> bool:
    try:
        for result in ROWS[name](bench):
            verdict = "met" if result.met else "MISSED"
            print(f"{verdict:8}{result.label:32}{result.figures:62} {result.target}", flush=True)
    except Unavailable as reason:
        print(f"{'skipped':8}{name:32}{reason}", flush=True)
    except Failed as reason:
        print(f"{'FAILED':8}{name:32}{reason}", flush=True)
        return False
    return True


def main() -> int:
    options = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.layer.resolve(), options.build, Path(folder, "callbench"),
                      options.peer and options.peer.resolve(), options.repeats, options.scale,
                      options.threads)
        if any(name not in analysis.ROWS for name in options.rows):
            try:
                compile_callbench(bench.callbench)
                print("platform:", run([bench.callbench, "launch", 1]).value("platform"))
            except Failed as reason:
                sys.exit(f"bench: {reason}")
        print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}; "
              f"medians of {bench.repeats} runs, scale {bench.scale:g}\n", flush=True)
        return 0 if all([print_row(name, bench) for name in options.rows]) else 1


if __name__ == "__main__":
    sys.exit(main())
