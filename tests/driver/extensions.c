/* Semaphores, USM, sharing with other APIs, and an enqueue call that no checker can know. */
#include "driver.h"
#include <stdlib.h>

static cl_semaphore_khr create_semaphore(cl_context context, const cl_properties *properties,
                                         cl_int *status)
{
    return object_new(sizeof(struct _cl_semaphore_khr), status);
}

static cl_int keep_semaphore(cl_semaphore_khr semaphore)
{
    return CL_SUCCESS;
}

static cl_int signal_semaphore(cl_command_queue queue, cl_uint count, const cl_semaphore_khr *list,
                               const cl_semaphore_payload_khr *payloads, WAITS_AND_EVENT)
{
    struct command command = {.signals = list[0]};
    return count == 1 ? submit(queue, command, PASS_WAITS_AND_EVENT) : CL_INVALID_VALUE;
}

static cl_int wait_semaphore(cl_command_queue queue, cl_uint count, const cl_semaphore_khr *list,
                             const cl_semaphore_payload_khr *payloads, WAITS_AND_EVENT)
{
    struct command command = {.consumes = list[0]};
    return count == 1 ? submit(queue, command, PASS_WAITS_AND_EVENT) : CL_INVALID_VALUE;
}

static cl_int export_semaphore(cl_semaphore_khr semaphore, cl_device_id device, cl_uint type,
                               ANSWER_SPACE)
{
    return ANSWER(int, -1);
}

static cl_int terminate_context(cl_context context)
{
    return CL_SUCCESS;
}

static void *usm_alloc_host(cl_context context, const cl_properties *properties, size_t size,
                            cl_uint alignment, cl_int *status)
{
    void *block = calloc(1, size);
    if (status)
        *status = block ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    return block;
}

static void *usm_alloc(cl_context context, cl_device_id device, const cl_properties *properties,
                       size_t size, cl_uint alignment, cl_int *status)
{
    return usm_alloc_host(context, properties, size, alignment, status);
}

static cl_int usm_free(cl_context context, void *block)
{
    free(block);
    return CL_SUCCESS;
}

static void *svm_alloc_of_type(cl_context context, const cl_properties *properties, cl_uint type,
                               size_t size, cl_int *status)
{
    return usm_alloc_host(context, properties, size, 0, status);
}

static cl_int svm_free(cl_context context, const cl_properties *properties, cl_bitfield flags,
                       void *block)
{
    return usm_free(context, block);
}

static cl_int host_pipe(cl_command_queue queue, cl_program program, const char *pipe,
                        cl_bool blocking, void *pointer, size_t size, WAITS_AND_EVENT)
{
    return submit_plain(queue, blocking, PASS_WAITS_AND_EVENT);
}

static cl_int usm_set_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return CL_SUCCESS;
}

static cl_int usm_fill(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size,
                       size_t size, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_int usm_copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                       size_t size, WAITS_AND_EVENT)
{
    return submit_plain(queue, blocking, PASS_WAITS_AND_EVENT);
}

static cl_int usm_migrate(cl_command_queue queue, const void *pointer, size_t size,
                          cl_mem_migration_flags flags, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_int usm_advise(cl_command_queue queue, const void *pointer, size_t size,
                         cl_mem_advice_intel advice, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_int hand_over(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                        WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_event event_from_fence(cl_context context, cl_GLsync fence, cl_int *status)
{
    return event_completed(status);
}

/* A command on `queue` that follows all that `other` holds so far. The last parameters come on the
 * stack, and the number in a vector register, to show that a wrapper passes everything on. */
static cl_int follow(cl_command_queue queue, cl_command_queue other, double half, long one,
                     long two, long three, long four, long five, cl_event *event)
{
    if (half != 0.5 || one != 1 || two != 2 || three != 3 || four != 4 || five != 5)
        return CL_INVALID_VALUE;
    cl_event reached;
    submit(other, (struct command){.follows_all = true}, 0, NULL, &reached);
    other->object.dispatch->clFlush(other);
    return submit_plain(queue, CL_FALSE, 1, &reached, event);
}

void *function_named(const struct extension_function *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return (void *)list->function;
}

void *extension_function(const char *name)
{
    static const struct extension_function functions[] = {
        LISTED(clCreateSemaphoreWithPropertiesKHR, create_semaphore),
        LISTED(clRetainSemaphoreKHR, keep_semaphore),
        LISTED(clReleaseSemaphoreKHR, keep_semaphore),
        LISTED(clEnqueueSignalSemaphoresKHR, signal_semaphore),
        LISTED(clEnqueueWaitSemaphoresKHR, wait_semaphore),
        LISTED(clGetSemaphoreHandleForTypeKHR, export_semaphore),
        LISTED(clTerminateContextKHR, terminate_context),
        LISTED(clSVMAllocWithPropertiesKHR, svm_alloc_of_type),
        LISTED(clSVMFreeWithPropertiesKHR, svm_free),
        LISTED(clEnqueueReadHostPipeINTEL, host_pipe),
        LISTED(clEnqueueWriteHostPipeINTEL, host_pipe),
        LISTED(clHostMemAllocINTEL, usm_alloc_host),
        LISTED(clDeviceMemAllocINTEL, usm_alloc),
        LISTED(clSharedMemAllocINTEL, usm_alloc),
        LISTED(clMemFreeINTEL, usm_free),
        LISTED(clMemBlockingFreeINTEL, usm_free),
        LISTED(clSetKernelArgMemPointerINTEL, usm_set_argument),
        LISTED(clSetKernelArgDevicePointerEXT, usm_set_argument),
        LISTED(clEnqueueMemFillINTEL, usm_fill),
        LISTED(clEnqueueMemcpyINTEL, usm_copy),
        LISTED(clEnqueueMigrateMemINTEL, usm_migrate),
        LISTED(clEnqueueMemAdviseINTEL, usm_advise),
        LISTED(clEnqueueAcquireExternalMemObjectsKHR, hand_over),
        LISTED(clEnqueueReleaseExternalMemObjectsKHR, hand_over),
        LISTED(clCreateEventFromGLsyncKHR, event_from_fence),
        LISTED(clEnqueueFollowSTANDIN, follow),
        {0},
    };
    return function_named(functions, name);
}

void extensions_fill_dispatch(cl_icd_dispatch *table)
{
    table->clEnqueueAcquireGLObjects = table->clEnqueueReleaseGLObjects = hand_over;
    table->clCreateEventFromGLsyncKHR = event_from_fence;
}
