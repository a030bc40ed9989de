"""Stacks are whole and right, wherever the call is made."""

import re
import subprocess
import unittest
from pathlib import Path

from observed import LAYER, PROGRAMS, STAND_IN, ObservedTest

SCRIPT = Path(__file__).resolve().with_name("python_frames.py")
PLUGINS = ("first_plugin.so", "second_plugin.so")


def own_functions(site):
    names = [frame.get("function", "").split(".")[0] for frame in site["stack"]
             if Path(frame["module"]).name in ("stacks", *PLUGINS)]
    return " ".join(name for name in names if name != "_start")


class Stacks(ObservedTest):
    def check_awkward_places(self, **options):
        run = self.run_program("stacks", "racy", *(PROGRAMS / name for name in PLUGINS), **options)
        self.assertEqual(run.stdout, "same address\n")
        sites = [finding["sites"][0] for finding in run.findings()]
        self.assertEqual({own_functions(site) for site in sites}, {
            "lend in_constructor",
            "lend with_frame_pointer realigned main",
            "lend in_handler interrupted main",
            "lend in_first plugin_run load_and_run main",
            "lend in_second plugin_run load_and_run main",
            "lend on_small_stack",
        })
        modules = {Path(frame["module"]).name for site in sites for frame in site["stack"]}
        self.assertFalse({name for name in modules if name.startswith(("libclrace", "libOpenCL"))})

    def test_preloaded(self):
        self.check_awkward_places()

    def test_as_a_layer(self):
        self.check_awkward_places(preload=None, OPENCL_LAYERS=LAYER)

    def test_each_of_many_like_paths_gets_its_own(self):
        for options in {}, {"preload": None, "OPENCL_LAYERS": LAYER}:
            run = self.run_program("paths", "fixed", **STAND_IN, **options)
            recorded = subprocess.check_output([PROGRAMS / "print_stacks", run.trace], text=True)
            self.assertGreater(len(set(run.stdout.splitlines())), 500)
            for pair in zip(recorded.splitlines(), run.stdout.splitlines(), strict=True):
                self.assertEqual(*pair)

    def test_python(self):
        run = self.run_program("/usr/bin/python3", SCRIPT, PYOPENCL_CTX="0")
        self.assertEqual(run.stdout, "caught False\ncaught True\n")
        lines = SCRIPT.read_text().splitlines()
        [race] = run.findings()
        places = [[(frame["function"], lines[frame["line"] - 1].rpartition("# ")[2])
                   for frame in site["stack"] if frame["script"]] for site in race["sites"]]
        self.assertEqual(places, [[("inner", "inner"), ("outer", "outer"), ("<module>", "first")],
                                  [("<module>", "second")]])

    def test_python_code_is_not_kept_alive_or_mixed_up(self):
        run = self.run_program("/usr/bin/python3", SCRIPT.with_name("python_code_lives.py"),
                               PYOPENCL_CTX="0")
        self.assertEqual(run.stdout, "0 alive\n")
        self.assertEqual(len(set(re.findall(rb"cell-\d\d", run.trace.read_bytes()))), 50)


if __name__ == "__main__":
    unittest.main()
