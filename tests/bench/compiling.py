"""How analysis grows with the code that a program builds, with an empty cache and a warm one."""

from __future__ import annotations

import json
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from growth import FACTOR, MOST_GROWTH
from measure import MIB, Bench, Failed, Result, Sample, Unavailable, run

# The smaller count of each load of programs.c.
LOADS = {"loops": 1000, "kernels": 50, "big-programs": 50}


def analyse(bench: Bench, trace: Path, cache: str) -> Sample:
    sample = run([bench.build / "bin/clrace", "analyze", "--format=json", trace],
                 {"XDG_CACHE_HOME": cache})
    if json.loads(sample.output)["summary"]["launches_without_source"]:
        raise Failed("a kernel was not analysed")
    return sample


def cold_and_warm(bench: Bench, load: str, count: int) -> tuple[list[Sample], list[Sample]]:
    program, vendors = bench.build / "tests/bench/programs", bench.build / "tests/driver/vendors"
    for needed in program, vendors:
        if not needed.exists():
            raise Unavailable(f"no {needed}")
    cold, warm = [], []
    with tempfile.TemporaryDirectory() as folder:
        run([program, load, count],
            {**bench.variables("clrace", folder), "OCL_ICD_VENDORS": f"{vendors}/"})
        trace, = Path(folder).glob("*.clrace")
        for repeat in range(bench.repeats):
            cold.append(analyse(bench, trace, f"{folder}/cache-{repeat}"))
            warm.append(analyse(bench, trace, f"{folder}/cache-{repeat}"))
    return cold, warm


def load_row(load: str, bench: Bench) -> Iterator[Result]:
    count = max(2, bench.scaled(LOADS[load]))
    small, large = (cold_and_warm(bench, load, size) for size in (count, FACTOR * count))
    for label, *pair in zip((f"{count} -> {FACTOR * count} {load}", "  warm cache"), small, large):
        before, after = (statistics.median(sample.processor_seconds for sample in samples)
                         for samples in pair)
        yield Result(label, f"analysis {before:.3f} -> {after:.3f} s of processor time, "
                     f"{after / before:.1f}x", f"<= {MOST_GROWTH}x", after <= MOST_GROWTH * before)
    least, most = (max(sample.peak_bytes for sample in cold) for cold, _ in (small, large))
    yield Result("  peak memory", f"{least / MIB:.0f} -> {most / MIB:.0f} MiB", "<= 256 MiB",
                 most <= 256 * MIB)


ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    f"compile-{load}": partial(load_row, load) for load in LOADS
}
