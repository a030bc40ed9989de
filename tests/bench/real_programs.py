"""The programs that are measured whole. Each takes a count, by which its length grows."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from measure import Bench, Failed, Unavailable, run

VARIABLES = {"OPENCV_OPENCL_DEVICE": ":ALL:0"}


@dataclass
class Program:
    command: str
    short_count: int  # for about half a second
    loads_library: bool = False  # at run time, so that it may be missing


PROGRAMS = {
    "clfft": Program("clFFT-client -c -x 256 -y 256 -p {count}", 200),
    "clblast": Program("{build}/tests/bench/solver {count}", 500, True),
    "opencv": Program("/usr/bin/python3 {here}/opencv_filters.py {count}", 100, True),
    "ffmpeg": Program("ffmpeg -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc "
                      "-frames:v {count} -vf format=rgba,hwupload,unsharp_opencl,transpose_opencl,"
                      "hwdownload,format=rgba -f md5 -", 10),
    "pipeline": Program("{build}/tests/bench/pipeline {count}", 50),
}


def command_of(bench: Bench, name: str, count: int) -> list[str]:
    return [word.format(build=bench.build.resolve(), here=Path(__file__).parent, count=count)
            for word in PROGRAMS[name].command.split()]


def require(bench: Bench, name: str) -> None:
    """With a count of 0, a program only loads its libraries."""
    command = command_of(bench, name, 0)
    if not shutil.which(command[0]):
        raise Unavailable(f"no {command[0]}; ./dev programs installs it")
    try:
        if PROGRAMS[name].loads_library:
            run(command, VARIABLES)
    except Failed as error:
        raise Unavailable(f"no {name}; ./dev programs installs it") from error
