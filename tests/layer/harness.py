"""Runs programs under the layer, and reads their traces back through clrace."""
import collections
import json
import os
import pathlib
import re
import struct
import subprocess
import tempfile
import unittest

BUILD = pathlib.Path(os.environ["TEST_BUILD"])
LAYER = os.environ["TEST_LAYER"]
PROGRAMS = BUILD / "tests/layer"
FAULTS = PROGRAMS / "layer_faults"
STAND_IN = f"{BUILD}/tests/driver/vendors/"
CALLS = 5000

Line = collections.namedtuple("Line", "thread actor name arguments result")
Header = collections.namedtuple(
    "Header", "magic version first_chunk run_id size stop_ns stop exited pid rank has_host_hooks")


def environment(**variables):
    """This process's, without anything of clrace's. None removes a variable."""
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith(("CLRACE_", "LD_PRELOAD", "OPENCL_LAYERS"))}
    return {name: str(value) for name, value in {**kept, **variables}.items() if value is not None}


def clrace(*arguments):
    return subprocess.run([BUILD / "bin/clrace", *arguments], env=environment(),
                          capture_output=True, text=True, timeout=60)


def dump(path):
    result = clrace("dump", path)
    assert result.returncode == 0, result.stderr
    assert not result.stderr or header(path).stop, result.stderr
    pattern = r"^\S+ thread (\d+) actor (\d+) (\S+?)\((.*)\) (?:= (\S+) in .*|(.*))$|" \
              r"^\S+ thread (\d+) actor (\d+) (\S+?)\((.*)\)$"
    return [Line(*found[:4], found[4] or found[5]) if found[0] else Line(*found[6:], "")
            for found in re.findall(pattern, result.stdout, re.MULTILINE)]


def calls(path):
    return [line for line in dump(path) if not line.name.startswith("[")]


def finishes(path):
    return sum(line.name == "clFinish" and line.result == "0" for line in dump(path))


def header(path):
    with open(path, "rb") as file:
        return Header(*struct.unpack("<8sIIQQQIIIiI", file.read(60)))


def summary(path):
    return json.loads(clrace("analyze", "--format", "json", path).stdout)["summary"]


class LayerTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name).resolve()
        self.trace = self.folder / "t.clrace"

    def variables(self, **changes):
        return environment(**{"LD_PRELOAD": LAYER, "CLRACE_TRACE": "t.clrace",
                              "OCL_ICD_VENDORS": STAND_IN, **changes})

    def run_traced(self, *command, status=0, says=None, **changes):
        """Checks the exit status, and that stderr is empty or one line that matches `says`."""
        result = subprocess.run(command, cwd=self.folder, env=self.variables(**changes),
                                capture_output=True, text=True, timeout=60)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertRegex(result.stderr, rf"\Aclrace: .*{says}.*\n\Z" if says else r"\A\Z")
        return result.stdout

    def files(self):
        return sorted(str(path.relative_to(self.folder))
                      for path in self.folder.rglob("*") if path.is_file())
