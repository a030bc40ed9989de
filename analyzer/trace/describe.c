#include "trace/describe.h"

#include "base/array.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_TEXT = 120, LONGEST_VALUE = 32, LONGEST_LIST = 64, NS_PER_SECOND = 1000000000 };

struct line {
    FILE *out;
    const char *separator;
};

static const char *const object_names[TRACE_OBJECT_COUNT] = {
    "context", "queue", "memory",  "pointer",        "program",
    "kernel",  "event", "sampler", "command_buffer", "semaphore"};

static FILE *field(struct line *line, const char *name)
{
    fprintf(line->out, "%s%s=", line->separator, name);
    line->separator = ", ";
    return line->out;
}

static void address(struct line *line, const char *name, uint64_t value)
{
    fprintf(field(line, name), "%#" PRIx64, value);
}

static void number(struct line *line, const char *name, uint64_t value)
{
    fprintf(field(line, name), "%" PRIu64, value);
}

static void address_if_any(struct line *line, const char *name, uint64_t value)
{
    if (value)
        address(line, name, value);
}

static void number_if_any(struct line *line, const char *name, uint64_t value)
{
    if (value)
        number(line, name, value);
}

static void word(struct line *line, const char *name, const char *value)
{
    fputs(value, field(line, name));
}

static void handle(struct line *line, struct trace_handle object)
{
    address(line, object_names[object.type], object.address);
}

static void list(struct line *line, const char *name, struct trace_words words)
{
    if (!words.count)
        return;
    FILE *out = field(line, name);
    for (size_t i = 0; i < words.count && i < LONGEST_LIST; i++)
        fprintf(out, "%c%#" PRIx64, i ? ' ' : '[', words.items[i]);
    if (words.count > LONGEST_LIST)
        fprintf(out, " and %zu more", words.count - LONGEST_LIST);
    fputc(']', out);
}

static void print_escaped(FILE *out, const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size && i < LONGEST_TEXT; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\')
            fprintf(out, "\\%c", bytes[i]);
        else if (bytes[i] == '\n')
            fputs("\\n", out);
        else
            fprintf(out, bytes[i] >= ' ' && bytes[i] <= '~' ? "%c" : "\\x%02x", bytes[i]);
    }
}

static void text(struct line *line, const char *name, struct trace_bytes bytes)
{
    if (!bytes.size)
        return;
    fputc('"', field(line, name));
    print_escaped(line->out, bytes.data, bytes.size);
    fputc('"', line->out);
    if (bytes.size > LONGEST_TEXT)
        fprintf(line->out, "...(%zu bytes)", bytes.size);
}

/* Up to a word it reads as a number, so that a handle looks the same everywhere. */
static void value(struct line *line, struct trace_bytes bytes)
{
    uint64_t small = 0;
    if (!bytes.size)
        return;
    if (bytes.size <= sizeof small) {
        memcpy(&small, bytes.data, bytes.size);
        address(line, "value", small);
        return;
    }
    FILE *out = field(line, "bytes");
    for (size_t i = 0; i < bytes.size && i < LONGEST_VALUE; i++)
        fprintf(out, "%02x", ((const unsigned char *)bytes.data)[i]);
    fputs(bytes.size > LONGEST_VALUE ? "..." : "", out);
}

static void print_sizes(FILE *out, const uint64_t *sizes, uint32_t count, const char *separator)
{
    for (uint32_t i = 0; i < count; i++)
        fprintf(out, "%s%" PRIu64, i ? separator : "", sizes[i]);
}

static void execution_status(struct line *line, int32_t status)
{
    static const char *const names[] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED"};
    if (status >= 0 && (size_t)status < COUNT_OF(names))
        word(line, "status", names[status]);
    else
        fprintf(field(line, "status"), "%" PRId32, status);
}

static void describe_memory(struct line *line, const struct trace_memory *memory)
{
    address(line, "flags", memory->flags);
    number_if_any(line, "size", memory->size);
    address_if_any(line, "parent", memory->parent);
    number_if_any(line, "origin", memory->origin);
    address_if_any(line, "host_pointer", memory->host_pointer);
    address_if_any(line, "image_type", memory->image_type);
    number_if_any(line, "pixel_size", memory->pixel_size);
    number_if_any(line, "width", memory->width);
    number_if_any(line, "height", memory->height);
    number_if_any(line, "depth", memory->depth);
    number_if_any(line, "layers", memory->layers);
    number_if_any(line, "mip_levels", memory->mip_levels);
    number_if_any(line, "row_pitch", memory->row_pitch);
    number_if_any(line, "slice_pitch", memory->slice_pitch);
}

