"""What `clrace run` costs on real programs with a warm cache: the processor time of the program,
the analyzer and its helpers together, against that of the program alone."""

from __future__ import annotations

import json
import operator
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from measure import Bench, Failed, Figures, Result, run
from real_programs import PROGRAMS, VARIABLES, command_of, require
from recording import against_bare, comparisons

LONG_SECONDS, MOST_RATIO, MOST_ADDED_SECONDS = 5, 1.3, 0.3


class Runner:
    """Runs one program at any length, with a cache of its own."""

    def __init__(self, bench: Bench, name: str, folder: str) -> None:
        self.bench, self.name, self.report = bench, name, Path(folder, "report.json")
        self.variables = {**VARIABLES, "XDG_CACHE_HOME": folder}

    def seconds(self, tool: str, count: int) -> float:
        command = command_of(self.bench, self.name, count)
        if tool == "bare":
            return run(command, self.variables).processor_seconds
        sample = run([self.bench.build / "bin/clrace", "run", "--format=json", "--output",
                      self.report, "--", *command], self.variables)
        if json.loads(self.report.read_text())["summary"]["launches_without_source"]:
            raise Failed("a kernel was not analysed")
        return sample.processor_seconds

    def in_turns(self, count: int) -> Figures:
        figures: Figures = {"bare": [], "clrace": []}
        for repeat in range(self.bench.repeats):
            for tool in sorted(figures, reverse=repeat % 2 == 1):
                figures[tool].append(self.seconds(tool, count))
        return figures

    def count_lasting(self, seconds: float, count: int) -> int:
        while (took := self.seconds("bare", count)) < seconds:
            count = int(count * 1.2 * seconds / took) + 1
        return count


def describe(figures: Figures, compare: Callable[[float, float], float], form: str) -> str:
    return (f"bare {statistics.median(figures['bare']):.2f} s of processor time, "
            f"{comparisons(figures, compare, form)}")


def program_row(name: str, bench: Bench) -> Iterator[Result]:
    require(bench, name)
    with tempfile.TemporaryDirectory() as folder:
        runner, count = Runner(bench, name, folder), bench.scaled(PROGRAMS[name].short_count)
        runner.seconds("clrace", count)  # fills the caches, the program's own too
        short = runner.in_turns(count)
        yield Result(f"clrace run, {name}, short", describe(short, operator.sub, "+.2f"),
                     f"<= +{MOST_ADDED_SECONDS} s",
                     against_bare(short, operator.sub) <= MOST_ADDED_SECONDS)
        long = runner.in_turns(runner.count_lasting(LONG_SECONDS * bench.scale, count))
        yield Result("  long", describe(long, operator.truediv, ".2f"), f"<= {MOST_RATIO}x",
                     against_bare(long, operator.truediv) <= MOST_RATIO)


ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    f"run-{name}": partial(program_row, name) for name in PROGRAMS
}
