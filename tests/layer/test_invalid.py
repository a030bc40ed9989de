"""Every exported function, given nulls, answers as the loader and the driver do without us."""
import json
import os
import pathlib
import re
import signal
import subprocess
import sys
import unittest

from harness import LayerTest, dump
from opencl import LOADER, Api, gives_pointer

TABLE = pathlib.Path(__file__).parents[2] / "layer/calls/functions.def"
ROWS = {name: kind for kind, name in
        re.findall(r"^(\w+)\((cl\w+)", TABLE.read_text(), re.MULTILINE)}
FUNCTIONS = [name for name, kind in ROWS.items()
             if kind.startswith("CORE") and hasattr(LOADER, name)]
# Those of Windows, callbacks that Apple offers, and what only a loader calls.
FOREIGN = re.compile(r".*(D3D1[01]|DX9).*|clLogMessages\w+|cl(Get|Init|Deinit)Layer\w*|"
                     r"clIcd(GetFunctionAddressFor|Set)Platform\w+")
# Nothing says which commands it stops, so the doubt that an unknown call leaves is its meaning.
UNMODELLED = {"clCancelCommandsIMG"}


def in_child(function, arguments, gives_handle):
    """The answer, or None where the call ends the process."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        os.close(2)
        signal.alarm(20)
        answer = function(*arguments, *[0] * (16 - len(arguments)))
        os.write(writer, b"%d" % (bool(answer) if gives_handle else answer))
        os._exit(0)
    os.close(writer)
    os.wait()
    with open(reader) as answer:
        return answer.read() or None


def print_answers():
    cl = Api().open()
    buffer, kernel = cl.buffer(), cl.kernel()
    first_arguments = [
        ("Enqueue.*(Kernel|Task)", [cl.queue, kernel]),
        ("Enqueue.*Image", [cl.queue, cl.image(0x10F1, 4, 4), 1]),
        ("Enqueue.*(Buffer|Unmap)", [cl.queue, buffer, 1]),
        ("Enqueue|Flush|Finish|etCommandQueue", [cl.queue, 1]),
        ("CreateKernel|Build|Compile|etProgram", [cl.program(b"kernel void k() {}")]),
        ("Kernel$|etKernel", [kernel]),
        ("SubBuffer|MemObject|ImageInfo|PipeInfo", [buffer]),
        ("et(User)?Event", [cl.clCreateUserEvent(cl.context, 0)]),
        ("SubDevices|DeviceInfo", [cl.device]),
        ("Create(?!Context)|Link|SVM|etContext|Formats", [cl.context, 1])]
    answers = {}
    for name in FUNCTIONS:
        if name == "clSVMFree":
            continue  # it gives no answer
        valid = [arguments for pattern, arguments in first_arguments if re.search(pattern, name)]
        answers[name] = [in_child(getattr(cl, name), arguments, gives_pointer(name))
                         for arguments in [[], *valid[:1]]]
    print(json.dumps(answers))


class Invalid(LayerTest):
    def test_the_table_has_all_that_the_loader_exports(self):
        loader = re.search(r"/\S*libOpenCL\S*", pathlib.Path("/proc/self/maps").read_text())[0]
        exported = subprocess.check_output(["nm", "-D", "--defined-only", loader], text=True)
        self.assertIn("clFinish", exported)
        self.assertEqual(set(re.findall(r" T (cl\w+)", exported)) - set(FUNCTIONS), set())

    def test_the_table_has_all_that_the_headers_declare(self):
        headers = pathlib.Path(os.environ["TEST_OPENCL_HEADERS"]).glob("*.h")
        text = re.sub(r"/\*.*?\*/|//[^\n]*", "", "".join(map(pathlib.Path.read_text, headers)),
                      flags=re.DOTALL)
        declared = set(re.findall(r"\b(cl[A-Z]\w+?)(?:_fn|_t)?\s*\)?\s*\(", text))
        self.assertLessEqual({"clFinish", "clMemFreeINTEL", "clTerminateContextKHR"}, declared)
        self.assertEqual({name for name in declared - set(ROWS) - UNMODELLED
                          if not FOREIGN.fullmatch(name)}, set())

    def test_nulls(self):
        bare, traced = [
            json.loads(self.run_traced(sys.executable, "-B", __file__, "answers",
                                       OCL_ICD_VENDORS=None, CLRACE_TRACE="traces/", **variables))
            for variables in ({"LD_PRELOAD": None}, {})]
        self.assertEqual(traced, bare)
        self.assertGreater(sum(None not in answers for answers in bare.values()), 100)
        recorded = {line.name for line in dump(self.folder / "traces")}
        self.assertEqual(set(bare) - recorded, set())


if __name__ == "__main__":
    if sys.argv[1:] == ["answers"]:
        print_answers()
    else:
        unittest.main()
