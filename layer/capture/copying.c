#include "capture/copying.h"

#include "objects/driver.h"

/* Commands that each wait for the one before, so that the last also fails if any has. */
struct copy_chain {
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event latest, next;
    struct leftover *events;
};

/* The last three arguments of an enqueue, whose status goes to extend. */
#define NEXT_IN(chain) (chain)->wait_count, (chain)->waits, &(chain)->next

static bool extend(struct copy_chain *chain, cl_int status)
{
    if (status != CL_SUCCESS)
        return false;
    struct leftover *kept = leftover_new();
    if (kept) {
        *kept = (struct leftover){.next = chain->events, .event = chain->next};
        chain->events = kept;
    }
    chain->latest = chain->next;
    chain->wait_count = 1;
    chain->waits = &chain->latest;
    return true;
}

static bool read_buffer(struct copy_chain *chain, cl_mem buffer, size_t size, void *to)
{
    return extend(chain, DRIVER(clEnqueueReadBuffer)(chain->queue, buffer, CL_FALSE, 0, size, to,
                                                     NEXT_IN(chain)));
}

/* The driver keeps the buffer until the read has ended. */
static bool read_and_release(struct copy_chain *chain, cl_mem buffer, size_t size, void *to)
{
    bool is_read = buffer && read_buffer(chain, buffer, size, to);
    if (buffer)
        DRIVER(clReleaseMemObject)(buffer);
    return is_read;
}

static const size_t origin[3];

/* For an object that the host may not read. The detour takes none of the device's memory. */
static bool read_by_detour(struct copy_chain *chain, const struct subject *subject, void *to)
{
    cl_mem memory = (cl_mem)subject->handle;
    cl_mem copy =
        DRIVER(clCreateBuffer)(chain->context, CL_MEM_ALLOC_HOST_PTR, subject->size, NULL, NULL);
    if (!copy)
        return false;
    cl_int status = subject->kind == CAPTURE_IMAGE
                        ? DRIVER(clEnqueueCopyImageToBuffer)(chain->queue, memory, copy, origin,
                                                             subject->extent, 0, NEXT_IN(chain))
                        : DRIVER(clEnqueueCopyBuffer)(chain->queue, memory, copy, 0, 0,
                                                      subject->size, NEXT_IN(chain));
    if (extend(chain, status))
        return read_and_release(chain, copy, subject->size, to);
    DRIVER(clReleaseMemObject)(copy);
    return false;
}

