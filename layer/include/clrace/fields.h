/* The fields of each record, in the order of their bytes. The encoder and the decoder both include
 * this one list, and each supplies the primitives that write or read a field. */
#ifndef CLRACE_FIELDS_H
#define CLRACE_FIELDS_H

#include <clrace/catalogue.h>
#include <clrace/format.h>
#include <clrace/habits.h>

struct coder;

/* Inlined throughout, so that the coder's state stays in registers. */
#define FIELDS static inline __attribute__((always_inline)) void

FIELDS field_word(struct coder *coder, uint64_t *value);
FIELDS field_at_most(struct coder *coder, uint32_t *value, uint32_t most);
FIELDS field_signed(struct coder *coder, int32_t *value);
FIELDS field_flag(struct coder *coder, bool *value);
/* These two are stored as their difference from the one before. */
FIELDS field_kernel(struct coder *coder, uint64_t *handle);
FIELDS field_queue(struct coder *coder, uint64_t *handle);
FIELDS field_bytes(struct coder *coder, struct trace_bytes *bytes);
/* A field that takes no bytes, because its value follows from others. */
FIELDS field_implied(struct coder *coder, uint64_t *value, uint64_t implied);
/* Guards the fields that format 1 lacks, which are zero when such a file is read. */
static inline bool since_format_2(const struct coder *coder);

/* The items of a list whose fields are still to be coded. */
struct field_items {
    char *next;
    size_t count;
};

/* Codes the length of the list that `pointer`, the address of a pointer, and `count` describe. */
FIELDS field_list(struct coder *coder, void *pointer, size_t *count, size_t item_size,
                  struct field_items *items);

#define FIELD_LIST(coder, pointer, length, fields_of_item)                  \
    do {                                                                    \
        struct field_items left;                                            \
        field_list(coder, &(pointer), &(length), sizeof *(pointer), &left); \
        for (; left.count; left.count--, left.next += sizeof *(pointer))    \
            fields_of_item(coder, (void *)left.next);                       \
    } while (0)

FIELDS field_number(struct coder *coder, uint32_t *value)
{
    field_at_most(coder, value, UINT32_MAX);
}

FIELDS field_words(struct coder *coder, struct trace_words *words)
{
    FIELD_LIST(coder, words->items, words->count, field_word);
}

FIELDS fields_of_handle(struct coder *coder, struct trace_handle *handle)
{
    field_at_most(coder, &handle->type, TRACE_OBJECT_COUNT - 1);
    field_word(coder, &handle->address);
}

FIELDS fields_of_memory(struct coder *coder, struct trace_memory *memory)
{
    field_at_most(coder, &memory->kind, TRACE_PIPE);
    field_word(coder, &memory->flags);
    field_word(coder, &memory->size);
    field_word(coder, &memory->parent);
    field_word(coder, &memory->origin);
    field_word(coder, &memory->host_pointer);
    if (since_format_2(coder)) {
        field_word(coder, &memory->copied_pointer);
        field_flag(coder, &memory->has_properties);
    }
    if (memory->kind != TRACE_IMAGE)
        return;
    field_number(coder, &memory->image_type);
    field_number(coder, &memory->pixel_size);
    field_number(coder, &memory->mip_levels);
    field_word(coder, &memory->width);
    field_word(coder, &memory->height);
    field_word(coder, &memory->depth);
    field_word(coder, &memory->layers);
    field_word(coder, &memory->row_pitch);
    field_word(coder, &memory->slice_pitch);
}

FIELDS fields_of_create(struct coder *coder, struct trace_create *create)
{
    fields_of_handle(coder, &create->object);
    field_word(coder, &create->context);
    switch (create->object.type) {
    case TRACE_OBJECT_QUEUE:
        field_word(coder, &create->queue.device);
        field_word(coder, &create->queue.properties);
        break;
    case TRACE_OBJECT_MEMORY:
        fields_of_memory(coder, &create->memory);
        break;
    case TRACE_OBJECT_ALLOCATION:
        field_at_most(coder, &create->allocation.kind, TRACE_USM_SHARED);
        field_word(coder, &create->allocation.size);
        if (since_format_2(coder))
            field_flag(coder, &create->allocation.lacks_atomics);
        break;
    case TRACE_OBJECT_PROGRAM:
        field_at_most(coder, &create->program.origin, TRACE_FROM_BUILT_IN);
        field_bytes(coder, &create->program.code);
        field_words(coder, &create->program.hashes);
        if (since_format_2(coder)) {
            field_words(coder, &create->program.devices);
            field_bytes(coder, &create->program.files_read);
            field_flag(coder, &create->program.is_left_out);
        }
        break;
    case TRACE_OBJECT_KERNEL:
        field_word(coder, &create->kernel.program);
        field_word(coder, &create->kernel.original);
        field_bytes(coder, &create->kernel.name);
        break;
    case TRACE_OBJECT_EVENT:
        field_flag(coder, &create->is_user_event);
        break;
    case TRACE_OBJECT_COMMAND_BUFFER:
        field_words(coder, &create->queues);
        break;
    default:
        break;
    }
}

