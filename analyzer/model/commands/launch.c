#include "model/commands/launch.h"

#include "model/objects/device_address.h"
#include "model/state/opencl.h"

#include <string.h>

/* How far a kernel may reach from a pointer into memory that OpenCL did not allocate. */
static const uint64_t system_reach = (uint64_t)1 << 32;

void launch_drop(struct launch *launch)
{
    if (!launch || --launch->references > 0)
        return;
    for (size_t i = 0; i < launch->values.argument_count; i++)
        memory_drop(launch->memories[i]);
    freelist_give(launch, launch->weight);
}

static size_t value_room(const struct argument *argument)
{
    bool has_value = argument->is_set && argument->form == TRACE_ARG_VALUE;
    return has_value ? (argument->size + 7) & ~(size_t)7 : 0;
}

/* One block holds the launch, its arguments, their memory objects and their values. */
static struct launch *allocate(const struct kernel_object *kernel, char **values)
{
    size_t count = kernel->arguments.count;
    size_t fixed =
        sizeof(struct launch) + count * (sizeof(struct kernel_argument) + sizeof(void *));
    size_t size = fixed;
    ARRAY_FOREACH (argument, &kernel->arguments)
        size += value_room(argument);
    struct launch *launch = freelist_take(size);
    struct kernel_argument *arguments = (struct kernel_argument *)(launch + 1);
    launch->references = 1;
    launch->weight = (uint32_t)size;
    launch->may_signal = launch->may_write_any_host_byte = false;
    launch->is_outdated = launch->is_open = false;
    launch->footprints_key = 0;
    launch->name = kernel->name;
    launch->code = kernel->code;
    launch->values.arguments = arguments;
    launch->values.argument_count = count;
    launch->memories = (struct memory **)(arguments + count);
    *values = (char *)launch + fixed;
    return launch;
}

/* A pointer is looked up at the launch, since its allocation may have been replaced. */
static struct memory *pointed_to(const struct model *model, const struct argument *argument,
                                 const struct device *device)
{
    struct memory *allocation = memory_at(model, argument->word);
    if (allocation && !allocation->is_freed)
        return allocation;
    struct memory *buffer = device_address_find(model, argument->word);
    if (buffer && object_is_valid(&buffer->object))
        return buffer;
    if (argument->memory)
        return argument->memory;
    return device && !device->facts.has_system_svm ? (allocation ? allocation : buffer) : NULL;
}

static void describe_memory(struct kernel_argument *out, const struct memory *memory,
                            uint64_t slack)
{
    out->form = KERNEL_ARG_MEMORY;
    out->size = memory->size - slack;
    out->storage = memory->is_on_host ? 1 : (uintptr_t)memory->root;
    out->offset = memory->offset + slack;
    out->slack = slack;
    out->has_unknown_bounds = !memory->size;
    if (memory->flags & CL_MEM_READ_ONLY)
        out->forbidden_uses = KERNEL_WRITES | KERNEL_WRITES_ATOMICALLY;
    else if (memory->flags & CL_MEM_WRITE_ONLY && memory->kind != MEMORY_PIPE)
        out->forbidden_uses = KERNEL_READS | KERNEL_READS_ATOMICALLY;
    out->image = memory->kind == MEMORY_IMAGE ? &memory->image : NULL;
}

static void describe_pointer(struct kernel_argument *out, const struct memory *memory,
                             uint64_t pointer)
{
    if (memory)
        describe_memory(out, memory,
                        memory_is_allocation(memory) ? pointer - memory->object.address
                                                     : device_address_offset(memory, pointer));
    else if (!pointer)
        out->form = KERNEL_ARG_NULL;
    else
        *out = (struct kernel_argument){.form = KERNEL_ARG_MEMORY,
                                        .size = system_reach,
                                        .storage = 1,
                                        .has_unknown_bounds = true,
                                        .offset = pointer % (1ULL << 60)};
}

/* Gives the room after the copy. */
static char *describe_value(struct kernel_argument *out, const struct argument *argument,
                            char *room)
{
    out->form = KERNEL_ARG_VALUE;
    out->value = room;
    out->size = argument->size;
    if (argument->bytes)
        memcpy(room, argument->bytes, argument->size);
    else if (argument->size)
        memcpy(room, &argument->word, sizeof argument->word);
    return room + value_room(argument);
}

static void fill_arguments(struct model *model, struct launch *launch,
                           const struct kernel_object *kernel, const struct device *device,
                           char *values)
{
    const struct kernel_summary *summary = launch->code ? kernel_summary(launch->code) : NULL;
    struct kernel_argument *out = (struct kernel_argument *)launch->values.arguments;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const struct argument *argument = &kernel->arguments.items[i];
        const struct kernel_parameter *parameter = parameter_of(summary, i);
        bool is_plain = parameter && !summary->obstacle && !parameter->is_memory;
        struct memory *memory = NULL;
        out[i] = (struct kernel_argument){.form = KERNEL_ARG_UNSET};
        launch->memories[i] = NULL;
        if (!argument->is_set)
            continue;
        if (argument->form == TRACE_ARG_NULL) {
            out[i].form = KERNEL_ARG_NULL;
            out[i].size = argument->size;
        } else if (argument->form == TRACE_ARG_POINTER) {
            memory = pointed_to(model, argument, device);
            describe_pointer(&out[i], memory, argument->word);
        } else if (argument->memory && !is_plain) {
            memory = argument->memory;
            describe_memory(&out[i], memory, 0);
        } else if (parameter && parameter->is_memory) {
            model->gaps[MODEL_GAP_MEMORY] += argument->word != 0;
            out[i].form = argument->word ? KERNEL_ARG_UNSET : KERNEL_ARG_NULL;
        } else {
            values = describe_value(&out[i], argument, values);
        }
        launch->memories[i] = memory_share(memory);
    }
}

static bool is_empty(const struct trace_geometry *geometry)
{
    for (uint32_t axis = 0; axis < geometry->dimensions && axis < 3; axis++)
        if (geometry->global[axis] == 0)
            return true;
    return geometry->dimensions == 0;
}

struct launch *launch_new(struct model *model, struct kernel_object *kernel,
                          const struct trace_geometry *geometry, const struct device *device)
{
    kernel_object_find_code(model, kernel, device);
    char *values;
    struct launch *launch = allocate(kernel, &values);
    launch->values.geometry = *geometry;
    launch->is_empty = is_empty(geometry);
    fill_arguments(model, launch, kernel, device, values);
    return launch;
}

void launch_check_arguments(struct model *model, const struct launch *launch)
{
    for (size_t i = 0; i < launch->values.argument_count; i++) {
        struct memory *memory = launch->memories[i];
        if (memory && !memory_is_allocation(memory) && !object_is_valid(&memory->object))
            model_notify(model, NOTICE_STALE_ARGUMENT, &(struct stale_argument){launch, i});
    }
}
