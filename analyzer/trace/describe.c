#include "trace/describe.h"

#include "trace/printer.h"

#include <inttypes.h>
#include <string.h>

enum { NS_PER_SECOND = 1000000000 };

static void describe_memory(struct printer *to, const struct trace_memory *memory)
{
    print_address(to, "flags", memory->flags);
    print_number_if_any(to, "size", memory->size);
    print_address_if_any(to, "parent", memory->parent);
    print_number_if_any(to, "origin", memory->origin);
    print_address_if_any(to, "host_pointer", memory->host_pointer);
    print_address_if_any(to, "copied_pointer", memory->copied_pointer);
    print_number_if_any(to, "has_properties", memory->has_properties);
    print_address_if_any(to, "image_type", memory->image_type);
    print_number_if_any(to, "pixel_size", memory->pixel_size);
    print_number_if_any(to, "width", memory->width);
    print_number_if_any(to, "height", memory->height);
    print_number_if_any(to, "depth", memory->depth);
    print_number_if_any(to, "layers", memory->layers);
    print_number_if_any(to, "mip_levels", memory->mip_levels);
    print_number_if_any(to, "row_pitch", memory->row_pitch);
    print_number_if_any(to, "slice_pitch", memory->slice_pitch);
}

static void describe_create(struct printer *to, const struct trace_create *create)
{
    static const char *const allocations[] = {"coarse", "fine", "host", "device", "shared"};
    static const char *const origins[] = {"source", "il", "binary", "built_in"};
    print_handle(to, create->object);
    print_address_if_any(to, "context", create->context);
    switch (create->object.type) {
    case TRACE_OBJECT_QUEUE:
        print_address(to, "device", create->queue.device);
        print_address(to, "properties", create->queue.properties);
        break;
    case TRACE_OBJECT_MEMORY:
        describe_memory(to, &create->memory);
        break;
    case TRACE_OBJECT_ALLOCATION:
        print_word(to, "kind", allocations[create->allocation.kind]);
        print_number(to, "size", create->allocation.size);
        print_number_if_any(to, "lacks_atomics", create->allocation.lacks_atomics);
        break;
    case TRACE_OBJECT_PROGRAM:
        print_text(to, origins[create->program.origin], create->program.code);
        print_list(to, "hashes", create->program.hashes);
        break;
    case TRACE_OBJECT_KERNEL:
        print_address_if_any(to, "program", create->kernel.program);
        print_address_if_any(to, "original", create->kernel.original);
        print_text(to, "name", create->kernel.name);
        break;
    case TRACE_OBJECT_COMMAND_BUFFER:
        print_list(to, "queues", create->queues);
        break;
    default:
        break;
    }
}

static void describe_build(struct printer *to, const struct trace_build *build)
{
    print_address(to, "program", build->program);
    print_address(to, "device", build->device);
    print_number(to, "blocking", build->blocking);
    print_text(to, "options", build->options);
    print_list(to, "inputs", build->inputs);
    print_text(to, "headers", build->header_names);
}

static void describe_region(struct printer *to, const struct trace_region *region)
{
    static const char *const spaces[] = {"buffer", "image", "object", "pointer"};
    FILE *out = print_name(to, region->writes ? "writes" : "reads");
    fprintf(out, "%s:%#" PRIx64, spaces[region->space], region->base);
    if (region->space == TRACE_IN_OBJECT)
        return;
    bool has_rows = region->space == TRACE_IN_IMAGE || region->row_pitch;
    fputc('[', out);
    print_sizes(out, region->origin, has_rows ? 3 : 1, ",");
    fputc('+', out);
    print_sizes(out, region->extent, has_rows ? 3 : 1, "x");
    if (region->row_pitch)
        fprintf(out, " pitch %" PRIu64 ",%" PRIu64, region->row_pitch, region->slice_pitch);
    if (region->mip_level)
        fprintf(out, " level %" PRIu32, region->mip_level);
    fputc(']', out);
}

static void describe_geometry(struct printer *to, const struct trace_geometry *geometry)
{
    if (!geometry->dimensions)
        return;
    if (geometry->offset[0] || geometry->offset[1] || geometry->offset[2])
        print_sizes(print_name(to, "offset"), geometry->offset, geometry->dimensions, ",");
    print_sizes(print_name(to, "global"), geometry->global, geometry->dimensions, "x");
    if (geometry->local[0])
        print_sizes(print_name(to, "local"), geometry->local, geometry->dimensions, "x");
}