FIELDS fields_of_build(struct coder *coder, struct trace_build *build)
{
    field_at_most(coder, &build->step, TRACE_LINK);
    field_word(coder, &build->program);
    field_word(coder, &build->device);
    field_flag(coder, &build->blocking);
    field_bytes(coder, &build->options);
    field_bytes(coder, &build->directory);
    field_words(coder, &build->inputs);
    field_bytes(coder, &build->header_names);
    if (since_format_2(coder)) {
        field_words(coder, &build->devices);
        field_bytes(coder, &build->environment);
    }
}

FIELDS fields_of_region(struct coder *coder, struct trace_region *region)
{
    field_at_most(coder, &region->space, TRACE_IN_POINTER);
    field_flag(coder, &region->writes);
    field_word(coder, &region->base);
    field_word(coder, &region->origin[0]);
    field_word(coder, &region->extent[0]);
    bool has_rows = region->origin[1] || region->origin[2] || region->extent[1] != 1 ||
                    region->extent[2] != 1 || region->row_pitch || region->slice_pitch ||
                    region->mip_level;
    field_flag(coder, &has_rows);
    if (!has_rows) {
        field_implied(coder, &region->extent[1], 1);
        field_implied(coder, &region->extent[2], 1);
        return;
    }
    for (int axis = 1; axis < 3; axis++) {
        field_word(coder, &region->origin[axis]);
        field_word(coder, &region->extent[axis]);
    }
    field_word(coder, &region->row_pitch);
    field_word(coder, &region->slice_pitch);
    field_number(coder, &region->mip_level);
}

FIELDS fields_of_geometry(struct coder *coder, struct trace_geometry *geometry)
{
    field_at_most(coder, &geometry->dimensions, 3);
    for (uint32_t axis = 0; axis < 3 && geometry->dimensions; axis++) {
        if (axis < geometry->dimensions) {
            field_word(coder, &geometry->offset[axis]);
            field_word(coder, &geometry->global[axis]);
            field_word(coder, &geometry->local[axis]);
        } else {
            field_implied(coder, &geometry->global[axis], 1);
            field_implied(coder, &geometry->local[axis], geometry->local[0] != 0);
        }
    }
}

/* What is known only when an enqueue has succeeded. */
FIELDS fields_of_outcome(struct coder *coder, struct trace_enqueue *enqueue)
{
    field_word(coder, &enqueue->event);
    if (enqueue->command == TRACE_LAUNCH)
        fields_of_geometry(coder, &enqueue->geometry);
    if (enqueue->command_buffer && enqueue->command == TRACE_TRANSFER && since_format_2(coder))
        field_bytes(coder, &enqueue->pattern);
    if (enqueue->command == TRACE_MAP || enqueue->command == TRACE_UNMAP) {
        field_word(coder, &enqueue->mapped_pointer);
        field_word(coder, &enqueue->mapped_size);
        for (int i = 0; i < 2 && since_format_2(coder); i++)
            field_word(coder, &enqueue->mapped_pitches[i]);
    }
}

FIELDS fields_of_enqueue(struct coder *coder, struct trace_enqueue *enqueue)
{
    field_at_most(coder, &enqueue->command, TRACE_RUN_COMMAND_BUFFER);
    field_queue(coder, &enqueue->queue);
    field_word(coder, &enqueue->command_buffer);
    field_flag(coder, &enqueue->blocking);
    field_words(coder, &enqueue->waits);
    FIELD_LIST(coder, enqueue->regions, enqueue->region_count, fields_of_region);
    if (enqueue->command == TRACE_LAUNCH) {
        field_kernel(coder, &enqueue->object);
    } else {
        field_word(coder, &enqueue->object);
        field_words(coder, &enqueue->semaphores);
        field_word(coder, &enqueue->callback);
    }
    if (since_format_2(coder) &&
        (enqueue->command == TRACE_LAUNCH || enqueue->command == TRACE_RUN_COMMAND_BUFFER))
        field_word(coder, &enqueue->capture);
    fields_of_outcome(coder, enqueue);
}

FIELDS fields_of_set_arg(struct coder *coder, struct trace_set_arg *set)
{
    field_kernel(coder, &set->kernel);
    field_number(coder, &set->index);
    field_at_most(coder, &set->form, TRACE_ARG_POINTER);
    field_word(coder, &set->size);
    field_bytes(coder, &set->value);
}

