"""The Debian package declares what it needs, and works wherever it is unpacked."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from installed import Installed, run
from support import BUILD, HAS_LLVM, ROOT


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs Debian's packaging tools")
class Package(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name)
        run("cpack", "-B", cls.scratch, cwd=BUILD)
        (cls.package,) = cls.scratch.glob("clrace_*.deb")
        run("dpkg-deb", "--extract", cls.package, cls.scratch / "root")
        cls.prefix = cls.scratch / "root/usr"

    def field(self, name):
        text = run("dpkg-deb", "--field", self.package, name).stdout
        return [entry.split()[0] for entry in text.split(",") if entry.strip()]

    def test_depends_on_its_libraries(self):
        self.assertLessEqual({"libc6", "libjansson4"}, set(self.field("Depends")))

    @unittest.skipUnless(HAS_LLVM, "built without LLVM")
    def test_depends_on_the_clang_of_its_llvm(self):
        depends = self.field("Depends")
        (version,) = set(re.findall(r"libllvm(\d+)", " ".join(depends)))
        self.assertIn(f"clang-{version}", depends)
        self.assertEqual(self.field("Recommends"), [f"llvm-spirv-{version}"])

    def test_holds_the_manuals_and_completion(self):
        for name in ("man/man1/clrace.1.gz", "bash-completion/completions/clrace",
                     "doc/clrace/README.md", "doc/clrace/docs/rules/deadlock.md"):
            self.assertTrue((self.prefix / "share" / name).is_file(), name)

    def test_a_cmake_project_runs_its_tests_under_clrace(self):
        build = self.scratch / "consumer"
        run("cmake", "-S", ROOT / "tests/install/consumer", "-B", build,
            f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DEXAMPLE={ROOT}/docs/examples/gain.c")
        run("cmake", "--build", build)
        run("ctest", "--no-tests=error", "-R", "^fixed$", cwd=build)
        run("ctest", "--no-tests=error", "-R", "^disabled$", cwd=build)
        failed = run("ctest", "-R", "^racy$", "--output-on-failure", status=8, cwd=build)
        self.assertIn("error: memory-race", failed.stdout)
        for ending in "sarif", "html":
            self.assertIn("a read can overtake", (build / f"racy.clrace.{ending}").read_text())
        words = run("ctest", "-R", "^odd-words$", "--verbose", cwd=build)
        self.assertIn('<a;b><><NAME><say "${x}">', words.stdout)
