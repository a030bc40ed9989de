#include "model/commands/launch.h"

#include "model/model.h"
#include "model/state/opencl.h"

#include <string.h>

static const unsigned any_use = KERNEL_READS | KERNEL_WRITES;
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
    if (argument->memory)
        return argument->memory;
    return device && !device->facts.has_system_svm ? allocation : NULL;
}

static void describe_memory(struct kernel_argument *out, const struct memory *memory,
                            uint64_t slack)
{
    out->form = KERNEL_ARG_MEMORY;
    out->size = memory->size - slack;
    out->storage = memory->is_on_host ? 1 : (uintptr_t)memory->root;
    out->offset = memory->offset + slack;
    out->slack = slack;
    out->image = memory->kind == MEMORY_IMAGE ? &memory->image : NULL;
}

static void describe_pointer(struct kernel_argument *out, const struct memory *memory,
                             uint64_t pointer)
{
    if (memory)
        describe_memory(out, memory, pointer - memory->object.address);
    else if (!pointer)
        out->form = KERNEL_ARG_NULL;
    else
        *out = (struct kernel_argument){.form = KERNEL_ARG_MEMORY,
                                        .size = system_reach,
                                        .storage = 1,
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

static const struct kernel_parameter *parameter_of(const struct kernel_summary *summary,
                                                   size_t index)
{
    return summary && index < summary->parameter_count ? &summary->parameters[index] : NULL;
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

/* Without analysis, the declaration and the object's flags are taken at their word. */
static unsigned promised_uses(const struct kernel_parameter *parameter, const struct memory *memory)
{
    unsigned uses = parameter && parameter->is_memory ? parameter->uses : any_use;
    if (memory && memory->flags & CL_MEM_READ_ONLY)
        return uses & USES_READING;
    return memory && memory->flags & CL_MEM_WRITE_ONLY ? uses & USES_WRITING : uses;
}

static void add_argument_operands(struct work *work, const struct kernel_summary *summary)
{
    const struct launch *launch = work->launch;
    for (size_t i = 0; i < launch->values.argument_count; i++) {
        const struct kernel_argument *argument = &launch->values.arguments[i];
        struct memory *memory = launch->memories[i];
        if (argument->form != KERNEL_ARG_MEMORY || (memory && memory->kind == MEMORY_PIPE))
            continue;
        const struct kernel_parameter *parameter = parameter_of(summary, i);
        bool is_analysed = parameter && !summary->obstacle;
        struct operand *operand = work_add(work, memory);
        operand->region.start = argument->offset - argument->slack;
        operand->region.size = argument->size + argument->slack;
        operand->uses = is_analysed ? parameter->uses : promised_uses(parameter, memory);
        operand->argument = (int)i;
        operand->needs_footprint = is_analysed;
        if (!is_analysed)
            operand->doubt =
                summary && summary->obstacle ? summary->obstacle : "it was not analysed";
    }
}

struct reach {
    struct work *work;
    unsigned uses, kinds;
};

static void add_reachable(const struct reach *reach, struct memory *memory)
{
    if (!memory || !memory_is_allocation(memory) || memory->object.retained == 0)
        return;
    struct operand *operand = work_add(reach->work, memory);
    operand->region = memory_whole(memory);
    operand->uses = reach->uses;
    operand->doubt = "it may reach the allocation through a pointer stored in memory";
}

static bool add_if_reachable(void *context, struct span *span)
{
    const struct reach *reach = context;
    struct memory *memory = CONTAINER_OF(span, struct memory, addresses);
    if (reach->kinds & 1U << memory->kind)
        add_reachable(reach, memory);
    return true;
}

static void add_indirect_operands(const struct model *model, const struct kernel_object *kernel,
                                  const struct kernel_summary *summary, struct work *work)
{
    bool is_analysed = summary && !summary->obstacle;
    struct reach reach = {work, is_analysed ? summary->indirect_uses : any_use,
                          kernel->reachable_kinds};
    if (!reach.uses)
        return;
    for (size_t i = 0; is_analysed && i < kernel->arguments.count; i++)
        add_reachable(&reach, work->launch->memories[i]);
    for (size_t list = 0; list < COUNT_OF(kernel->listed_pointers); list++)
        ARRAY_FOREACH (pointer, &kernel->listed_pointers[list])
            add_reachable(&reach, memory_at(model, *pointer));
    if (reach.kinds)
        memory_each_allocation(model, add_if_reachable, &reach);
}

static void add_variable_operands(struct model *model, const struct kernel_object *kernel,
                                  const struct kernel_summary *summary, const struct device *device,
                                  struct work *work)
{
    for (size_t i = 0; summary && i < summary->variable_count; i++) {
        const struct kernel_variable *variable = &summary->variables[i];
        struct memory *memory = memory_of_variable(model, kernel->program_number,
                                                   device ? device->address : 0, variable);
        struct operand *operand = work_add(work, memory);
        operand->region = memory_whole(memory);
        operand->uses = variable->uses;
        operand->argument = (int)variable->index;
        operand->needs_footprint = true;
    }
}

static bool is_empty(const struct trace_geometry *geometry)
{
    for (uint32_t axis = 0; axis < geometry->dimensions && axis < 3; axis++)
        if (geometry->global[axis] == 0)
            return true;
    return geometry->dimensions == 0;
}

void launch_describe(struct model *model, struct kernel_object *kernel,
                     const struct trace_geometry *geometry, const struct device *device,
                     struct work *work)
{
    kernel_object_find_code(model, kernel);
    char *values;
    work->launch = allocate(kernel, &values);
    work->launch->values.geometry = *geometry;
    work->launch->is_empty = is_empty(geometry);
    fill_arguments(model, work->launch, kernel, device, values);
    if (work->launch->is_empty)
        return;
    const struct kernel_summary *summary = kernel->code ? kernel_summary(kernel->code) : NULL;
    add_argument_operands(work, summary);
    add_indirect_operands(model, kernel, summary, work);
    add_variable_operands(model, kernel, summary, device, work);
}

void launch_check_arguments(struct model *model, const struct launch *launch)
{
    for (size_t i = 0; i < launch->values.argument_count; i++) {
        struct memory *memory = launch->memories[i];
        if (memory && !memory_is_allocation(memory) && !object_is_valid(&memory->object))
            model_notify(model, NOTICE_STALE_ARGUMENT, &(struct stale_argument){launch, i});
    }
}
