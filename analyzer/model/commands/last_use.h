/* The commands that used a memory object last, which its destruction follows. */
#ifndef CLRACE_MODEL_COMMANDS_LAST_USE_H
#define CLRACE_MODEL_COMMANDS_LAST_USE_H

#include "model/commands/event.h"

/* The last command of one lane that uses an object. */
struct last_use {
    const struct timeline *timeline;
    struct event *event;
    bool stands_for_more; /* for earlier ones that it may not follow */
};

void memory_note_use(struct model *model, struct memory *memory, struct event *event);
/* Makes `event` follow every command that has used the object. */
void memory_cover(struct model *model, struct memory *memory, struct event *event);

#endif
