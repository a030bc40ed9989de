"""arrays.py racy|fixed|crash: NumPy arrays under pyopencl, with Python's fault handler on."""

import ctypes
import faulthandler
import os
import resource
import sys

import numpy as np
import pyopencl as cl

mode = sys.argv[1]
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
source, result = np.arange(1 << 18, dtype=np.int32), np.zeros(1 << 18, np.int32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, source.nbytes)


def change_source():
    source[100000:200000] = 7  # store


def sum_result():
    return result[50000:].sum()  # load


def save_result():
    with open(os.devnull, "wb") as file:
        file.write(result)  # save


for target, origin, use in ((buffer, source, change_source), (result, buffer, sum_result),
                            (result, buffer, save_result)):
    event = cl.enqueue_copy(queue, target, origin, is_blocking=False)
    faulthandler.enable()
    if mode == "crash":
        ctypes.string_at(0)
    if mode == "fixed":
        event.wait()
    print(use())
    event.wait()

view, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 0, source.shape, source.dtype)
view.base.release(queue).wait()
if mode == "racy":
    print(view[100000])  # unmapped
