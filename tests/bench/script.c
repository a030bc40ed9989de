#include "script.h"

#include "writer.h"

enum {
    CALL_NS = 400,
    FIRST_THREAD = 100,
    DEVICE = 0x1000,
    MODULE_START = 0x400000,
    MODULE_SIZE = 0x10000,
    FIRST_HANDLE = 0x10000000,
    HANDLE_SPACING = 0x140,
    OUT_OF_ORDER = 1,       /* CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE */
    READ_WRITE = 1,         /* CL_MEM_READ_WRITE */
    COPY_HOST_PTR = 1 << 5, /* CL_MEM_COPY_HOST_PTR */
};

/* Each has a stack of its own. */
enum site { AT_SET_UP = 1, AT_SET_ARG, AT_LAUNCH, AT_FILL, AT_COPY, AT_WAIT, AT_RELEASE, SITE_END };

static void add(struct script *script, struct trace_record *record)
{
    record->actor = script->actor;
    record->thread = FIRST_THREAD + script->actor - 1;
    record->entry_ns = script->now_ns + CALL_NS / 2;
    script->now_ns += CALL_NS;
    /* The layer stamps a set once. */
    record->return_ns = record->kind == TRACE_SET_ARG ? record->entry_ns : script->now_ns;
    writer_add(script->writer, record);
}

static void call(struct script *script, const char *function, enum site site,
                 struct trace_record *record)
{
    record->function = function;
    record->stack = site;
    add(script, record);
    script->calls++;
}

uint64_t script_handle(struct script *script)
{
    return script->last_handle += HANDLE_SPACING;
}

static uint64_t create(struct script *script, const char *function, enum trace_object type,
                       struct trace_create what)
{
    what.object = (struct trace_handle){type, script_handle(script)};
    what.context = type == TRACE_OBJECT_KERNEL ? 0 : script->context;
    call(script, function, AT_SET_UP, &(struct trace_record){.kind = TRACE_CREATE, .create = what});
    return what.object.address;
}

static void add_stacks(struct trace_writer *writer)
{
    writer_add_module(writer, &(struct catalogue_module){.path = writer_text("/generated"),
                                                         .bias = MODULE_START,
                                                         .start = MODULE_START,
                                                         .end = MODULE_START + MODULE_SIZE});
    for (uint32_t site = AT_SET_UP; site < SITE_END; site++) {
        const uint64_t frames[] = {MODULE_START + 0x100 * site, MODULE_START + 0x10};
        writer_add_stack(writer, &(struct catalogue_stack){.id = site, .addresses = {frames, 2}});
    }
}

void script_open(struct script *script, const char *path, const char *source)
{
    *script = (struct script){.writer = writer_open(path), .actor = 1, .last_handle = FIRST_HANDLE};
    add_stacks(script->writer);
    const struct trace_device device = {.device = DEVICE,
                                        .root = DEVICE,
                                        .address_bits = 64,
                                        .name = writer_text("generated"),
                                        .platform = writer_text("generated"),
                                        .version = writer_text("OpenCL 1.2"),
                                        .c_version = writer_text("OpenCL C 1.2")};
    add(script, &(struct trace_record){.kind = TRACE_DEVICE, .device = device});
    script->context =
        create(script, "clCreateContext", TRACE_OBJECT_CONTEXT, (struct trace_create){0});
    script->program = create(script, "clCreateProgramWithSource", TRACE_OBJECT_PROGRAM,
                             (struct trace_create){.program = {.code = writer_text(source)}});
    const struct trace_build build = {
        .program = script->program, .device = DEVICE, .blocking = true};
    call(script, "clBuildProgram", AT_SET_UP,
         &(struct trace_record){.kind = TRACE_BUILD, .build = build});
}

void script_close(struct script *script)
{
    writer_close(script->writer);
}

