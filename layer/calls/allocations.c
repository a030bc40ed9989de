/* Shared virtual memory, and Intel's unified shared memory. */
#include "calls/callback.h"
#include "calls/query.h"
#include "calls/submit.h"
#include "objects/driver.h"
#include "record/thread.h"
#include "sync/self.h"

static void enter_allocation(struct call *call, cl_context context, enum trace_allocation_kind kind,
                             size_t size)
{
    call->record.create.allocation.kind = kind;
    call->record.create.allocation.size = size;
    call_enter_create(call, TRACE_OBJECT_ALLOCATION, context);
}

void *on_svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    CALL(TRACE_CREATE);
    call.record.create.allocation.lacks_atomics = !(flags & CL_MEM_SVM_ATOMICS);
    enter_allocation(&call, context,
                     flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? TRACE_SVM_FINE : TRACE_SVM_COARSE,
                     size);
    void *pointer = NEXT(clSVMAlloc)(context, flags, size, alignment);
    call_created(&call, pointer);
    return pointer;
}

/* Of cl_khr_unified_svm, which the installed headers may lack. */
enum {
    PLATFORM_SVM_TYPES = 0x0909,
    SVM_HOST_OWNED = 1 << 5,
    SVM_HOST_READ = 1 << 6,
    SVM_HOST_MAP = 1 << 8
};

/* A type that the platform does not describe gets the kind with the fewest rules. */
static enum trace_allocation_kind kind_of_svm_type(struct call *call, cl_context context,
                                                   cl_uint type)
{
    struct trace_words devices =
        query_words(call, GETTER(clGetContextInfo), word(context), CL_CONTEXT_DEVICES);
    uint64_t platform = query_number(GETTER(clGetDeviceInfo), devices.count ? devices.items[0] : 0,
                                     CL_DEVICE_PLATFORM, sizeof(cl_platform_id));
    struct trace_words types =
        query_words(call, GETTER(clGetPlatformInfo), platform, PLATFORM_SVM_TYPES);
    if (type >= types.count)
        return TRACE_USM_SHARED;
    uint64_t capabilities = types.items[type];
    if (!(capabilities & SVM_HOST_READ))
        return capabilities & SVM_HOST_MAP ? TRACE_SVM_COARSE : TRACE_USM_DEVICE;
    if (capabilities & SVM_HOST_OWNED)
        return TRACE_USM_HOST;
    return capabilities & SVM_HOST_MAP ? TRACE_SVM_FINE : TRACE_USM_SHARED;
}

void *on_svm_alloc_of_type(cl_context context, const cl_properties *properties, cl_uint type,
                           size_t size, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_allocation(&call, context, TRACE_USM_SHARED, size);
    void *pointer =
        NEXT(on_svm_alloc_of_type)(context, properties, type, size, call_errcode(&call, errcode));
    if (call_created(&call, pointer))
        call.record.create.allocation.kind = kind_of_svm_type(&call, context, type);
    return pointer;
}

void *on_usm_host_alloc(cl_context context, const cl_mem_properties_intel *properties, size_t size,
                        cl_uint alignment, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_allocation(&call, context, TRACE_USM_HOST, size);
    void *pointer = NEXT(clHostMemAllocINTEL)(context, properties, size, alignment,
                                              call_errcode(&call, errcode));
    call_created(&call, pointer);
    return pointer;
}

void *on_usm_device_alloc(cl_context context, cl_device_id device,
                          const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                          cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_allocation(&call, context, TRACE_USM_DEVICE, size);
    void *pointer = NEXT(clDeviceMemAllocINTEL)(context, device, properties, size, alignment,
                                                call_errcode(&call, errcode));
    call_created(&call, pointer);
    return pointer;
}

void *on_usm_shared_alloc(cl_context context, cl_device_id device,
                          const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                          cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_allocation(&call, context, TRACE_USM_SHARED, size);
    void *pointer = NEXT(clSharedMemAllocINTEL)(context, device, properties, size, alignment,
                                                call_errcode(&call, errcode));
    call_created(&call, pointer);
    return pointer;
}

static void enter_free(struct call *call, cl_context context, void *pointer, bool blocking)
{
    call_use(call, TRACE_OBJECT_CONTEXT, word(context));
    call->record.reference =
        (struct trace_reference){{TRACE_OBJECT_ALLOCATION, word(pointer)}, blocking};
    call_enter(call);
}

void on_svm_free(cl_context context, void *pointer)
{
    CALL(TRACE_RELEASE);
    enter_free(&call, context, pointer, false);
    if (!capture_postpones_free(NEXT(clSVMFree), context, pointer))
        NEXT(clSVMFree)(context, pointer);
    call_status(&call, context ? CL_SUCCESS : CL_INVALID_CONTEXT);
}

cl_int on_svm_free_with_properties(cl_context context, const cl_properties *properties,
                                   cl_bitfield flags, void *pointer)
{
    CALL(TRACE_RELEASE);
    enter_free(&call, context, pointer, false);
    return call_status(&call,
                       NEXT(on_svm_free_with_properties)(context, properties, flags, pointer));
}

