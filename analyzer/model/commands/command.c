#include "model/commands/command.h"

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