static void describe_enqueue(struct printer *to, const struct trace_enqueue *enqueue)
{
    print_address(to, "queue", enqueue->queue);
    print_address_if_any(to, "recorded_in", enqueue->command_buffer);
    print_address_if_any(to,
                         enqueue->command == TRACE_LAUNCH               ? "kernel"
                         : enqueue->command == TRACE_RUN_COMMAND_BUFFER ? "command_buffer"
                                                                        : "memory",
                         enqueue->object);
    describe_geometry(to, &enqueue->geometry);
    print_number_if_any(to, "blocking", enqueue->blocking);
    for (size_t i = 0; i < enqueue->region_count && i < PRINTER_LONGEST_LIST; i++)
        describe_region(to, &enqueue->regions[i]);
    if (enqueue->region_count > PRINTER_LONGEST_LIST)
        print_number(to, "more_regions", enqueue->region_count - PRINTER_LONGEST_LIST);
    print_address_if_any(to, "mapped", enqueue->mapped_pointer);
    print_number_if_any(to, "mapped_size", enqueue->mapped_size);
    if (enqueue->mapped_pitches[0])
        print_sizes(print_name(to, "mapped_pitches"), enqueue->mapped_pitches, 2, ",");
    print_value(to, enqueue->pattern);
    print_list(to, "semaphores", enqueue->semaphores);
    print_number_if_any(to, "callback", enqueue->callback);
    print_list(to, "waits", enqueue->waits);
    print_address_if_any(to, "event", enqueue->event);
}

static void describe_callback(struct printer *to, uint64_t callback, enum trace_callback_kind kind,
                              struct trace_handle object, int32_t status)
{
    static const char *const kinds[] = {"event", "destruction", "build", "command"};
    print_number(to, "callback", callback);
    print_word(to, "on", kinds[kind]);
    if (object.address)
        print_handle(to, object);
    if (kind == TRACE_ON_EVENT)
        print_execution_status(to, status);
}

static void describe_sync(struct printer *to, const struct trace_sync *sync)
{
    print_number_if_any(to, "defines", sync->defines);
    print_number_if_any(to, "recalls", sync->recalls);
    print_number_if_any(to, "has_slept", sync->has_slept);
    for (size_t i = 0; i < sync->count && i < PRINTER_LONGEST_LIST; i++) {
        const struct trace_knowledge *item = &sync->items[i];
        fprintf(print_name(to, "follows"), "actor %" PRIu32 " to %" PRIu64 " ns", item->actor,
                item->until_ns);
        print_number_if_any(to, "by_lineage_ns", item->by_lineage_ns);
    }
    if (sync->count > PRINTER_LONGEST_LIST)
        print_number(to, "more", sync->count - PRINTER_LONGEST_LIST);
}

static void describe_loan(struct printer *to, const struct trace_loan *loan)
{
    static const char *const fates[] = {"changed", "freed", "unmapped", "off_stack"};
    print_word(to, "fate", fates[loan->fate]);
    print_address(to, "address", loan->address);
    print_number(to, "size", loan->size);
    print_number(to, "lender", loan->actor);
    print_number(to, "lent_ns", loan->enqueue_ns);
}

static void describe_access(struct printer *to, const struct trace_access *access)
{
    static const char *const deeds[] = {"loaded", "stored", "touched", "changed"};
    static const char *const custodies[] = {"lent",     "map_pending",   "read_mapping",
                                            "unmapped", "device_memory", "device_result"};
    print_word(to, "deed", deeds[access->deed]);
    print_word(to, "custody", custodies[access->custody]);
    print_address(to, "address", access->address);
    print_number(to, "size", access->size);
    if (access->function.size)
        print_text(to, "function", access->function);
    print_number(to, "raiser", access->actor);
    print_number(to, "raised_ns", access->enqueue_ns);
}

static void describe_device(struct printer *to, const struct trace_device *device)
{
    print_address(to, "device", device->device);
    if (device->root != device->device)
        print_address(to, "root", device->root);
    print_text(to, "name", device->name);
    print_text(to, "platform", device->platform);
    print_text(to, "version", device->version);
    print_text(to, "c_version", device->c_version);
    print_number(to, "address_bits", device->address_bits);
}

