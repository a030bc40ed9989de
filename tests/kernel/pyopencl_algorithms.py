"""Run pyopencl's reductions, scans and sorts once each."""
import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, clmath, clrandom
from pyopencl.bitonic_sort import BitonicSort

context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
reals = clrandom.rand(queue, 50000, np.float32)
print(array.sum(reals), array.max(reals), array.dot(reals, reals))
clmath.sin(reals)
array.cumsum(reals)
algorithm.copy_if(reals, "ary[i] > 0.5")
keys = clrandom.rand(queue, 4096, np.int32, a=0, b=1000)
radix_sort = algorithm.RadixSort(context, "int *ary", key_expr="ary[i]", sort_arg_names=["ary"])
radix_sort(keys, key_bits=10)
BitonicSort(context)(keys)
queue.finish()
