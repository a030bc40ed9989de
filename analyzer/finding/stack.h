/* Call stacks with names. All text is inert, and NULL where it is unknown. */
#ifndef CLRACE_FINDING_STACK_H
#define CLRACE_FINDING_STACK_H

#include "finding/excerpt.h"

#include <stdbool.h>

struct frame {
    const char *function, *file, *module;
    const char *path; /* `file`, but not inert: it is there to be opened */
    uint32_t line;
    uint64_t offset; /* of the return address in the module */
    bool is_inlined, is_script;
    bool is_own;     /* the user's code, as opposed to a library's or a system header's */
    bool is_binding; /* of a wrapper that passes on all of OpenCL's parameters */
    bool is_driver;  /* of OpenCL itself, so the frames within it are those of a callback */
    const struct excerpt *excerpt;
};

/* From the caller of OpenCL outwards; then an interpreter's frames, also outwards. */
struct stack {
    const struct frame *frames;
    size_t count;
    bool caller_only;
    uint32_t id; /* in its trace */
};

extern const struct stack stack_empty;

/* The one object for that id of a trace. It must outlive the findings that hold it. */
typedef const struct stack *stack_resolver(void *context, uint32_t id);

/* "filter.c:58", or without a line "app+0x1234". The caller frees it. */
char *frame_short_name(const struct frame *frame);

/* The user's frames, innermost first and those of a script before all: NULL after the last. */
const struct frame *stack_own_frame(const struct stack *stack, size_t index);
/* The one frame that best stands for the stack; NULL if it is empty. */
const struct frame *stack_leading_frame(const struct stack *stack);
/* Whether the user's code makes the call through a library that hides its parameters. */
bool stack_passes_library(const struct stack *stack);
/* How many of the user's inner frames two stacks share before they part: those of a helper that
 * both go through. 0 if they do not part. */
size_t stack_shared_depth(const struct stack *a, const struct stack *b);
/* frame_short_name of the leading frame. */
char *stack_short_name(const struct stack *stack);
/* The same, unless `depth` frames of a helper are to be passed over. */
char *stack_short_name_beyond(const struct stack *stack, size_t depth);

#endif
