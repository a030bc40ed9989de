/* Release and acquire through atomics in memory, between a launch and the host or another launch.
 * A trace does not say which value a load saw, so all that such a pair may order is put in doubt.
 */
#ifndef CLRACE_MODEL_COMMANDS_ATOMICS_H
#define CLRACE_MODEL_COMMANDS_ATOMICS_H

#include "model/commands/command.h"
#include "model/state/state.h"

void atomics_follow(struct model *model, struct command *command, const struct work *work,
                    struct order *order, struct viewpoint viewpoint);

/* Takes each command as it starts, with the order and viewpoint of that start. */
static inline void atomics_take_start(struct model *model, struct command *command,
                                      const struct work *work, struct order *order,
                                      struct viewpoint viewpoint)
{
    if (model->signallers.count > 0 || (work->launch && work->launch->may_signal))
        atomics_follow(model, command, work, order, viewpoint);
}

/* Why whatever starts later may follow the command although nothing seen says so, or NULL. */
const char *atomics_doubt(const struct model *model, const struct command *earlier);
/* Whether a doubt is one of those that this file raises. */
bool atomics_is_doubt(const char *doubt);
void atomics_free(struct model *model);

#endif
