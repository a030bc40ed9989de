/* Kernels that hand a value over through an atomic flag. */
#ifndef SIGNALS_H
#define SIGNALS_H

#include "steps.h"

/* With relaxed atomics, the flag orders nothing. A real consumer would loop on the flag; this one
 * looks once, so that no run can hang, and a trace cannot tell the difference. */
static inline cl_kernel signal_kernel(const char *name, bool is_relaxed, void *data, void *flag)
{
    static const char source[] =
        "kernel void produce(global int *data, global atomic_int *flag) {\n"
        "    data[0] = 42;\n"
        "    atomic_store_explicit(flag, 1, RELEASE, memory_scope_device);\n"
        "}\n"
        "kernel void consume(global int *data, global atomic_int *flag) {\n"
        "    data[1] = atomic_load_explicit(flag, ACQUIRE, memory_scope_device);\n"
        "    data[2] = data[0];\n"
        "}\n";
    const char *options = is_relaxed ? "-cl-std=CL3.0 -DRELEASE=memory_order_relaxed -DACQUIRE=memory_order_relaxed"
                                     : "-cl-std=CL3.0 -DRELEASE=memory_order_release -DACQUIRE=memory_order_acquire";
    cl_kernel kernel = case_kernel(case_program(source, options), name);
    CHECK(clSetKernelArgSVMPointer(kernel, 0, data));
    CHECK(clSetKernelArgSVMPointer(kernel, 1, flag));
    return kernel;
}

static inline atomic_int *svm_flag(cl_svm_mem_flags flags)
{
    require_capability(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "fine-grained SVM");
    atomic_int *flag = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | flags, SIZE, 0);
    case_require(flag, "SVM atomics");
    atomic_init(flag, 0);
    return flag;
}

#endif
