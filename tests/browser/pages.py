"""The reports that the tests open. Each is made once, for both browsers."""

import atexit
import functools
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import BUILD, CLRACE, HERE, PATIENCE

FOLDER = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)
FILTER = BUILD / "tests/browser/filter"
MARKUP = "</script><img src=x onerror=alert(1)><!--"
# The stand-in driver compiles nothing, and no faulty kernel can harm it.
STAND_IN = {"OCL_ICD_VENDORS": f"{BUILD}/tests/driver/vendors/"}
CASES = """
    footprints/even-and-odd-elements host-access/read-used-after-a-sleep
    host-memory/write-source-changed host-memory/write-source-freed
    kernel-objects/per-call-lock-clobbers kernel-objects/shared-kernel-two-threads
    lifetime/released-event-in-wait-list mapping/read-under-write-mapping
    progress/exit-with-pending-command progress/finish-in-callback
    progress/missing-flush progress/release-behind-user-event progress/user-event-never-set
    progress/wait-cycle-two-threads""".split()


def environment(driver=STAND_IN):
    return {**os.environ, **driver}


def make(name, command, *arguments, driver=STAND_IN):
    page = FOLDER / f"{name}.html"
    done = subprocess.run([CLRACE, command, "--format=html", "--output", page, *arguments],
                          env=environment(driver), cwd=FOLDER, capture_output=True, text=True,
                          timeout=PATIENCE)
    assert page.exists(), done.stderr
    return page


def compile_program(source):
    program = source.with_suffix("")
    subprocess.run([os.environ["CC"], "-g", f"-I{HERE.parent / 'cases'}", source, "-o", program,
                    "-lOpenCL"], check=True)
    return program


@functools.cache
def of_filter():
    return make("filter", "run", FILTER, "racy")


@functools.cache
def of_the_fixed_filter():
    return make("fixed", "run", FILTER, "fixed")


@functools.cache
def of_the_unwatched_filter():
    return make("unwatched", "run", "--level=fast", FILTER, "racy")


@functools.cache
def of_every_rule():
    commands = [[BUILD / "tests/cases" / case, "racy"] for case in CASES]
    commands.append([BUILD / "tests/browser/kernels", HERE.parent / "browser/faults.cl"])
    script = "".join(f"{shlex.join(map(str, command))} & " for command in commands) + "wait"
    return make("rules", "run", "sh", "-c", script)


@functools.cache
def of_interleaved_rows():
    return make("rows", "run", BUILD / "tests/cases/ordering/rect-interleaved-rows", "racy",
                driver={})


@functools.cache
def of_a_proof():
    return make("proof", "prove", BUILD / "tests/prove/orders", "racy", "stale_read", driver={})


@functools.cache
def of_a_withdrawal():
    return make("withdrawn", "prove", BUILD / "tests/cases/ordering/handover-c11-atomic", "fixed",
                driver={})


@functools.cache
def of_an_early_exit():
    return make("exit", "run", "sh", "-c", "exit 1")


@functools.cache
def of_the_fast_level():
    return make("fast", "run", "--level=fast", BUILD / "tests/browser/kernels",
                HERE.parent / "browser/faults.cl")


@functools.cache
def of_markup():
    source = FOLDER / "<img src=y>.c"
    source.write_text((HERE / "race.c").read_text().replace("INLINED", MARKUP + " long" * 60))
    return make("markup", "run", compile_program(source), "racy")


@functools.cache
def of_many_findings():
    """33 fills through one helper, each on a line of its own, make 528 pairs."""
    source = FOLDER / "many.c"
    source.write_text('#include "steps.h"\nint main(int argc, char **argv) {\n'
                      "case_start(argc, argv); cl_mem buffer = case_buffer(SIZE);\n"
                      "cl_command_queue queue = case_queue(OUT_OF_ORDER);\n"
                      + "".join(f"fill(queue, buffer, NULL); /* call {n} */\n" for n in range(33))
                      + "return case_end(); }\n")
    return make("many", "run", compile_program(source), "racy")
