#include "model/calls/enqueue.h"

#include "model/calls/command_buffer.h"
#include "model/calls/lifetime.h"
#include "model/calls/submit.h"
#include "model/calls/wait.h"
#include "model/commands/operands.h"
#include "model/commands/semaphore.h"

#include <string.h>

/* A freed allocation's addresses may since have been handed out as plain memory. Only a command
 * that takes nothing but SVM or USM still means the allocation. */
static struct memory *allocation_for(const struct model *model, const struct trace_enqueue *record,
                                     const struct device *device, uint64_t pointer)
{
    struct memory *allocation = memory_at(model, pointer);
    bool takes_plain_memory = (record->command == TRACE_TRANSFER && record->region_count > 1) ||
                              !device || device->facts.has_system_svm;
    return allocation && allocation->is_freed && takes_plain_memory ? NULL : allocation;
}

/* Memory that the host and devices share stays usable while it moves. */
static bool is_hint(const struct trace_enqueue *record, const struct memory *memory)
{
    bool is_shared = !memory || (memory_is_allocation(memory) && memory->kind != MEMORY_SVM_COARSE);
    bool writes = false;
    for (size_t i = 0; is_shared && i < record->region_count && i < 2; i++)
        writes |= record->regions[i].writes;
    return is_shared && record->command == TRACE_TRANSFER && !writes;
}

static void add_region(struct model *model, const struct trace_enqueue *record,
                       const struct trace_region *given, const struct device *device,
                       struct work *work)
{
    struct memory *memory = NULL;
    bool may_be_pointer = given->space == TRACE_IN_POINTER || given->space == TRACE_IN_OBJECT;
    if (given->space != TRACE_IN_POINTER)
        memory = model_use(model, TRACE_OBJECT_MEMORY, given->base);
    if (!memory && may_be_pointer)
        memory = allocation_for(model, record, device, given->base);
    if (!memory && given->space != TRACE_IN_POINTER) {
        model->gaps[MODEL_GAP_MEMORY] += model->record->status == 0;
        return;
    }
    /* Mapping fine-grained memory only orders. */
    if (record->command == TRACE_MAP &&
        (!memory || (memory_is_allocation(memory) && memory->kind != MEMORY_SVM_COARSE)))
        return;
    struct region region;
    if (is_hint(record, memory) || !memory_region(memory, given, &region))
        return;
    struct operand *operand = work_add(work, memory);
    region_copy(&operand->region, &region);
    operand->uses = given->writes ? KERNEL_WRITES : KERNEL_READS;
    if (record->command == TRACE_NATIVE_KERNEL)
        operand->doubt = "a native kernel's accesses cannot be seen";
}

/* An unmap names its object only, and the rules pair it with a mapping. */
static void add_unmapped(struct model *model, const struct trace_enqueue *record, struct work *work)
{
    struct memory *memory = record->object ? model_use(model, TRACE_OBJECT_MEMORY, record->object)
                                           : memory_at(model, record->mapped_pointer);
    if (memory)
        work_add(work, memory)->region = memory_whole(memory);
}

static void add_launch(struct model *model, const struct trace_enqueue *record,
                       const struct device *device, struct work *work)
{
    struct kernel_object *kernel = model_use(model, TRACE_OBJECT_KERNEL, record->object);
    if (!kernel) {
        model->gaps[MODEL_GAP_KERNEL] += model->record->status == 0;
        return;
    }
    work->launch = launch_new(model, kernel, &record->geometry, device);
    operands_add_launch(model, kernel, device, work);
    launch_check_arguments(model, work->launch);
    if (kernel->takes_samplers)
        kernel_object_check_samplers(model, kernel);
    if (model->record->status == 0)
        model_notify(model, NOTICE_KERNEL_CALL, kernel);
}

static struct work describe(struct model *model, const struct trace_enqueue *record,
                            const struct device *device)
{
    struct work work = {.kind = record->command};
    if (record->command == TRACE_LAUNCH)
        add_launch(model, record, device, &work);
    else if (record->command == TRACE_UNMAP)
        add_unmapped(model, record, &work);
    else
        for (size_t i = 0; i < record->region_count; i++)
            add_region(model, record, &record->regions[i], device, &work);
    return work;
}

static void add_wait_list(struct model *model, struct event *event, struct trace_words waits)
{
    const struct queue *queue = event->command->queue;
    for (size_t i = 0; i < waits.count; i++) {
        struct event *on = wait_find_event(model, waits.items[i], &event->order);
        event_depend(model, event, on, LINK_WAIT_LIST);
        if (on && on->command && on->command->queue != queue)
            queue_demand(model, on->command, &event->order, queue->object.number);
    }
}

/* With a current GL or EGL context, an acquire follows earlier releases by itself. */
static void add_sharing(const struct model *model, struct event *event)
{
    const char *function = model->record->function;
    if (model->record->enqueue.regions[0].space != TRACE_IN_OBJECT ||
        !strstr(function, "GLObjects"))
        return;
    bool acquires = strstr(function, "Acquire");
    ARRAY_FOREACH (operand, &event->work.operands) {
        if (operand->memory && acquires)
            order_doubt(&event->order, operand->memory->shared_ns,
                        "the graphics API may order the acquire after the last release");
        else if (operand->memory)
            operand->memory->shared_ns = model->now;
    }
}

/* The event of a marker on an in-order queue covers other threads' commands only as far as a
 * clFinish would, although the marker itself runs behind all of them. */
