"""Calls OpenCL from code objects that live briefly, and so come to share addresses."""

import weakref

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
host = np.zeros(1, np.int32)
references = []
for number in range(50):
    code = compile("cl.enqueue_copy(queue, buffer, host)", f"cell-{number:02}", "exec")
    references.append(weakref.ref(code))
    exec(code)
    del code
print(sum(reference() is not None for reference in references), "alive")