static bool copy_memory(struct copy_chain *chain, const struct subject *subject,
                        struct capture_piece *piece, void *to)
{
    cl_mem memory = (cl_mem)subject->handle;
    cl_context context;
    cl_image_format format = {0};
    if (!DRIVER_TELLS(clGetMemObjectInfo, memory, CL_MEM_CONTEXT, &context) ||
        context != chain->context ||
        !DRIVER_TELLS(clGetMemObjectInfo, memory, CL_MEM_FLAGS, &piece->flags) ||
        (subject->kind == CAPTURE_IMAGE &&
         !DRIVER_TELLS(clGetImageInfo, memory, CL_IMAGE_FORMAT, &format)))
        return false;
    piece->format =
        (struct capture_image_format){format.image_channel_order, format.image_channel_data_type};
    if (piece->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
        return read_by_detour(chain, subject, to);
    if (subject->kind == CAPTURE_BUFFER)
        return read_buffer(chain, memory, subject->size, to);
    return extend(chain, DRIVER(clEnqueueReadImage)(chain->queue, memory, CL_FALSE, origin,
                                                    subject->extent, 0, 0, to, NEXT_IN(chain)));
}

static bool copy_allocation(struct copy_chain *chain, const struct subject *subject, void *to)
{
    __typeof__(clEnqueueSVMMemcpy) *copy = NULL;
    cl_platform_id platform;
    if ((cl_context)subject->context != chain->context)
        return false;
    if (subject->kind == CAPTURE_SVM)
        copy = DRIVER(clEnqueueSVMMemcpy);
    else if (DRIVER_TELLS(clGetDeviceInfo, chain->device, CL_DEVICE_PLATFORM, &platform))
        copy = DRIVER(clGetExtensionFunctionAddressForPlatform)(platform, "clEnqueueMemcpyINTEL");
    return copy && extend(chain, copy(chain->queue, CL_FALSE, to, (const void *)subject->handle,
                                      subject->size, NEXT_IN(chain)));
}

static struct capture_sampler describe_sampler(cl_sampler handle)
{
    struct capture_sampler sampler;
    bool is_known =
        DRIVER_TELLS(clGetSamplerInfo, handle, CL_SAMPLER_NORMALIZED_COORDS,
                     &sampler.is_normalized) &&
        DRIVER_TELLS(clGetSamplerInfo, handle, CL_SAMPLER_ADDRESSING_MODE,
                     &sampler.addressing_mode) &&
        DRIVER_TELLS(clGetSamplerInfo, handle, CL_SAMPLER_FILTER_MODE, &sampler.filter_mode);
    return is_known ? sampler : (struct capture_sampler){0};
}

static void copy_item(struct copy_chain *chain, const struct ticket_item *item,
                      struct capture_piece *piece)
{
    const struct subject *subject = &item->subject;
    void *to = item->room.memory;
    piece->handle = subject->handle;
    piece->size = subject->size;
    piece->kind = subject->kind;
    if (subject->kind == CAPTURE_SAMPLER)
        piece->sampler = describe_sampler((cl_sampler)subject->handle);
    bool is_allocation = subject->kind == CAPTURE_SVM || subject->kind == CAPTURE_USM;
    if (to && chain->context &&
        (is_allocation ? copy_allocation(chain, subject, to)
                       : copy_memory(chain, subject, piece, to)))
        piece->offset = item->room.offset;
}

static uint32_t sub_group_size(const struct copy_chain *chain, const struct trace_enqueue *launch)
{
    const struct trace_geometry *geometry = &launch->geometry;
    cl_uint most_sub_groups = 0;
    size_t size = 0;
    if (chain->context && geometry->local[0] && DRIVER(clGetKernelSubGroupInfo) &&
        DRIVER_TELLS(clGetDeviceInfo, chain->device, CL_DEVICE_MAX_NUM_SUB_GROUPS,
                     &most_sub_groups) &&
        most_sub_groups)
        DRIVER(clGetKernelSubGroupInfo)
    ((cl_kernel)launch->object, chain->device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
     geometry->dimensions * sizeof(size_t), geometry->local, sizeof size, &size, NULL);
    return (uint32_t)size;
}

/* The driver itself says that the copies are complete, and before the launch begins. A callback
 * might come after the launch has crashed, and holding the launch for one could deadlock. */
static void mark_completion(struct copy_chain *chain, struct capture_head *head)
{
    uint64_t described = capture_sum_of_description(head);
    __atomic_store_n(&head->described, described, __ATOMIC_RELEASE);
    if (!chain->latest) {
        __atomic_store_n(&head->copied, described, __ATOMIC_RELEASE);
        return;
    }
    cl_mem mark = DRIVER(clCreateBuffer)(chain->context, CL_MEM_COPY_HOST_PTR, sizeof described,
                                         &described, NULL);
    read_and_release(chain, mark, sizeof described, &head->copied);
}

struct leftover *copying_enqueue(struct ticket *ticket, const struct trace_enqueue *enqueue,
                                 struct submission *submission, bool may_copy)
{
    struct copy_chain chain = {.queue = (cl_command_queue)ticket->queue,
                               .wait_count = submission->wait_count,
                               .waits = submission->waits};
    cl_command_queue_properties properties = 0;
    if (!may_copy ||
        !DRIVER_TELLS(clGetCommandQueueInfo, chain.queue, CL_QUEUE_PROPERTIES, &properties) ||
        !DRIVER_TELLS(clGetCommandQueueInfo, chain.queue, CL_QUEUE_DEVICE, &chain.device) ||
        !DRIVER_TELLS(clGetCommandQueueInfo, chain.queue, CL_QUEUE_CONTEXT, &chain.context))
        chain.context = NULL;
    struct capture_head *head = ticket->head.memory;
    if (enqueue->command == TRACE_LAUNCH)
        head->sub_group_size = sub_group_size(&chain, enqueue);
    for (uint32_t i = 0; i < ticket->count; i++)
        copy_item(&chain, &ticket->items[i], &capture_pieces(head)[i]);
    bool is_in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    bool follows_by_queue = is_in_order && !ticket->has_several_queues;
    /* Not every driver passes a failure on along such a queue. */
    if (is_in_order && submission->wait_count) {
        chain.wait_count = submission->wait_count;
        chain.waits = submission->waits;
    }
    mark_completion(&chain, head);
    /* Where the queue's order is enough, a copy that fails does not take the launch with it.
     * Intel's driver corrupts its heap if a failure reaches a command along two paths. */
    if (chain.latest && !follows_by_queue && submission_add_wait(submission, enqueue, chain.latest))
        submission->drops_own_waits = true;
    return chain.events;
}
