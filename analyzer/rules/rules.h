/* What all rules share in the analysis of one trace. */
#ifndef CLRACE_RULES_RULES_H
#define CLRACE_RULES_RULES_H

#include "history/executions.h"
#include "rules/mappings.h"

/* Where the touches of one operand lie, once a rule has asked for them. */
struct operand_touches {
    bool are_known;
    size_t first, end;
};

struct rules {
    struct model model;
    struct trace *trace;
    struct findings findings;
    struct history history;
    struct mappings mappings;
    struct executions executions;

    /* Of the command that is starting. */
    touch_array touches;
    ARRAY(struct operand_touches) operands;
    uint64_t starts;
    uint32_t newest_stack; /* of all that have started */
};

struct touch_range {
    const struct touch *first, *end;
};

/* Of the command that is starting. Valid until the next call. */
struct touch_range rules_touches(struct rules *rules, const struct event *event, size_t operand);
/* Whether a conflict that only timing orders is worth a warning. Without host hooks, every
 * correct hand-over would get one. */
bool rules_see_locks(const struct rules *rules);
/* Whether the allocator may have handed an address of the touch to another thread since. */
bool rules_may_be_reused(const struct rules *rules, const struct touch *earlier, uint64_t address);
/* Whether recording stopped before the program did. */
bool rules_trace_is_partial(const struct rules *rules);

/* Whether the history takes its operands. A mapping has rules of its own, and so has a free. */
static inline bool command_accesses_operands(const struct command *command)
{
    return !command_maps_or_unmaps(command) && command->kind != TRACE_FREE;
}

/* For the replay: before and after the checkers see a command start. */
void rules_begin_start(struct rules *rules, const struct event *event);
void rules_end_start(struct rules *rules, const struct event *event);
/* Frees all but the model and the findings. */
void rules_free(struct rules *rules);

#endif
