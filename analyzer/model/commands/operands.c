#include "model/commands/operands.h"

#include "model/objects/device_address.h"
#include "model/state/opencl.h"

static const unsigned any_use = KERNEL_READS | KERNEL_WRITES;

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
    if (!memory || !(memory_is_allocation(memory) || memory->device_ranges.count) ||
        memory->object.retained == 0)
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
            add_reachable(&reach, list == LISTED_DEVICE_ADDRESSES
                                      ? device_address_find(model, *pointer)
                                      : memory_at(model, *pointer));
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

/* Where a device has system SVM, kernels may use it unasked. Without their code, only a system
 * pointer or the flag that asks for it hints at that. */
static bool may_write_any_host_byte(const struct kernel_object *kernel,
                                    const struct kernel_summary *summary,
                                    const struct device *device, const struct work *work)
{
    bool asks = kernel->reachable_kinds & 1U << MEMORY_SVM_FINE;
    if (summary && !summary->obstacle)
        return summary->indirect_uses & USES_WRITING &&
               (asks || (device && device->facts.has_system_svm));
    ARRAY_FOREACH (operand, &work->operands)
        asks |= !operand->memory;
    return asks;
}

void operands_add_launch(struct model *model, const struct kernel_object *kernel,
                         const struct device *device, struct work *work)
{
    if (work->launch->is_empty)
        return;
    const struct kernel_summary *summary = kernel->code ? kernel_summary(kernel->code) : NULL;
    add_argument_operands(work, summary);
    add_indirect_operands(model, kernel, summary, work);
    add_variable_operands(model, kernel, summary, device, work);
    work->launch->may_write_any_host_byte = may_write_any_host_byte(kernel, summary, device, work);
    work->launch->may_signal =
        summary && (summary->obstacle || summary->releases >= KERNEL_SCOPE_DEVICE ||
                    summary->acquires >= KERNEL_SCOPE_DEVICE);
}
