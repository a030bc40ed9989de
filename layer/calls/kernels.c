#include "calls/callback.h"
#include "calls/query.h"
#include "calls/signature.h"
#include "calls/submit.h"
#include "record/thread.h"

#include <string.h>

cl_kernel on_create_kernel(cl_program program, const char *name, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    call.record.create.kernel.program = word(program);
    call_enter_create(&call, TRACE_OBJECT_KERNEL, NULL);
    cl_kernel kernel = NEXT(clCreateKernel)(program, name, call_errcode(&call, errcode));
    if (call_created(&call, kernel) && name)
        call.record.create.kernel.name = (struct trace_bytes){name, strlen(name)};
    return kernel;
}

cl_kernel on_clone_kernel(cl_kernel original, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    call.record.create.kernel.original = word(original);
    call_enter_create(&call, TRACE_OBJECT_KERNEL, NULL);
    cl_kernel kernel = NEXT(clCloneKernel)(original, call_errcode(&call, errcode));
    call_created(&call, kernel);
    return kernel;
}

static void record_kernel_of_program(cl_program program, cl_kernel kernel,
                                     const void *return_address)
{
    struct call call;
    call_begin(&call, TRACE_CREATE, return_address);
    call.record.create.kernel.program = word(program);
    call_enter_create(&call, TRACE_OBJECT_KERNEL, NULL);
    call_created(&call, kernel);
    call.record.create.kernel.name =
        query_text(&call, GETTER(clGetKernelInfo), word(kernel), CL_KERNEL_FUNCTION_NAME);
    call_end(&call);
}

cl_int on_create_kernels(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
    const struct entrance *entrance = this_thread.entrance;
    cl_uint own_count = 0, *created = count || !kernels ? count : &own_count;
    cl_int status;
    {
        CALL(TRACE_OTHER);
        signature_describe(&call,
                           (const uint64_t[]){word(program), capacity, word(kernels), word(count)});
        call_enter(&call);
        status =
            call_status(&call, NEXT(clCreateKernelsInProgram)(program, capacity, kernels, created));
    }
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *created && i < capacity; i++) {
        this_thread.entrance = entrance;
        record_kernel_of_program(program, kernels[i], __builtin_return_address(0));
    }
    return status;
}

static cl_kernel_exec_info core_exec_info(cl_kernel_exec_info parameter)
{
    if (parameter == CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM)
        return CL_KERNEL_EXEC_INFO_SVM_PTRS;
    if (parameter == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM_ARM)
        return CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM;
    return parameter;
}

cl_int on_set_exec_info(cl_kernel kernel, cl_kernel_exec_info parameter, size_t size,
                        const void *value)
{
    CALL(TRACE_SET_EXEC_INFO);
    struct trace_set_exec_info *info = &call.record.set_exec_info;
    info->kernel = word(kernel);
    info->parameter = core_exec_info(parameter);
    call_enter(&call);
    cl_int status = NEXT(clSetKernelExecInfo)(kernel, parameter, size, value);
    if (status == CL_SUCCESS && value && size) {
        uint64_t flag = 0;
        if (size < sizeof flag)
            info->values = call_copy_words(&call, memcpy(&flag, value, size), 1);
        else
            info->values = call_copy_words(&call, value, size / sizeof(void *));
        call_restate(&call);
    }
    return call_status(&call, status);
}

cl_int on_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
               cl_event *event)
{
    ENQUEUE(TRACE_LAUNCH, queue, wait_count, waits, event);
    call.record.enqueue.object = word(kernel);
    static const size_t one = 1;
    call.submission.sizes = (struct launch_sizes){1, NULL, &one, &one};
    return SUBMIT(clEnqueueTask, queue, kernel);
}

struct native_kernel {
    void (*function)(void *);
    void *arguments;
    size_t size;
    cl_uint memory_count;
    const void **locations; /* of the memory objects within the arguments */
};

static bool is_well_formed(const struct native_kernel *kernel)
{
    if (!kernel->function || !kernel->arguments != !kernel->size || kernel->size > INT32_MAX ||
        !kernel->memory_count != !kernel->locations || kernel->memory_count > FORMAT_MAX_ITEMS)
        return false;
    for (cl_uint i = 0; i < kernel->memory_count; i++)
        if (word(kernel->locations[i]) - word(kernel->arguments) >= kernel->size)
            return false;
    return true;
}

/* One that is not well formed stays as it is, to get the driver's own error. */
static struct native_kernel wrap_native_kernel(struct call *call, struct native_kernel kernel)
{
    if (!is_well_formed(&kernel))
        return kernel;
    union native_prefix *prefix = call_allocate(call, sizeof *prefix + kernel.size);
    const void **locations = call_allocate(call, kernel.memory_count * sizeof *locations);
    if (!prefix || !locations)
        return kernel;
    call->record.enqueue.callback = callback_new_id();
    *prefix = (union native_prefix){{kernel.function, call->record.enqueue.callback, kernel.size}};
    char *arguments = (char *)(prefix + 1);
    if (kernel.size)
        memcpy(arguments, kernel.arguments, kernel.size);
    for (cl_uint i = 0; i < kernel.memory_count; i++)
        locations[i] = arguments + (word(kernel.locations[i]) - word(kernel.arguments));
    return (struct native_kernel){run_native_kernel, prefix, sizeof *prefix + kernel.size,
                                  kernel.memory_count, kernel.memory_count ? locations : NULL};
}

cl_int on_native_kernel(cl_command_queue queue, void (*function)(void *), void *arguments,
                        size_t size, cl_uint memory_count, const cl_mem *memories,
                        const void **locations, cl_uint wait_count, const cl_event *waits,
                        cl_event *event)
{
    ENQUEUE(TRACE_NATIVE_KERNEL, queue, wait_count, waits, event);
    enqueue_set_objects(&call, WRITES, memories, memory_count);
    struct native_kernel kernel = {function, arguments, size, memory_count, locations};
    if (queue)
        kernel = wrap_native_kernel(&call, kernel);
    return SUBMIT(clEnqueueNativeKernel, queue, kernel.function, kernel.arguments, kernel.size,
                  memory_count, memories, kernel.locations);
}
