#!/usr/bin/env python3
"""Record real programs, and print how exact and how costly their kernels' footprints are.

usage: tests/kernel/survey.py BUILD_FOLDER [TRACE_FOLDER]
`./dev programs` installs the programs. With TRACE_FOLDER the traces are kept, for clrace analyze.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYTHON = "/usr/bin/python3"  # the one that sees Debian's modules
FILTERS = "unsharp_opencl,transpose_opencl,avgblur_opencl=3,sobel_opencl,erosion_opencl"
PROGRAMS = {
    "CLBlast": [[f"clblast_test_x{routine}"]
                for routine in ("dot", "axpy", "nrm2", "amax", "ger", "omatcopy")],
    "clFFT": [["clFFT-client", *shape.split()]
              for shape in ("-x 256 -y 256", "-x 8192 -b 2", "-x 262144",
                            "-x 60 -y 35 --inLayout 5 --outLayout 3 -o")],
    "OpenCV": [[PYTHON, HERE / "opencv_functions.py"]],
    "pyopencl": [[PYTHON, HERE / "pyopencl_algorithms.py"]],
    "ffmpeg": [["ffmpeg", "-init_hw_device", "opencl=o:0.0", "-filter_hw_device", "o", "-f",
                "lavfi", "-i", "testsrc=d=0.2", "-vf",
                f"format=rgba,hwupload,{FILTERS},hwdownload,format=rgba", "-f", "md5", "-"]],
}


def record(build: Path, trace: Path, command: list) -> Path:
    """An empty cache makes the program build from source; the driver keeps its own cache."""
    with tempfile.TemporaryDirectory() as cache:
        variables = {"PYOPENCL_CTX": "0", "OPENCV_OPENCL_DEVICE": ":CPU:0",
                     "POCL_CACHE_DIR": str(build / "cache/pocl"), **os.environ,
                     "XDG_CACHE_HOME": cache}
        done = subprocess.run([build / "bin/clrace", "record", "--trace", trace, "--", *command],
                              env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed with status {done.returncode}:\n{done.stderr}")
    return trace


def survey(build: Path, folder: Path) -> None:
    traces = {name: [record(build, folder / f"{name}-{number}.clrace", command)
                     for number, command in enumerate(commands)]
              for name, commands in PROGRAMS.items()}
    traces["all"] = [trace for each in traces.values() for trace in each]
    for name, each in traces.items():
        print(name, flush=True)
        subprocess.run([build / "tests/kernel/kernel_survey", *each], check=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[2] if len(sys.argv) == 3 else scratch)
        kept.mkdir(parents=True, exist_ok=True)
        survey(Path(sys.argv[1]).resolve(), kept)
