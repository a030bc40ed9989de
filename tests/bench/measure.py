"""Runs a command bare and under each tool in turn, so that drift falls on all alike."""

from __future__ import annotations

import os
import shlex
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Mapping, Sequence

MIB = 1 << 20


class Unavailable(Exception):
    """This machine lacks what a row needs."""


class Failed(Exception):
    """A measurement would be meaningless."""


@dataclass
class Result:
    """A line of the table."""

    label: str
    figures: str
    target: str
    met: bool


@dataclass
class Sample:
    """One run of a command."""

    seconds: float
    peak_bytes: int
    output: str
    log_bytes: int = 0

    def value(self, key: str) -> str:
        return dict(line.split("=", 1) for line in self.output.splitlines() if "=" in line)[key]


def run(command: Sequence[object], variables: Mapping[str, str] | None = None) -> Sample:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+", errors="replace") as output, \
            tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(words, env={**os.environ, **(variables or {})},
                                 stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            raise Failed(f"{shlex.join(words)} failed:\n{errors.read()[-2000:]}")
        return Sample(seconds, usage.ru_maxrss * 1024, output.read())


@dataclass
class Bench:
    """The tools under comparison, and how hard to work."""

    layer: Path
    build: Path
    callbench: Path
    peer: Path | None
    repeats: int
    scale: float
    threads: int
    tools: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.tools = ["bare", "clrace"] + (["peer"] if self.peer else [])

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def loader(self) -> str:
        """The path of the ICD loader, to which the peer forwards."""
        libraries = run(["ldd", self.callbench]).output.splitlines()
        return next(line.split()[2] for line in libraries if "libOpenCL" in line)

    def variables(self, tool: str, folder: str) -> dict[str, str]:
        if tool == "clrace":
            return {"LD_PRELOAD": str(self.layer), "CLRACE_TRACE": f"{folder}/"}
        if tool == "peer":
            return {"LD_PRELOAD": str(self.peer), "OPENCV_OPENCL_RUNTIME": str(self.peer),
                    "CLI_OpenCLFileName": self.loader(), "CLI_DumpDir": folder,
                    "CLI_CallLogging": "1", "CLI_CallLoggingThreadId": "1",
                    "CLI_CallLoggingElapsedTime": "1", "CLI_LogToFile": "1"}
        return {}

    def once(self, tool: str, command: Sequence[object],
             variables: Mapping[str, str] | None = None) -> Sample:
        with tempfile.TemporaryDirectory() as folder:
            sample = run(command, {**(variables or {}), **self.variables(tool, folder)})
            sample.log_bytes = sum(path.stat().st_size for path in Path(folder).rglob("*"))
        if tool != "bare" and sample.log_bytes == 0:
            raise Failed(f"{tool} recorded nothing of {command[0]}")
        return sample

    def medians(self, figure: Callable[[str], float]) -> dict[str, float]:
        """Takes each tool's figure in rotating order, after one bare run to fill the caches."""
        figure("bare")
        figures: dict[str, list[float]] = {tool: [] for tool in self.tools}
        for repeat in range(self.repeats):
            shift = repeat % len(self.tools)
            for tool in self.tools[shift:] + self.tools[:shift]:
                figures[tool].append(figure(tool))
        return {tool: statistics.median(values) for tool, values in figures.items()}
