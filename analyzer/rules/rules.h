/* The state of one analysis, and what each rule does with the model's notices. */
#ifndef CLRACE_RULES_RULES_H
#define CLRACE_RULES_RULES_H

#include "model/command_buffer.h"
#include "model/wait.h"
#include "rules/mappings.h"
#include "rules/wording.h"

/* A wait that lacks a flush, unless another thread yet makes it. */
struct suspicion {
    struct demand demand; /* its waiter has no function if the host asks about the command itself */
    ARRAY(struct demand) related; /* for the same command, or earlier ones of its queue */
    struct site wait;
    struct stamp after; /* the waiting thread's step when the wait ended; nowhere if it did not */
    bool is_poll;
    uint64_t count;
};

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

    /* Of the command that is starting. */
    touch_array touches;
    ARRAY(struct operand_touches) operands;
    uint64_t starts;

    struct mapping *mappings;
    size_t mapping_count;
    struct loans *loans;
    ARRAY(struct suspicion) suspicions;
    struct thread_seen *threads;
};

struct touch_range {
    const struct touch *first, *end;
};

/* Valid until the next call. */
struct touch_range rules_touches(struct rules *rules, const struct event *event, size_t operand);
/* Whether a conflict that only timing orders is worth a warning. Without host hooks, every
 * correct hand-over would get one. */
bool rules_see_locks(const struct rules *rules);
/* Whether recording stopped before the program did. */
bool rules_trace_is_partial(const struct rules *rules);

void kernel_arg_race_on_call(struct rules *rules, struct kernel_object *kernel);
void kernel_arg_race_on_batch(struct rules *rules, const struct batch_change *earlier);
void kernel_arg_clobber_on_call(struct rules *rules, struct kernel_object *kernel);

void memory_race_on_start(struct rules *rules, const struct event *event);
/* Checks one touch of the starting command, without adding it to the history. */
void memory_race_check(struct rules *rules, const struct event *event, const struct touch *touch);

void host_loans_on_enqueue(struct rules *rules, const struct event *event);
void host_loans_on_note(struct rules *rules, const struct trace_loan *note);
void host_loans_on_end(struct rules *rules);

void mapped_access_on_start(struct rules *rules, const struct event *event);

void missing_flush_on_wait(struct rules *rules, const struct call *call);
void missing_flush_on_poll(struct rules *rules, struct event *event);
void missing_flush_on_flush(struct rules *rules, const struct queue *queue);
void missing_flush_on_end(struct rules *rules);
/* A pending callback whose command is not flushed, or NULL. */
const struct callback *missing_flush_stalled_callback(const struct model *model);

void deadlock_on_call(struct rules *rules);
void deadlock_on_let_go(struct rules *rules, const struct call *call);
void deadlock_on_end(struct rules *rules);

void use_after_release_on_handle(struct rules *rules, const struct object *object);
void use_after_release_on_argument(struct rules *rules, const struct stale_argument *argument);
void use_after_release_on_start(struct rules *rules, const struct event *event);
void use_after_release_on_free(struct rules *rules, struct memory *allocation);

void kernel_code_on_launch(struct rules *rules, const struct command *command);

void coverage_on_call(struct rules *rules);
void coverage_on_end(struct rules *rules);

#endif