uint64_t script_queue(struct script *script, bool out_of_order)
{
    return create(script, "clCreateCommandQueue", TRACE_OBJECT_QUEUE,
                  (struct trace_create){.queue = {DEVICE, out_of_order ? OUT_OF_ORDER : 0}});
}

uint64_t script_buffer(struct script *script, uint64_t size)
{
    return create(
        script, "clCreateBuffer", TRACE_OBJECT_MEMORY,
        (struct trace_create){.memory = {.flags = READ_WRITE | COPY_HOST_PTR, .size = size}});
}

uint64_t script_kernel(struct script *script, const char *name)
{
    const struct trace_kernel kernel = {.program = script->program, .name = writer_text(name)};
    return create(script, "clCreateKernel", TRACE_OBJECT_KERNEL,
                  (struct trace_create){.kernel = kernel});
}

void script_set_arg(struct script *script, uint64_t kernel, uint32_t index, const void *value,
                    size_t size)
{
    const struct trace_set_arg set = {kernel, index, TRACE_ARG_VALUE, size, {value, size}};
    call(script, "clSetKernelArg", AT_SET_ARG,
         &(struct trace_record){.kind = TRACE_SET_ARG, .set_arg = set});
}

void script_launch(struct script *script, uint64_t queue, uint64_t kernel, uint64_t items)
{
    const struct trace_enqueue launch = {
        .command = TRACE_LAUNCH,
        .queue = queue,
        .object = kernel,
        .geometry = {.dimensions = 1, .global = {items, 1, 1}, .local = {items, 1, 1}}};
    call(script, "clEnqueueNDRangeKernel", AT_LAUNCH,
         &(struct trace_record){.kind = TRACE_ENQUEUE, .enqueue = launch});
}

static struct trace_region bytes_of(uint64_t buffer, uint64_t offset, uint64_t size, bool writes)
{
    return (struct trace_region){.space = TRACE_IN_BUFFER,
                                 .writes = writes,
                                 .base = buffer,
                                 .origin = {offset},
                                 .extent = {size, 1, 1}};
}

void script_fill(struct script *script, uint64_t queue, uint64_t buffer, uint64_t offset,
                 uint64_t size, uint64_t wait, uint64_t event)
{
    const struct trace_region region = bytes_of(buffer, offset, size, true);
    const struct trace_enqueue fill = {.queue = queue,
                                       .waits = {&wait, wait ? 1 : 0},
                                       .event = event,
                                       .regions = &region,
                                       .region_count = 1};
    call(script, "clEnqueueFillBuffer", AT_FILL,
         &(struct trace_record){.kind = TRACE_ENQUEUE, .enqueue = fill});
}

void script_copy(struct script *script, uint64_t queue, uint64_t from, uint64_t to, uint64_t size)
{
    const struct trace_region both[] = {bytes_of(from, 0, size, false),
                                        bytes_of(to, 0, size, true)};
    const struct trace_enqueue copy = {.queue = queue, .regions = both, .region_count = 2};
    call(script, "clEnqueueCopyBuffer", AT_COPY,
         &(struct trace_record){.kind = TRACE_ENQUEUE, .enqueue = copy});
}

void script_flush(struct script *script, uint64_t queue)
{
    call(script, "clFlush", AT_WAIT, &(struct trace_record){.kind = TRACE_FLUSH, .queue = queue});
}

void script_finish(struct script *script, uint64_t queue)
{
    call(script, "clFinish", AT_WAIT, &(struct trace_record){.kind = TRACE_FINISH, .queue = queue});
}

void script_release_event(struct script *script, uint64_t event)
{
    const struct trace_reference release = {.object = {TRACE_OBJECT_EVENT, event}};
    call(script, "clReleaseEvent", AT_RELEASE,
         &(struct trace_record){.kind = TRACE_RELEASE, .reference = release});
}

void script_learn(struct script *script, const struct trace_knowledge *items, size_t count)
{
    add(script,
        &(struct trace_record){.kind = TRACE_SYNC, .sync = {.items = items, .count = count}});
}