FIELDS fields_of_set_habit(struct coder *coder, struct set_habit *habit)
{
    field_at_most(coder, &habit->function, FORMAT_MAX_FUNCTION);
    field_number(coder, &habit->stack);
    field_kernel(coder, &habit->kernel);
    field_number(coder, &habit->index);
    field_at_most(coder, &habit->form, TRACE_ARG_POINTER);
    field_word(coder, &habit->size);
    field_word(coder, &habit->value);
}

FIELDS fields_of_launch_habit(struct coder *coder, struct launch_habit *habit)
{
    field_at_most(coder, &habit->function, FORMAT_MAX_FUNCTION);
    field_number(coder, &habit->stack);
    field_queue(coder, &habit->queue);
    field_kernel(coder, &habit->kernel);
}

/* What the entry of a launch has beyond its habit. They are left out when all are empty. */
FIELDS fields_of_launch_extras(struct coder *coder, struct trace_enqueue *launch)
{
    field_words(coder, &launch->waits);
    field_word(coder, &launch->capture);
    fields_of_geometry(coder, &launch->geometry);
}

/* The rest of a short set is its value if that has 8 bytes, and otherwise its size. */
FIELDS fields_of_short_set(struct coder *coder, uint32_t *stack, struct trace_set_arg *set)
{
    field_number(coder, stack);
    field_kernel(coder, &set->kernel);
    field_number(coder, &set->index);
}

FIELDS fields_of_callback(struct coder *coder, uint64_t *callback, enum trace_callback_kind *kind,
                          struct trace_handle *object, int32_t *status)
{
    field_word(coder, callback);
    field_at_most(coder, kind, TRACE_AS_COMMAND);
    fields_of_handle(coder, object);
    field_signed(coder, status);
}

FIELDS fields_of_knowledge(struct coder *coder, struct trace_knowledge *knowledge)
{
    field_at_most(coder, &knowledge->actor, FORMAT_MAX_ACTOR);
    field_word(coder, &knowledge->until_ns);
    field_word(coder, &knowledge->by_lineage_ns);
}

FIELDS fields_of_sync(struct coder *coder, struct trace_sync *sync)
{
    FIELD_LIST(coder, sync->items, sync->count, fields_of_knowledge);
    if (!since_format_2(coder))
        return;
    field_word(coder, &sync->defines);
    field_word(coder, &sync->recalls);
    field_flag(coder, &sync->has_slept);
}

FIELDS fields_of_loan(struct coder *coder, struct trace_loan *loan)
{
    field_at_most(coder, &loan->actor, FORMAT_MAX_ACTOR);
    field_word(coder, &loan->enqueue_ns);
    field_at_most(coder, &loan->fate, TRACE_LOAN_OFF_STACK);
    field_word(coder, &loan->address);
    field_word(coder, &loan->size);
}

FIELDS fields_of_access(struct coder *coder, struct trace_access *access)
{
    field_at_most(coder, &access->actor, FORMAT_MAX_ACTOR);
    field_word(coder, &access->enqueue_ns);
    field_at_most(coder, &access->custody, TRACE_DEVICE_RESULT);
    field_at_most(coder, &access->deed, TRACE_CHANGED);
    field_word(coder, &access->address);
    field_word(coder, &access->size);
    field_bytes(coder, &access->function);
}

FIELDS fields_of_device(struct coder *coder, struct trace_device *device)
{
    field_word(coder, &device->device);
    field_word(coder, &device->root);
    field_number(coder, &device->address_bits);
    field_flag(coder, &device->has_images);
    field_flag(coder, &device->has_system_svm);
    field_bytes(coder, &device->name);
    field_bytes(coder, &device->platform);
    field_bytes(coder, &device->version);
    field_bytes(coder, &device->c_version);
    field_bytes(coder, &device->extensions);
    field_bytes(coder, &device->features);
    if (since_format_2(coder))
        field_bytes(coder, &device->driver);
}