cl_int on_usm_free(cl_context context, void *pointer)
{
    CALL(TRACE_RELEASE);
    enter_free(&call, context, pointer, false);
    if (capture_postpones_free(NEXT(clMemFreeINTEL), context, pointer))
        return call_status(&call, CL_SUCCESS);
    return call_status(&call, NEXT(clMemFreeINTEL)(context, pointer));
}

cl_int on_usm_blocking_free(cl_context context, void *pointer)
{
    CALL(TRACE_RELEASE);
    enter_free(&call, context, pointer, true);
    return call_status(&call, NEXT(clMemBlockingFreeINTEL)(context, pointer));
}

/* In place of the driver's own freeing, which would not wait for a capture. */
static void CL_CALLBACK free_after_captures(cl_command_queue queue, cl_uint count, void *pointers[],
                                            void *context)
{
    (void)queue;
    bool was_in_call = this_thread.in_call;
    this_thread.in_call = true;
    self_mute();
    for (cl_uint i = 0; i < count; i++)
        if (!capture_postpones_free(DRIVER(clSVMFree), context, pointers[i]))
            DRIVER(clSVMFree)(context, pointers[i]);
    self_unmute();
    this_thread.in_call = was_in_call;
}

cl_int on_enqueue_svm_free(cl_command_queue queue, cl_uint count, void *pointers[],
                           __typeof__(run_free_function) *function, void *user_data,
                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_FREE, queue, wait_count, waits, event);
    enqueue_set_objects(&call, WRITES, pointers, count);
    struct closure *closure = closure_once(function, user_data, TRACE_OBJECT_QUEUE);
    call.record.enqueue.callback = closure_id(closure);
    cl_context context;
    if (!function && capture_is_on && capture_reads_any(call_copy_words(&call, pointers, count)) &&
        DRIVER_TELLS(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, &context)) {
        function = free_after_captures;
        user_data = context;
    }
    return closure_settle(closure, SUBMIT(clEnqueueSVMFree, queue, count, pointers,
                                          closure ? run_free_function : function,
                                          closure ? closure : user_data));
}

cl_int on_copy_pointers(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                        size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    enqueue_add_pointer(&call, READS, from, size);
    enqueue_add_pointer(&call, WRITES, to, size);
    return SUBMIT(clEnqueueSVMMemcpy, queue, blocking, to, from, size);
}

cl_int on_fill_pointer(cl_command_queue queue, void *pointer, const void *pattern,
                       size_t pattern_size, size_t size, cl_uint wait_count, const cl_event *waits,
                       cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    enqueue_add_pointer(&call, WRITES, pointer, size);
    return SUBMIT(clEnqueueSVMMemFill, queue, pointer, pattern, pattern_size, size);
}

cl_int on_usm_memset(cl_command_queue queue, void *pointer, cl_int value, size_t size,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    enqueue_add_pointer(&call, WRITES, pointer, size);
    return SUBMIT(clEnqueueMemsetINTEL, queue, pointer, value, size);
}

cl_int on_svm_map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                  size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_MAP, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    call.record.enqueue.mapped_pointer = word(pointer);
    call.record.enqueue.mapped_size = size;
    enqueue_add_pointer(&call, access_of_map(flags), pointer, size);
    return SUBMIT(clEnqueueSVMMap, queue, blocking, flags, pointer, size);
}

cl_int on_svm_unmap(cl_command_queue queue, void *pointer, cl_uint wait_count,
                    const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_UNMAP, queue, wait_count, waits, event);
    call.record.enqueue.mapped_pointer = word(pointer);
    return SUBMIT(clEnqueueSVMUnmap, queue, pointer);
}

cl_int on_svm_migrate(cl_command_queue queue, cl_uint count, const void **pointers,
                      const size_t *sizes, cl_mem_migration_flags flags, cl_uint wait_count,
                      const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    struct trace_region *regions =
        enqueue_set_objects(&call, access_of_migration(flags), pointers, count);
    cl_int status = SUBMIT(clEnqueueSVMMigrateMem, queue, count, pointers, sizes, flags);
    for (size_t i = 0; status == CL_SUCCESS && sizes && i < call.record.enqueue.region_count; i++) {
        if (!sizes[i])
            continue;
        regions[i].space = TRACE_IN_POINTER;
        regions[i].extent[0] = sizes[i];
        call_restate(&call);
    }
    return status;
}

cl_int on_usm_migrate(cl_command_queue queue, const void *pointer, size_t size,
                      cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                      cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    enqueue_add_pointer(&call, access_of_migration(flags), pointer, size);
    return SUBMIT(clEnqueueMigrateMemINTEL, queue, pointer, size, flags);
}

cl_int on_usm_advise(cl_command_queue queue, const void *pointer, size_t size,
                     cl_mem_advice_intel advice, cl_uint wait_count, const cl_event *waits,
                     cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    return SUBMIT(clEnqueueMemAdviseINTEL, queue, pointer, size, advice);
}
