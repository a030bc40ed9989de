"""Runs a command bare and under each tool in turn, so that drift falls on all alike."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Mapping, Sequence

MIB = 1 << 20
# A shared machine changes speed within a second, so a loop is cut into this many short rounds.
ROUNDS = 20

# For each tool, its figure in each repeat.
Figures = dict[str, list[float]]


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
    processor_seconds: float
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
        return Sample(seconds, usage.ru_maxrss * 1024, output.read(),
                      usage.ru_utime + usage.ru_stime)


class Loop:
    """A callbench process that runs a round when asked, and otherwise sleeps."""

    def __init__(self, child: subprocess.Popen[str]) -> None:
        assert child.stdin and child.stdout
        self.requests, self.answers = child.stdin, child.stdout
        self.await_round()

    def await_round(self) -> float:
        output = ""
        for line in self.answers:
            if line.startswith("wall_ns="):
                return float(line.partition("=")[2])
            output += line
        raise Failed(f"callbench failed:\n{output[-2000:]}")

    def run_round(self) -> float:
        print(file=self.requests, flush=True)
        return self.await_round()


def folder_size(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).rglob("*"))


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
        if tool == "standard":
            return {**self.variables("clrace", folder), "CLRACE_LEVEL": tool}
        if tool == "peer":
            return {"LD_PRELOAD": str(self.peer), "OPENCV_OPENCL_RUNTIME": str(self.peer),
                    "CLI_OpenCLFileName": self.loader(), "CLI_DumpDir": folder,
                    "CLI_CallLogging": "1", "CLI_CallLoggingThreadId": "1",
                    "CLI_CallLoggingElapsedTime": "1", "CLI_LogToFile": "1"}
        return {}

    @contextmanager
    def log_folder(self, tool: str) -> Iterator[str]:
        with tempfile.TemporaryDirectory() as folder:
            yield folder
            if tool != "bare" and folder_size(folder) == 0:
                raise Failed(f"{tool} recorded nothing")

    def once(self, tool: str, command: Sequence[object],
             variables: Mapping[str, str] | None = None) -> Sample:
        with self.log_folder(tool) as folder:
            sample = run(command, {**(variables or {}), **self.variables(tool, folder)})
            sample.log_bytes = folder_size(folder)
        return sample

    def rotated_tools(self, turn: int) -> list[str]:
        shift = turn % len(self.tools)
        return self.tools[shift:] + self.tools[:shift]

    def time_program(self, command: Sequence[object], variables: Mapping[str, str]) -> Figures:
        """Nanoseconds for whole runs, after one bare run to fill the caches."""
        self.once("bare", command, variables)
        figures: Figures = {tool: [] for tool in self.tools}
        for repeat in range(self.repeats):
            for tool in self.rotated_tools(repeat):
                figures[tool].append(self.once(tool, command, variables).seconds * 1e9)
        return figures

    @contextmanager
    def start_loop(self, tool: str, arguments: Sequence[object]) -> Iterator[Loop]:
        with self.log_folder(tool) as folder, subprocess.Popen(
                [str(word) for word in (self.callbench, *arguments)], text=True,
                env={**os.environ, **self.variables(tool, folder)}, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            yield Loop(child)
            child.communicate()

    def time_loop(self, arguments: Mapping[str, Sequence[object]]) -> Figures:
        """Nanoseconds for an iteration. In each repeat, a new process for each tool takes its
        rounds in turn. Their mean counts, since only some rounds pay for new trace pages."""
        figures: Figures = {tool: [] for tool in self.tools}
        for repeat in range(self.repeats):
            with ExitStack() as stack:
                loops = {tool: stack.enter_context(self.start_loop(tool, arguments[tool]))
                         for tool in self.rotated_tools(repeat)}
                means = dict.fromkeys(self.tools, 0.0)
                for turn in range(ROUNDS):
                    for tool in self.rotated_tools(turn):
                        means[tool] += loops[tool].run_round() / ROUNDS
            for tool, mean in means.items():
                figures[tool].append(mean)
        return figures
