#include "model/commands/command.h"

#include "model/commands/launch.h"
#include "model/commands/queue.h"
#include "model/objects/memory.h"

enum { USUAL_OPERANDS = 4 };

void command_drop(struct command *command)
{
    if (!command || --command->references > 0)
        return;
    object_drop(&command->queue->object);
    launch_drop(command->launch);
    freelist_give(command, sizeof *command);
}

bool command_is_known(const struct command *command, struct viewpoint viewpoint)
{
    return viewpoint_knows(viewpoint, command->place) || viewpoint_knows(viewpoint, command->chain);
}

bool command_has_completed(const struct command *command)
{
    return command->place.at <= command->place.timeline->completed ||
           (command->chain.timeline && command->chain.at <= command->chain.timeline->completed);
}

bool command_has_ended(const struct command *command)
{
    return command->is_void || command->place.at <= command->place.timeline->ended ||
           (command->chain.timeline && command->chain.at <= command->chain.timeline->ended);
}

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
    *work = (struct work){.kind = work->kind};
}
