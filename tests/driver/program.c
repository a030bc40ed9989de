/* Programs and kernels. Nothing is compiled, so every build succeeds at once. */
#include "driver.h"

struct _cl_kernel {
    struct object object;
    cl_program program;
    char name[];
};

typedef void(CL_CALLBACK *build_notify)(cl_program, void *);

static cl_program create_program(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *status)
{
    return object_new(sizeof(struct object), status);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, build_notify notify, void *data)
{
    if (notify)
        notify(program, data);
    return CL_SUCCESS;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    size_t size = strlen(name) + 1;
    cl_kernel kernel = object_new(sizeof *kernel + size, status);
    kernel->program = program;
    memcpy(kernel->name, name, size);
    return kernel;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *status)
{
    return create_kernel(original->program, original->name, status);
}

static cl_int program_info(cl_program program, cl_program_info name, ANSWER_SPACE)
{
    return CL_INVALID_VALUE;
}

static cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, ANSWER_SPACE)
{
    if (name == CL_KERNEL_PROGRAM)
        return ANSWER(cl_program, kernel->program);
    return name == CL_KERNEL_FUNCTION_NAME ? ANSWER_TEXT(kernel->name) : CL_INVALID_VALUE;
}

static cl_int set_value(cl_kernel kernel, cl_uint which, size_t size, const void *value)
{
    return CL_SUCCESS;
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return CL_SUCCESS;
}

static cl_int keep_program(cl_program program)
{
    return CL_SUCCESS;
}

static cl_int keep_kernel(cl_kernel kernel)
{
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

void program_fill_dispatch(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_program;
    table->clBuildProgram = build;
    table->clRetainProgram = table->clReleaseProgram = keep_program;
    table->clGetProgramInfo = program_info;
    table->clCreateKernel = create_kernel;
    table->clCloneKernel = clone_kernel;
    table->clGetKernelInfo = kernel_info;
    table->clSetKernelArg = table->clSetKernelExecInfo = set_value;
    table->clSetKernelArgSVMPointer = set_pointer;
    table->clRetainKernel = table->clReleaseKernel = keep_kernel;
    table->clEnqueueNDRangeKernel = launch;
}