static struct event *begin_stand_in(struct model *model, struct queue *queue)
{
    struct event *stand_in = event_new(EVENT_JOIN);
    actor_tell(model->actor, &stand_in->order.guaranteed);
    queue_cover(model, queue, stand_in);
    return stand_in;
}

static struct event *end_stand_in(struct model *model, struct event *stand_in, struct event *marker)
{
    stand_in->command = command_share(marker->command);
    event_depend(model, stand_in, marker, LINK_OBSERVED);
    event_seal(model, stand_in);
    event_drop(marker);
    return stand_in;
}

static bool is_in_place(const struct work *work)
{
    if (work->kind != TRACE_TRANSFER || work->operands.count != 2)
        return false;
    const struct operand *a = work->operands.items, *b = a + 1;
    const struct memory *object = a->memory ? a->memory : b->memory;
    return object && object->is_on_host && !(a->memory && b->memory) &&
           a->region.start == b->region.start && region_end(&a->region) == region_end(&b->region);
}

static bool blocks(const struct trace_enqueue *record, const struct queue *queue)
{
    return record->blocking || queue->is_synchronous;
}

static struct event *submit(struct model *model, struct queue *queue, struct work *work,
                            struct command_buffer *batch)
{
    const struct trace_enqueue *record = &model->record->enqueue;
    bool needs_stand_in = !queue->is_out_of_order && !queue_end_is_known(model, queue) &&
                          covers_queue(work->kind, record->waits.count > 0);
    struct event *stand_in = needs_stand_in ? begin_stand_in(model, queue) : NULL;
    struct event *event = submit_begin(model, queue, work, record->waits.count > 0);
    event->command->has_event = record->event || blocks(record, queue);
    event->command->is_blocking = record->blocking;
    event->command->is_in_place = is_in_place(&event->work);
    add_wait_list(model, event, record->waits);
    if (record->region_count > 0)
        add_sharing(model, event);
    if (record->command == TRACE_WAIT_SEMAPHORES)
        semaphores_wait(model, record->semaphores, event);
    if (record->command == TRACE_FREE && !record->callback)
        lifetime_enqueue_free(model, event);
    if (batch)
        command_buffer_replay(model, batch, event);
    struct event *end = submit_end(model, event, record->callback);
    event_drop(event);
    if (record->command == TRACE_SIGNAL_SEMAPHORES)
        semaphores_signal(model, record->semaphores, end);
    return stand_in ? end_stand_in(model, stand_in, end) : end;
}

static void check_handles(struct model *model, const struct trace_enqueue *record)
{
    for (size_t i = 0; !record->command_buffer && i < record->waits.count; i++)
        model_use(model, TRACE_OBJECT_EVENT, record->waits.items[i]);
    for (size_t i = 0; i < record->semaphores.count; i++)
        model_use(model, TRACE_OBJECT_SEMAPHORE, record->semaphores.items[i]);
}

static void run(struct model *model, struct queue *queue, struct work *work,
                struct command_buffer *batch)
{
    const struct trace_enqueue *record = &model->record->enqueue;
    struct event *end = submit(model, queue, work, batch);
    if (record->event || blocks(record, queue)) {
        struct call *call = call_open(model);
        call->result = event_share(end);
        if (blocks(record, queue)) {
            queue_flush(model, queue);
            call_await(model, call, event_share(end));
        }
    }
    event_drop(end);
}

void enqueue_enter(struct model *model, const struct trace_enqueue *record)
{
    bool replays = record->command == TRACE_RUN_COMMAND_BUFFER;
    uint64_t batch_handle = replays ? record->object : record->command_buffer;
    /* First, because an unknown queue replaces whatever object had its address. */
    struct queue *queue = record->queue ? lifetime_use_queue(model, record->queue) : NULL;
    struct command_buffer *batch = model_use(model, TRACE_OBJECT_COMMAND_BUFFER, batch_handle);
    if (!record->queue && batch)
        queue = command_buffer_queue(batch);
    struct work work = describe(model, record, queue ? queue->device : NULL);
    if (model->record->status != 0) {
        check_handles(model, record);
    } else if (!queue || (batch_handle && !batch)) {
        model->gaps[MODEL_GAP_COMMAND_BUFFER] += batch_handle != 0;
        model_go_blind(model, model->now, "a command went to a command buffer that is not known");
    } else if (batch && !replays) {
        if (record->pattern.size && work.operands.count)
            work.pattern = g_bytes_new(record->pattern.data, record->pattern.size);
        command_buffer_record(model, batch, queue, &work);
    } else {
        run(model, queue, &work, batch);
    }
    work_clear(&work);
}

void enqueue_return(struct model *model, struct call *call)
{
    struct trace_handle handle = {TRACE_OBJECT_EVENT, model->record->enqueue.event};
    if (model->record->enqueue.blocking)
        queue_note_return(model, call->result->command->queue);
    if (!handle.address)
        return;
    struct object *object =
        objects_create(&model->objects, &event_object_class, handle, call->site);
    ((struct event_object *)object)->event = event_share(call->result);
    const struct event *event = call->result;
    const struct launch *launch = event->command->launch;
    size_t clocks = clock_weigh(event->order.guaranteed) + clock_weigh(event->order.needs);
    objects_add_weight(&model->objects, object,
                       sizeof *event + sizeof *event->command + (launch ? launch->weight : 0) +
                           clocks);
}
