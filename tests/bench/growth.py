"""How the trace and its analysis grow with a program's threads, queues, columns and objects."""

from __future__ import annotations

import json
import statistics
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from measure import MIB, Bench, Failed, Result, Unavailable, run

# The smaller count of each load of growth.c.
LOADS = {"threads": 100, "locked-threads": 100, "locked-queues": 100, "thread-waves": 100,
         "columns": 2000, "tiles": 2000, "strided-launches": 2000, "mappings": 2000,
         "chained-queues": 1000, "pending-queues": 1000, "racing-queues": 1000,
         "sub-buffers": 2000, "user-events": 2000}
FACTOR, MOST_GROWTH = 10, 12


@dataclass
class Cost:
    seconds: float
    peak_bytes: int
    trace_bytes: int


def check_verdict(load: str, text: str) -> None:
    report = json.loads(text)
    found = [f"{finding['rule']} {finding['severity']}" for finding in report["findings"]]
    if found != (["memory-race error"] if load == "racing-queues" else []):
        raise Failed(f"wrong findings: {', '.join(found) or 'none'}")


def costs_of(bench: Bench, load: str, counts: list[int]) -> list[Cost]:
    """The sizes take turns, so that a change in the machine's speed falls on all alike."""
    clrace, program = bench.build / "bin/clrace", bench.build / "tests/bench/growth"
    for needed in clrace, program:
        if not needed.exists():
            raise Unavailable(f"no {needed}")
    with tempfile.TemporaryDirectory() as folder:
        traces = [Path(folder, f"{count}.clrace") for count in counts]
        for count, trace in zip(counts, traces):
            run([program, load, count],
                {**bench.variables("clrace", folder), "CLRACE_TRACE": str(trace)})
        rounds = [[run([clrace, "analyze", "--format=json", "--fail-on=never", trace])
                   for trace in traces] for _ in range(bench.repeats)]
        for sample in rounds[0]:
            check_verdict(load, sample.output)
        return [Cost(statistics.median(sample.processor_seconds for sample in samples),
                     max(sample.peak_bytes for sample in samples), trace.stat().st_size)
                for trace, samples in zip(traces, zip(*rounds))]


def load_row(load: str, bench: Bench) -> Iterator[Result]:
    count = max(2, bench.scaled(LOADS[load]))
    small, large = costs_of(bench, load, [count, FACTOR * count])
    times, growth = large.seconds / small.seconds, large.trace_bytes / small.trace_bytes
    yield Result(f"{count} -> {FACTOR * count} {load}",
                 f"analysis {small.seconds:.3f} -> {large.seconds:.3f} s of processor time, "
                 f"{times:.1f}x", f"<= {MOST_GROWTH}x", times <= MOST_GROWTH)
    yield Result("  peak memory", f"{small.peak_bytes / MIB:.0f} -> {large.peak_bytes / MIB:.0f} "
                 "MiB", "<= 256 MiB", large.peak_bytes <= 256 * MIB)
    yield Result("  trace", f"{small.trace_bytes / MIB:.2f} -> {large.trace_bytes / MIB:.2f} MiB, "
                 f"{growth:.1f}x", f"<= {MOST_GROWTH}x", growth <= MOST_GROWTH)


ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    f"grow-{load}": partial(load_row, load) for load in LOADS
}
