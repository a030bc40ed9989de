"""A plain build and install from a copy of the sources works once that copy is gone."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from installed import SOURCE, Installed, has_llvm, run


class FreshCopy(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name)
        cls.prefix = cls.scratch / "prefix"
        copy = cls.scratch / "a copy"
        for name in "layer", "analyzer", "docs":
            shutil.copytree(SOURCE / name, copy / name)
        for name in "CMakeLists.txt", "README.md":
            shutil.copy(SOURCE / name, copy)
        # Neither optimisation nor debug information, to save time.
        run("cmake", "-S", ".", "-B", "build", "-DCMAKE_BUILD_TYPE=None",
            f"-DCLRACE_LLVM={has_llvm()}", cwd=copy)
        run("cmake", "--build", "build", "--parallel", str(len(os.sched_getaffinity(0))), cwd=copy)
        run("cmake", "--install", "build", "--prefix", cls.prefix, cwd=copy)
        shutil.rmtree(copy)


if __name__ == "__main__":
    unittest.main()
