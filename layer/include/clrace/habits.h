/* A habit is a call that a stream has described once, and from then on names by its slot. The
 * encoder and the decoder each keep what the slots hold. */
#ifndef CLRACE_HABITS_H
#define CLRACE_HABITS_H

#include <clrace/records.h>

enum { SET_HABITS = 256, LAUNCH_HABITS = 64 };

struct set_habit {
    uint32_t function, stack;
    uint64_t kernel;
    uint32_t index;
    enum trace_arg_form form;
    uint64_t size;
    uint64_t value; /* the latest; its low `size` bytes count */
};

struct launch_habit {
    uint32_t function, stack;
    uint64_t queue, kernel;
    struct trace_geometry geometry; /* of its latest return with results */
};

static inline size_t habit_value_size(enum trace_arg_form form, uint64_t size)
{
    return form == TRACE_ARG_NULL ? 0 : size;
}

#endif
