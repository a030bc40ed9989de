/* What to change in a program, as data. report/core/advice.c puts it into words. */
#ifndef CLRACE_FINDING_FIX_H
#define CLRACE_FINDING_FIX_H

#include "finding/stack.h"

enum fix_kind {
    FIX_NONE,
    FIX_ADVICE, /* `subject` is a sentence, for a change that clrace cannot describe otherwise */

    /* Make the command `second` run after the command `first`. */
    FIX_ORDER_QUEUES,   /* by an event and a flush */
    FIX_ORDER_IN_QUEUE, /* by an event or a barrier */
    FIX_ORDER_CONTEXTS, /* by clFinish */
    FIX_ORDER_RECORDED, /* by a sync point, within one command buffer */
    /* The same, by a meeting of their threads. */
    FIX_MEET, /* `first` blocks */
    FIX_FINISH_AND_MEET,

    /* Have the host wait for the command `first` before the deed that `second` is. */
    FIX_WAIT,
    FIX_WAIT_OR_BLOCK,
    FIX_WAIT_OR_MAP,
    FIX_WAIT_AND_MAP,
    FIX_WAIT_ONCE_SET,      /* a user event holds the command back */
    FIX_WAIT_OR_FILL_FIRST, /* the same, where the deed could also precede the enqueue */
    FIX_WAIT_FOR_RESULT,    /* there is no `second` */
    FIX_WAIT_BEFORE_FREE,   /* `subject` is a function that would wait by itself */

    FIX_FLUSH,              /* the queue of `first` */
    FIX_FINISH_BEFORE_EXIT, /* the same queue */
    FIX_UNMAP,              /* the map `first` before the command `second` */
    FIX_UNMAP_OR_SPLIT,     /* the same, where their bytes differ */

    /* Set the user event that `first` made before the call `second`. */
    FIX_SET_BEFORE_RELEASE,
    FIX_SET_BEFORE_WAIT,
    FIX_SET_BEFORE_OTHER_RELEASE,
    FIX_GATE_APART, /* or keep the gated command `first` from the wait `second` */
    FIX_SIGNAL_SEMAPHORE,

    /* A callback must not block in `first`. */
    FIX_DO_NOT_BLOCK,
    FIX_LEAVE_CALLBACK,

    /* Threads must not share an object. */
    FIX_OWN_KERNEL, /* `first` made it; `second`, if given, launches it */
    FIX_CLONE_EARLY,
    FIX_OWN_COMMAND_BUFFER,

    /* `first` ends the life of the `subject`, which `second` uses. */
    FIX_RELEASE_LATER,
    FIX_FREE_LATER,
    FIX_DROP_RELEASE,

    FIX_KIND_COUNT
};

/* A call, command or deed of the host that a fix names. */
struct fix_call {
    const char *noun;          /* "launch", "read", "freeing the memory" */
    const char *queue;         /* "queue 1", for a command */
    const struct stack *stack; /* NULL if it has no place */
};

struct fix {
    enum fix_kind kind;
    struct fix_call first, second;
    const char *subject;
    bool is_lucky; /* timing ordered the two in this run, so a hand-over would also do */
};

#endif
