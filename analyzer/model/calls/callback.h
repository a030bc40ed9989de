/* Callbacks. Each begins with a fresh clock, made of its registration and what triggers it. */
#ifndef CLRACE_MODEL_CALLS_CALLBACK_H
#define CLRACE_MODEL_CALLS_CALLBACK_H

#include "model/commands/event.h"

/* Past this many that wait to run, further ones are treated as unknown. */
enum { CALLBACKS_MAX_PENDING = 1 << 18 };

struct callback {
    uint64_t id;
    enum trace_callback_kind kind;
    bool awaits_completion;
    struct site registration;
    struct order order;    /* of the registration, and the flush that the trigger needs */
    struct event *trigger; /* for a command's body, that command */
    struct event *body;    /* resolved when the body returns */
    struct object *object; /* the handle that it receives */
    UT_hash_handle hh;
};

void callback_register(struct model *model, const struct trace_register_callback *record);
/* Registers the body of a command. The result, which the caller owns, ends with its return. */
struct event *callback_register_body(struct model *model, uint64_t id, struct event *command);
void callback_enter(struct model *model, const struct trace_callback *record);
void callback_return(struct model *model, struct actor *actor);
void callback_free(struct callback *callback);

#endif
