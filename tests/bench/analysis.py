"""What analysis costs, on generated traces of 1 and 10 million calls."""

from __future__ import annotations

import json
import statistics
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from measure import MIB, Bench, Failed, Result, Unavailable, run

SHAPES = ("launch", "ranges", "scattered-ranges", "chains", "leaked-events", "pairs", "threads",
          "readers", "offsets", "race")
SMALL, LARGE = 1_000_000, 10_000_000


@dataclass
class Cost:
    seconds: float
    peak_bytes: int
    counts: dict[str, int]


def check_report(shape: str, text: str, calls: int) -> dict[str, int]:
    """A quick analysis is worth nothing if it stops early or gives the wrong verdict."""
    report = json.loads(text)
    counts: dict[str, int] = report["summary"]
    found = [f"{finding['rule']} {finding['severity']}" for finding in report["findings"]]
    if found != (["memory-race error"] if shape == "race" else []):
        raise Failed(f"wrong findings: {', '.join(found) or 'none'}")
    if counts["calls"] < calls or counts["truncated"] or counts["launches_without_source"]:
        raise Failed(f"not all of {calls} calls were analysed: {counts}")
    return counts


def analyse(bench: Bench, shape: str, sizes: list[int]) -> list[Cost]:
    """The sizes take turns, so that a change in the machine's speed falls on all alike."""
    clrace, generator = bench.build / "bin/clrace", bench.build / "tests/bench/tracegen"
    for program in clrace, generator:
        if not program.exists():
            raise Unavailable(f"no {program}")
    with tempfile.TemporaryDirectory() as folder:
        traces = [Path(folder, f"{calls}.clrace") for calls in sizes]
        for calls, trace in zip(sizes, traces):
            run([generator, shape, calls, trace])
        rounds = [[run([clrace, "analyze", "--format=json", "--fail-on=never", trace])
                   for trace in traces] for _ in range(bench.repeats)]
    return [Cost(statistics.median(sample.processor_seconds for sample in samples),
                 max(sample.peak_bytes for sample in samples),
                 check_report(shape, samples[0].output, calls))
            for calls, samples in zip(sizes, zip(*rounds))]


def shape_row(shape: str, bench: Bench) -> Iterator[Result]:
    small, large = analyse(bench, shape, [bench.scaled(SMALL), bench.scaled(LARGE)])
    unit, least = ("calls", 5) if shape == "launch" else ("commands", 1)
    rate = large.counts[unit] / large.seconds / 1e6
    yield Result(f"analysis of {shape}", f"{rate:.2f} million {unit} a second", f">= {least}",
                 rate >= least)
    times = large.seconds / small.seconds
    yield Result("  10 times the calls", f"{small.seconds:.2f} -> {large.seconds:.2f} s, "
                 f"{times:.1f}x", "<= 11x", times <= 11)
    yield Result("  peak memory", f"{small.peak_bytes / MIB:.0f} -> {large.peak_bytes / MIB:.0f} "
                 "MiB", "<= 256 MiB", large.peak_bytes <= 256 * MIB)


ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    f"analyse-{shape}": partial(shape_row, shape) for shape in SHAPES
}
