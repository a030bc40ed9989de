"""What `clrace run --level full` costs beside Oclgrind.

Oclgrind takes minutes, so it runs once: its figures stay in oclgrind.json in the build folder until
that file is removed.
"""

from __future__ import annotations

import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from measure import MIB, Bench, Failed, Result, Unavailable, run

# The elements for each kernel of kernels.c.
SIZES = {"add": 6_000_000, "multiply": 65_000, "sum": 2_000_000, "count": 10_000_000,
         "gather": 4_800_000}
LEAST_GAIN = 30
ELEMENT_BYTES = 4
MOST_STEEPENING = 1.25
SAMPLE_SECONDS = 0.01


def command_for(bench: Bench, kernel: str, elements: int) -> list[str]:
    program = bench.build / "tests/bench/kernels"
    if not program.exists():
        raise Unavailable(f"needs {program}")
    return [str(program), kernel, str(bench.scaled(elements))]


def under_clrace(bench: Bench, report: Path, command: list[str]) -> list[str]:
    return [str(bench.build / "bin/clrace"), "run", "--level=full", "--format=json",
            f"--output={report}", "--", *command]


def processor_seconds(bench: Bench, command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        sample = run(under_clrace(bench, report, command))
        if json.loads(report.read_text())["summary"]["not_checked"]:
            raise Failed("the launch was not checked whole")
    return sample.processor_seconds


def note_peaks(process: int, peaks: dict[int, int]) -> None:
    """Of a process and its descendants."""
    with suppress(OSError):
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
        if found:
            peaks[process] = int(found[1]) * 1024
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            for child in children.read_text().split():
                note_peaks(int(child), peaks)


def peak_bytes(bench: Bench, command: list[str]) -> int:
    """The program, the analyzer and its helpers can run at once, so their peaks add up."""
    peaks: dict[int, int] = {}
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            under_clrace(bench, Path(folder, "report.json"), command),
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            note_peaks(child.pid, peaks)
            time.sleep(SAMPLE_SECONDS)
    if child.returncode:
        raise Failed(f"{' '.join(command)} ended with status {child.returncode}")
    return sum(peaks.values())


def under_oclgrind(bench: Bench, command: list[str]) -> tuple[float, float]:
    """Its processor seconds and peak bytes."""
    path, key = bench.build / "oclgrind.json", " ".join(command[1:])
    kept: dict[str, tuple[float, float]] = json.loads(path.read_text()) if path.exists() else {}
    if key not in kept:
        if not shutil.which("oclgrind"):
            raise Unavailable("needs Oclgrind")
        sample = run(["oclgrind", "--data-races", "--uninitialized", *command])
        kept[key] = sample.processor_seconds, sample.peak_bytes
        path.write_text(json.dumps(kept))
    return kept[key]


def kernel_row(kernel: str, bench: Bench) -> Iterator[Result]:
    command = command_for(bench, kernel, SIZES[kernel])
    peer_seconds, peer_peak = under_oclgrind(bench, command)
    processor_seconds(bench, command)  # fills the caches
    seconds = statistics.median(processor_seconds(bench, command) for _ in range(bench.repeats))
    gain = peer_seconds / seconds
    yield Result(f"kernel {kernel} at level full",
                 f"{seconds:.2f} s of processor time; Oclgrind {peer_seconds:.1f} s, {gain:.0f}x",
                 f">= {LEAST_GAIN}x", gain >= LEAST_GAIN)
    peak = peak_bytes(bench, command)
    yield Result("  peak memory", f"{peak / MIB:.0f} MiB; Oclgrind {peer_peak / MIB:.0f} MiB",
                 "less", peak < peer_peak)


def memory_row(bench: Bench) -> Iterator[Result]:
    """The kernel is run on its data, and reads all of its input."""
    commands = [command_for(bench, "gather", SIZES["gather"] * factor) for factor in (1, 4, 16)]
    processor_seconds(bench, commands[0])
    touched = [int(command[-1]) * ELEMENT_BYTES for command in commands]
    peaks = [peak_bytes(bench, command) for command in commands]
    first, second = ((peaks[i + 1] - peaks[i]) / (touched[i + 1] - touched[i]) for i in (0, 1))
    yield Result("memory at level full",
                 ", ".join(f"{peak / MIB:.0f} MiB for {size / MIB:.0f}"
                           for peak, size in zip(peaks, touched))
                 + f": {first:.1f}, then {second:.1f} a byte",
                 "linear", second <= MOST_STEEPENING * first)


ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    **{f"execute-{kernel}": partial(kernel_row, kernel) for kernel in SIZES},
    "execute-memory": memory_row,
}