static void describe_create(struct line *line, const struct trace_create *create)
{
    static const char *const allocations[] = {"coarse", "fine", "host", "device", "shared"};
    static const char *const origins[] = {"source", "il", "binary", "built_in"};
    handle(line, create->object);
    address_if_any(line, "context", create->context);
    switch (create->object.type) {
    case TRACE_OBJECT_QUEUE:
        address(line, "device", create->queue.device);
        address(line, "properties", create->queue.properties);
        break;
    case TRACE_OBJECT_MEMORY:
        describe_memory(line, &create->memory);
        break;
    case TRACE_OBJECT_ALLOCATION:
        word(line, "kind", allocations[create->allocation.kind]);
        number(line, "size", create->allocation.size);
        break;
    case TRACE_OBJECT_PROGRAM:
        text(line, origins[create->program.origin], create->program.code);
        list(line, "hashes", create->program.hashes);
        break;
    case TRACE_OBJECT_KERNEL:
        address_if_any(line, "program", create->kernel.program);
        address_if_any(line, "original", create->kernel.original);
        text(line, "name", create->kernel.name);
        break;
    case TRACE_OBJECT_COMMAND_BUFFER:
        list(line, "queues", create->queues);
        break;
    default:
        break;
    }
}

static void describe_build(struct line *line, const struct trace_build *build)
{
    address(line, "program", build->program);
    address(line, "device", build->device);
    number(line, "blocking", build->blocking);
    text(line, "options", build->options);
    list(line, "inputs", build->inputs);
    text(line, "headers", build->header_names);
}