FIELDS fields_of_payload(struct coder *coder, struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_OTHER:
        field_words(coder, &record->other.arguments);
        break;
    case TRACE_CREATE:
        fields_of_create(coder, &record->create);
        break;
    case TRACE_RETAIN:
    case TRACE_RELEASE:
        fields_of_handle(coder, &record->reference.object);
        field_flag(coder, &record->reference.blocking);
        break;
    case TRACE_QUERY_HANDLES:
        fields_of_handle(coder, &record->query_handles.holder);
        field_number(coder, &record->query_handles.parameter);
        field_at_most(coder, &record->query_handles.type, TRACE_OBJECT_COUNT - 1);
        field_words(coder, &record->query_handles.handles);
        break;
    case TRACE_BUILD:
        fields_of_build(coder, &record->build);
        break;
    case TRACE_SPECIALIZE:
        field_word(coder, &record->specialize.program);
        field_number(coder, &record->specialize.constant);
        field_bytes(coder, &record->specialize.value);
        break;
    case TRACE_QUERY_BINARIES:
        field_word(coder, &record->query_binaries.program);
        field_words(coder, &record->query_binaries.hashes);
        if (since_format_2(coder))
            field_words(coder, &record->query_binaries.devices);
        break;
    case TRACE_SET_ARG:
        fields_of_set_arg(coder, &record->set_arg);
        break;
    case TRACE_SET_EXEC_INFO:
        field_kernel(coder, &record->set_exec_info.kernel);
        field_number(coder, &record->set_exec_info.parameter);
        field_words(coder, &record->set_exec_info.values);
        break;
    case TRACE_SET_QUEUE_ORDER:
        field_queue(coder, &record->set_queue_order.queue);
        field_flag(coder, &record->set_queue_order.out_of_order);
        break;
    case TRACE_ENQUEUE:
        fields_of_enqueue(coder, &record->enqueue);
        break;
    case TRACE_CHANGE_COMMAND_BUFFER:
        field_word(coder, &record->change_command_buffer.command_buffer);
        field_flag(coder, &record->change_command_buffer.updates);
        break;
    case TRACE_FLUSH:
    case TRACE_FINISH:
        field_queue(coder, &record->queue);
        break;
    case TRACE_WAIT:
        field_words(coder, &record->events);
        break;
    case TRACE_POLL:
    case TRACE_SET_USER_EVENT:
        field_word(coder, &record->event_status.event);
        field_signed(coder, &record->event_status.status);
        break;
    case TRACE_REGISTER_CALLBACK:
        fields_of_callback(coder, &record->register_callback.callback,
                           &record->register_callback.kind, &record->register_callback.object,
                           &record->register_callback.on_status);
        break;
    case TRACE_CALLBACK:
        fields_of_callback(coder, &record->callback.callback, &record->callback.kind,
                           &record->callback.object, &record->callback.status);
        break;
    case TRACE_SYNC:
        fields_of_sync(coder, &record->sync);
        break;
    case TRACE_LOAN:
        fields_of_loan(coder, &record->loan);
        break;
    case TRACE_ACCESS:
        fields_of_access(coder, &record->access);
        break;
    case TRACE_DEVICE:
        fields_of_device(coder, &record->device);
        break;
    case TRACE_THREAD_BEGIN:
        field_at_most(coder, &record->thread_begin.lineage, UINT32_MAX);
        field_word(coder, &record->thread_begin.created_ns);
        break;
    case TRACE_NAME:
        field_word(coder, &record->name.address);
        field_bytes(coder, &record->name.name);
        break;
    case TRACE_UNMODELLED:
    case TRACE_THREAD_END:
    case TRACE_KIND_COUNT:
        break;
    }
}

/* Follows the function's number in an entry, and the status in a restated return. */
FIELDS fields_of_record(struct coder *coder, struct trace_record *record)
{
    field_number(coder, &record->stack);
    field_flag(coder, &record->overlapped);
    FIELD_LIST(coder, record->uses, record->use_count, fields_of_handle);
    fields_of_payload(coder, record);
}

/* What the most frequent calls learn late, so that their returns need not restate the rest. */
FIELDS fields_of_results(struct coder *coder, struct trace_record *record)
{
    if (record->kind == TRACE_SET_ARG)
        field_bytes(coder, &record->set_arg.value);
    else if (record->kind == TRACE_ENQUEUE)
        fields_of_outcome(coder, &record->enqueue);
    else if (record->kind == TRACE_POLL)
        field_signed(coder, &record->event_status.status);
}

FIELDS fields_of_function(struct coder *coder, uint32_t *number, struct trace_bytes *name)
{
    field_at_most(coder, number, FORMAT_MAX_FUNCTION);
    field_bytes(coder, name);
}

FIELDS fields_of_module(struct coder *coder, struct catalogue_module *module)
{
    field_bytes(coder, &module->path);
    field_bytes(coder, &module->build_id);
    field_word(coder, &module->bias);
    field_word(coder, &module->start);
    field_word(coder, &module->end);
}

FIELDS fields_of_script_frame(struct coder *coder, struct catalogue_script_frame *frame)
{
    field_bytes(coder, &frame->function);
    field_bytes(coder, &frame->file);
    field_number(coder, &frame->line);
}

FIELDS fields_of_stack(struct coder *coder, struct catalogue_stack *stack)
{
    field_number(coder, &stack->id);
    field_flag(coder, &stack->caller_only);
    field_words(coder, &stack->addresses);
    FIELD_LIST(coder, stack->script_frames, stack->script_count, fields_of_script_frame);
}

#endif
