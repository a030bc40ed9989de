"""A plain build and install from a copy of the sources works once that copy is gone."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from installed import Installed, run
from support import HAS_LLVM, ROOT


class FreshCopy(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name)
        cls.prefix = cls.scratch / "prefix"
        copy = cls.scratch / "a copy"
        for name in "layer", "analyzer", "docs":
            shutil.copytree(ROOT / name, copy / name)
        for name in "CMakeLists.txt", "README.md":
            shutil.copy(ROOT / name, copy)
        # Neither optimisation nor debug information, to save time.
        run("cmake", "-S", ".", "-B", "build", "-DCMAKE_BUILD_TYPE=None",
            f"-DCLRACE_LLVM={HAS_LLVM}", cwd=copy)
        run("cmake", "--build", "build", "--parallel", str(len(os.sched_getaffinity(0))), cwd=copy)
        run("cmake", "--install", "build", "--prefix", cls.prefix, cwd=copy)
        shutil.rmtree(copy)