static void describe_region(struct line *line, const struct trace_region *region)
{
    static const char *const spaces[] = {"buffer", "image", "object", "pointer"};
    FILE *out = field(line, region->writes ? "writes" : "reads");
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

static void describe_geometry(struct line *line, const struct trace_geometry *geometry)
{
    if (!geometry->dimensions)
        return;
    if (geometry->offset[0] || geometry->offset[1] || geometry->offset[2])
        print_sizes(field(line, "offset"), geometry->offset, geometry->dimensions, ",");
    print_sizes(field(line, "global"), geometry->global, geometry->dimensions, "x");
    if (geometry->local[0])
        print_sizes(field(line, "local"), geometry->local, geometry->dimensions, "x");
}

static void describe_enqueue(struct line *line, const struct trace_enqueue *enqueue)
{
    address(line, "queue", enqueue->queue);
    address_if_any(line, "recorded_in", enqueue->command_buffer);
    address_if_any(line,
                   enqueue->command == TRACE_LAUNCH               ? "kernel"
                   : enqueue->command == TRACE_RUN_COMMAND_BUFFER ? "command_buffer"
                                                                  : "memory",
                   enqueue->object);
    describe_geometry(line, &enqueue->geometry);
    number_if_any(line, "blocking", enqueue->blocking);
    for (size_t i = 0; i < enqueue->region_count && i < LONGEST_LIST; i++)
        describe_region(line, &enqueue->regions[i]);
    if (enqueue->region_count > LONGEST_LIST)
        number(line, "more_regions", enqueue->region_count - LONGEST_LIST);
    address_if_any(line, "mapped", enqueue->mapped_pointer);
    number_if_any(line, "mapped_size", enqueue->mapped_size);
    list(line, "semaphores", enqueue->semaphores);
    number_if_any(line, "callback", enqueue->callback);
    list(line, "waits", enqueue->waits);
    address_if_any(line, "event", enqueue->event);
}

static void describe_callback(struct line *line, uint64_t callback, enum trace_callback_kind kind,
                              struct trace_handle object, int32_t status)
{
    static const char *const kinds[] = {"event", "destruction", "build", "command"};
    number(line, "callback", callback);
    word(line, "on", kinds[kind]);
    if (object.address)
        handle(line, object);
    if (kind == TRACE_ON_EVENT)
        execution_status(line, status);
}

static void describe_sync(struct line *line, const struct trace_sync *sync)
{
    for (size_t i = 0; i < sync->count && i < LONGEST_LIST; i++) {
        const struct trace_knowledge *item = &sync->items[i];
        fprintf(field(line, "follows"), "actor %" PRIu32 " to %" PRIu64 " ns", item->actor,
                item->until_ns);
        number_if_any(line, "by_lineage_ns", item->by_lineage_ns);
    }
    if (sync->count > LONGEST_LIST)
        number(line, "more", sync->count - LONGEST_LIST);
}

static void describe_loan(struct line *line, const struct trace_loan *loan)
{
    static const char *const fates[] = {"changed", "freed", "unmapped", "off_stack"};
    word(line, "fate", fates[loan->fate]);
    address(line, "address", loan->address);
    number(line, "size", loan->size);
    number(line, "lender", loan->actor);
    number(line, "lent_ns", loan->enqueue_ns);
}

static void describe_device(struct line *line, const struct trace_device *device)
{
    address(line, "device", device->device);
    if (device->root != device->device)
        address(line, "root", device->root);
    text(line, "name", device->name);
    text(line, "platform", device->platform);
    text(line, "version", device->version);
    text(line, "c_version", device->c_version);
    number(line, "address_bits", device->address_bits);
}

static void describe_payload(struct line *line, const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_OTHER:
        list(line, "arguments", record->other.arguments);
        break;
    case TRACE_CREATE:
        describe_create(line, &record->create);
        break;
    case TRACE_RETAIN:
    case TRACE_RELEASE:
        handle(line, record->reference.object);
        break;
    case TRACE_QUERY_HANDLES:
        handle(line, record->query_handles.holder);
        address(line, "parameter", record->query_handles.parameter);
        list(line, "gave", record->query_handles.handles);
        break;
    case TRACE_BUILD:
        describe_build(line, &record->build);
        break;
    case TRACE_SPECIALIZE:
        address(line, "program", record->specialize.program);
        number(line, "constant", record->specialize.constant);
        value(line, record->specialize.value);
        break;
    case TRACE_QUERY_BINARIES:
        address(line, "program", record->query_binaries.program);
        list(line, "hashes", record->query_binaries.hashes);
        break;
    case TRACE_SET_ARG:
        address(line, "kernel", record->set_arg.kernel);
        number(line, "index", record->set_arg.index);
        number(line, "size", record->set_arg.size);
        if (record->set_arg.form == TRACE_ARG_NULL)
            word(line, "value", "NULL");
        value(line, record->set_arg.value);
        break;
    case TRACE_SET_EXEC_INFO:
        address(line, "kernel", record->set_exec_info.kernel);
        address(line, "parameter", record->set_exec_info.parameter);
        list(line, "values", record->set_exec_info.values);
        break;
    case TRACE_SET_QUEUE_ORDER:
        address(line, "queue", record->set_queue_order.queue);
        number(line, "out_of_order", record->set_queue_order.out_of_order);
        break;
    case TRACE_ENQUEUE:
        describe_enqueue(line, &record->enqueue);
        break;
    case TRACE_CHANGE_COMMAND_BUFFER:
        address(line, "command_buffer", record->change_command_buffer.command_buffer);
        break;
    case TRACE_FLUSH:
    case TRACE_FINISH:
        address(line, "queue", record->queue);
        break;
    case TRACE_WAIT:
        list(line, "events", record->events);
        break;
    case TRACE_POLL:
    case TRACE_SET_USER_EVENT:
        address(line, "event", record->event_status.event);
        execution_status(line, record->event_status.status);
        break;
    case TRACE_REGISTER_CALLBACK:
        describe_callback(line, record->register_callback.callback, record->register_callback.kind,
                          record->register_callback.object, record->register_callback.on_status);
        break;
    case TRACE_CALLBACK:
        describe_callback(line, record->callback.callback, record->callback.kind,
                          record->callback.object, record->callback.status);
        break;
    case TRACE_SYNC:
        describe_sync(line, &record->sync);
        break;
    case TRACE_LOAN:
        describe_loan(line, &record->loan);
        break;
    case TRACE_DEVICE:
        describe_device(line, &record->device);
        break;
    case TRACE_NAME:
        address(line, "address", record->name.address);
        text(line, "name", record->name.name);
        break;
    case TRACE_UNMODELLED:
    case TRACE_THREAD_END:
    case TRACE_KIND_COUNT:
        break;
    }
}

static const char *name_of(const struct trace_record *record)
{
    static const char *const names[TRACE_KIND_COUNT] = {
        [TRACE_CALLBACK] = "[callback]",     [TRACE_SYNC] = "[sync]",
        [TRACE_THREAD_END] = "[thread-end]", [TRACE_LOAN] = "[loan]",
        [TRACE_DEVICE] = "[device]",         [TRACE_NAME] = "[name]"};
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
    struct line line = {out, ""};
    for (size_t i = 0; i < record->use_count && i < LONGEST_LIST; i++)
        handle(&line, record->uses[i]);
    describe_payload(&line, record);
    fputc(')', out);
    print_result(out, record);
    fputc('\n', out);
}
