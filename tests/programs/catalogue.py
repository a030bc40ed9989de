"""The real programs that run under clrace, as Debian packages them."""

import sysconfig
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIBRARIES = Path("/usr/lib") / (sysconfig.get_config_var("MULTIARCH") or "")
PYTHON = "/usr/bin/python3"  # the one that sees Debian's modules
PYOPENCL_EXAMPLES = Path("/usr/share/doc/python-pyopencl-doc/examples")


@dataclass
class Program:
    """Commands whose exit status and whose matches of `result` clrace must not change."""

    name: str
    packages: list
    commands: list
    result: str  # must match, so that two runs cannot agree by failing alike
    variables: dict = field(default_factory=dict)
    caches_binaries: bool = False  # its second run hides the source, so that is checked as well
    may_fail: bool = False  # a conformance test, which the driver itself may not pass
    real_bugs: dict = field(default_factory=dict)  # by executable; each is reduced to a case


def pyopencl(name, examples):
    # The examples draw random numbers and print timings; each checks its own result or is seeded.
    seeded = ("import numpy, runpy, sys; numpy.random.seed(1); sys.argv.pop(0); "
              "runpy.run_path(sys.argv[0], run_name='__main__'); print('ended')")
    commands = [[PYTHON, "-c", seeded, PYOPENCL_EXAMPLES / f"{each}.py"] for each in examples]
    return Program(name, ["python3-pyopencl", "python-pyopencl-doc", "python3-mako"], commands,
                   r"(?s)\A.*ended", {"PYOPENCL_CTX": "0"}, caches_binaries=True)


def opencv(name, threads):
    return Program(name, ["python3-opencv"], [[PYTHON, HERE / "opencv_pipeline.py", threads]],
                   r"digest \w+", {"OPENCV_OPENCL_DEVICE": ":CPU:0"}, caches_binaries=True)


def ffmpeg(filters):
    return ["ffmpeg", "-v", "error", "-init_hw_device", "opencl=o:0.0", "-filter_hw_device", "o",
            "-f", "lavfi", "-i", "testsrc=d=2", "-vf",
            f"format=rgba,hwupload,{filters},hwdownload,format=rgba", "-f", "md5", "-"]


def piglit_tests():
    folder = LIBRARIES / "piglit/bin"
    return [[test] for kind in ("api", "custom") for test in sorted(folder.glob(f"cl-{kind}-*"))]


PROGRAMS = [
    Program("clpeak", ["clpeak"], [["clpeak", "--kernel-latency"]], r"Kernel launch latency",
            real_bugs={"clpeak": ["uninitialized-read error"]}),
    pyopencl("pyopencl-demo", ["demo"]),
    pyopencl("pyopencl", ["demo_array", "demo_array_svm", "demo_elementwise", "demo-struct-reduce",
                          "demo_meta_template", "narray", "svm"]),
    opencv("opencv", "1"),
    opencv("opencv-threads", "4"),
    Program("ffmpeg", ["ffmpeg"],
            [ffmpeg("unsharp_opencl,transpose_opencl"), ffmpeg("avgblur_opencl=3,sobel_opencl")],
            r"MD5=\w+"),
    Program("silx", ["python3-silx", "python3-pyopencl", "python3-mako"],
            [[PYTHON, HERE / "silx_operations.py"]], r"digest \w+", {"PYOPENCL_CTX": "0"},
            real_bugs={"python3": ["out-of-bounds error", *["work-item-race error"] * 4,
                                   *["work-item-race warning"] * 3]}),
    Program("clblast", ["clblast-tests"],
            [[f"clblast_test_x{routine}"] for routine in ("dot", "axpy", "nrm2", "ger")],
            r"\d+ test\(s\) \w+"),
    Program("clfft", ["clfft-client"], [["clFFT-client", "-x", "256", "-y", "256"]],
            r"Client Test \*+PASS"),
    Program("hashcat", ["hashcat"],
            [["hashcat", "-b", "-m", "0", "-D", "1", "--force", "--quiet", "-n", "64", "-u", "64"]],
            r"Speed\.#1", caches_binaries=True,
            real_bugs={"hashcat": ["access-violation error"] * 8}),
    Program("starpu", ["starpu-examples"],
            [[LIBRARIES / "starpu/examples" / each] for each in ("vector_scal", "block")],
            r"Computation is correct|TEST PASSED",
            {"STARPU_OPENCL_ON_CPUS": "1", "STARPU_NCPU": "0", "STARPU_NOPENCL": "1"}),
    Program("piglit", ["piglit"], piglit_tests(), r'PIGLIT: \{"result": "\w+"', may_fail=True,
            real_bugs={"cl-custom-flush-after-enqueue-kernel": ["work-item-race warning"],
                       "cl-api-enqueue-migrate-mem-objects": ["pending-at-exit warning"]}),
]
