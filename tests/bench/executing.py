"""What `clrace run --level full` costs beside Oclgrind, which takes minutes and so runs once."""

from __future__ import annotations

import json
import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from measure import MIB, Bench, Failed, Result, Sample, Unavailable, run

# The elements for each kernel of kernels.c.
SIZES = {"add": 6_000_000, "multiply": 65_000, "sum": 2_000_000, "count": 10_000_000,
         "gather": 4_800_000}
LEAST_GAIN = 30


def checked_whole(bench: Bench, command: list[object]) -> Sample:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        sample = run([bench.build / "bin/clrace", "run", "--level=full", "--format=json",
                      "--output", report, "--", *command])
        if json.loads(report.read_text())["summary"]["not_checked"]:
            raise Failed("the launch was not checked whole")
    return sample


def kernel_row(kernel: str, bench: Bench) -> Iterator[Result]:
    program = bench.build / "tests/bench/kernels"
    if not program.exists() or not shutil.which("oclgrind"):
        raise Unavailable(f"needs {program} and Oclgrind")
    command: list[object] = [program, kernel, bench.scaled(SIZES[kernel])]
    run(command)  # fills the driver's cache
    samples = [checked_whole(bench, command) for _ in range(bench.repeats)]
    peer = run(["oclgrind", "--data-races", "--uninitialized", *command])
    seconds = statistics.median(sample.processor_seconds for sample in samples)
    gain = peer.processor_seconds / seconds
    yield Result(f"kernel {kernel} at level full",
                 f"{seconds:.2f} s of processor time; Oclgrind {peer.processor_seconds:.1f} s, "
                 f"{gain:.0f}x", f">= {LEAST_GAIN}x", gain >= LEAST_GAIN)
    peak = max(sample.peak_bytes for sample in samples)
    yield Result("  peak memory", f"{peak / MIB:.0f} MiB; Oclgrind {peer.peak_bytes / MIB:.0f} MiB",
                 "less", peak < peer.peak_bytes)


ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    f"execute-{kernel}": partial(kernel_row, kernel) for kernel in SIZES
}
