#include "model/commands/work.h"

enum { USUAL_OPERANDS = 4 };

struct operand *work_add(struct work *work, struct memory *memory)
{
    if (!work->operands.items) {
        work->operands.items = freelist_take(USUAL_OPERANDS * sizeof(struct operand));
        work->operands.capacity = USUAL_OPERANDS;
    }
    /* Field by field, as the region's unused strides are most of an operand. */
    struct operand *operand = ARRAY_APPEND(&work->operands);
    operand->memory = memory_share(memory);
    operand->region.start = operand->region.size = operand->region.stride_count = 0;
    operand->uses = 0;
    operand->argument = NO_ARGUMENT;
    operand->needs_footprint = false;
    operand->doubt = NULL;
    return operand;
}

struct work work_copy(const struct work *work)
{
    struct work copy = {.kind = work->kind, .launch = launch_share(work->launch)};
    ARRAY_FOREACH (operand, &work->operands)
        *work_add(&copy, operand->memory) = *operand;
    if (work->pattern)
        copy.pattern = g_bytes_ref(work->pattern);
    return copy;
}

void work_drop_contents(struct work *work)
{
    ARRAY_FOREACH (operand, &work->operands)
        memory_drop(operand->memory);
    if (work->operands.capacity == USUAL_OPERANDS)
        freelist_give(work->operands.items, USUAL_OPERANDS * sizeof(struct operand));
    else if (work->operands.items)
        free(work->operands.items);
    launch_drop(work->launch);
    if (work->pattern)
        g_bytes_unref(work->pattern);
    *work = (struct work){.kind = work->kind};
}