static void describe_payload(struct printer *to, const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_OTHER:
        print_list(to, "arguments", record->other.arguments);
        break;
    case TRACE_CREATE:
        describe_create(to, &record->create);
        break;
    case TRACE_RETAIN:
    case TRACE_RELEASE:
        print_handle(to, record->reference.object);
        break;
    case TRACE_QUERY_HANDLES:
        print_handle(to, record->query_handles.holder);
        print_address(to, "parameter", record->query_handles.parameter);
        print_list(to, "gave", record->query_handles.handles);
        break;
    case TRACE_BUILD:
        describe_build(to, &record->build);
        break;
    case TRACE_SPECIALIZE:
        print_address(to, "program", record->specialize.program);
        print_number(to, "constant", record->specialize.constant);
        print_value(to, record->specialize.value);
        break;
    case TRACE_QUERY_BINARIES:
        print_address(to, "program", record->query_binaries.program);
        print_list(to, "hashes", record->query_binaries.hashes);
        break;
    case TRACE_SET_ARG:
        print_address(to, "kernel", record->set_arg.kernel);
        print_number(to, "index", record->set_arg.index);
        print_number(to, "size", record->set_arg.size);
        if (record->set_arg.form == TRACE_ARG_NULL)
            print_word(to, "value", "NULL");
        print_value(to, record->set_arg.value);
        break;
    case TRACE_SET_EXEC_INFO:
        print_address(to, "kernel", record->set_exec_info.kernel);
        print_address(to, "parameter", record->set_exec_info.parameter);
        print_list(to, "values", record->set_exec_info.values);
        break;
    case TRACE_SET_QUEUE_ORDER:
        print_address(to, "queue", record->set_queue_order.queue);
        print_number(to, "out_of_order", record->set_queue_order.out_of_order);
        break;
    case TRACE_ENQUEUE:
        describe_enqueue(to, &record->enqueue);
        break;
    case TRACE_CHANGE_COMMAND_BUFFER:
        print_address(to, "command_buffer", record->change_command_buffer.command_buffer);
        break;
    case TRACE_FLUSH:
    case TRACE_FINISH:
        print_address(to, "queue", record->queue);
        break;
    case TRACE_WAIT:
        print_list(to, "events", record->events);
        break;
    case TRACE_POLL:
    case TRACE_SET_USER_EVENT:
        print_address(to, "event", record->event_status.event);
        print_execution_status(to, record->event_status.status);
        break;
    case TRACE_REGISTER_CALLBACK:
        describe_callback(to, record->register_callback.callback, record->register_callback.kind,
                          record->register_callback.object, record->register_callback.on_status);
        break;
    case TRACE_CALLBACK:
        describe_callback(to, record->callback.callback, record->callback.kind,
                          record->callback.object, record->callback.status);
        break;
    case TRACE_SYNC:
        describe_sync(to, &record->sync);
        break;
    case TRACE_LOAN:
        describe_loan(to, &record->loan);
        break;
    case TRACE_ACCESS:
        describe_access(to, &record->access);
        break;
    case TRACE_DEVICE:
        describe_device(to, &record->device);
        break;
    case TRACE_THREAD_BEGIN:
        print_number(to, "lineage", record->thread_begin.lineage);
        break;
    case TRACE_NAME:
        print_address(to, "address", record->name.address);
        print_text(to, "name", record->name.name);
        break;
    case TRACE_UNMODELLED:
    case TRACE_THREAD_END:
    case TRACE_KIND_COUNT:
        break;
    }
}

static const char *name_of(const struct trace_record *record)
{
    static const char *const names[TRACE_KIND_COUNT] = {[TRACE_CALLBACK] = "[callback]",
                                                        [TRACE_SYNC] = "[sync]",
                                                        [TRACE_THREAD_BEGIN] = "[thread-begin]",
                                                        [TRACE_THREAD_END] = "[thread-end]",
                                                        [TRACE_LOAN] = "[loan]",
                                                        [TRACE_DEVICE] = "[device]",
                                                        [TRACE_NAME] = "[name]",
                                                        [TRACE_ACCESS] = "[access]"};
    return names[record->kind] ? names[record->kind] : record->function;
}

static void print_result(FILE *out, const struct trace_record *record)
{
    if (record->kind == TRACE_UNMODELLED)
        fputs(" not modelled", out);
    else if (record->return_ns == TRACE_NEVER)
        fputs(" did not return", out);
    else if (record->kind < TRACE_FIRST_NOTE)
        fprintf(out, " = %" PRId32 " in %" PRIu64 " ns", record->status,
                record->return_ns - record->entry_ns);
    if (record->latest_ns == TRACE_NEVER)
        fputs(", then or later", out);
    else if (record->latest_ns)
        fprintf(out, ", between then and %" PRIu64 ".%09" PRIu64, record->latest_ns / NS_PER_SECOND,
                record->latest_ns % NS_PER_SECOND);
    if (record->overlapped)
        fputs(", overlapping another thread's call", out);
}

void trace_describe(FILE *out, const struct trace_record *record)
{
    fprintf(out, "%" PRIu64 ".%09" PRIu64 " thread %" PRIu32 " actor %" PRIu32 " ",
            record->entry_ns / NS_PER_SECOND, record->entry_ns % NS_PER_SECOND, record->thread,
            record->actor);
    const char *name = name_of(record);
    print_escaped(out, (const unsigned char *)name, strlen(name));
    fputc('(', out);
    struct printer to = {out, ""};
    for (size_t i = 0; i < record->use_count && i < PRINTER_LONGEST_LIST; i++)
        print_handle(&to, record->uses[i]);
    describe_payload(&to, record);
    fputc(')', out);
    print_result(out, record);
    fputc('\n', out);
}
