"""Uses one buffer from two queues, and releases objects while an exception is on its way."""

import gc

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
source = "kernel void put(global int *a, int value) { a[0] = value; }"
put = cl.Kernel(cl.Program(context, source).build(), "put")
shared = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)


def inner(queue):
    put(queue, (1,), None, shared, np.int32(1))  # inner


def outer(queue):
    inner(queue)  # outer


def fail():
    return [cl.Buffer(context, cl.mem_flags.READ_WRITE, 4), 1 // 0]


queues = [cl.CommandQueue(context) for _ in range(2)]
outer(queues[0])  # first
cl.enqueue_copy(queues[1], np.zeros(1, np.int32), shared)  # second
for each in queues:
    each.finish()

for collects in (False, True):
    (gc.enable if collects else gc.disable)()
    try:
        fail()
    except ZeroDivisionError:
        print("caught", gc.isenabled())
