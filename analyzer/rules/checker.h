/* How a rule takes part in the replay. Its row in finding/rules.def names its checker. */
#ifndef CLRACE_RULES_CHECKER_H
#define CLRACE_RULES_CHECKER_H

#include "rules/rules.h"

/* For how long a rule may put a finding off in case the trace shows more. With the lag of a trace
 * that is tailed, the user then has it within five seconds. */
enum { CHECKER_PATIENCE_NS = 2000 * 1000 * 1000 };

/* A checker leaves out the notices that it does not take; model/state/state.h says what they mean.
 * Each gets the checker's own state, and the call that caused it is rules->model.record. No checker
 * may depend on running before or after another. */
struct checker {
    size_t state_size; /* zeroed at the start */

    /* The model has taken in the entry of an OpenCL call, or a record of the layer that is none.
     * The setting of an argument, the commonest call by far, comes only as on_kernel_call. */
    void (*on_call)(struct rules *rules, void *state);
    void (*on_note)(struct rules *rules, void *state);

    void (*on_kernel_call)(struct rules *rules, void *state, struct kernel_object *kernel);
    void (*on_batch_changed)(struct rules *rules, void *state, const struct batch_change *earlier);
    void (*on_enqueued)(struct rules *rules, void *state, const struct event *event);
    /* The command's own accesses enter the history after all checkers have seen it. */
    void (*on_started)(struct rules *rules, void *state, const struct event *event);

    /* A map has returned, which came to on_enqueued without its pointer. */
    void (*on_mapped_late)(struct rules *rules, void *state);

    void (*on_flushed)(struct rules *rules, void *state, const struct queue *queue);
    void (*on_polled)(struct rules *rules, void *state, struct event *event);
    void (*on_let_go)(struct rules *rules, void *state, const struct call *call);
    void (*on_waited)(struct rules *rules, void *state, const struct call *call);

    void (*on_stale_handle)(struct rules *rules, void *state, const struct object *object);
    void (*on_stale_argument)(struct rules *rules, void *state,
                              const struct stale_argument *argument);
    void (*on_freed)(struct rules *rules, void *state, struct memory *allocation);

    /* Between calls, a few times in each second of the trace, also in one without any call. */
    void (*on_tick)(struct rules *rules, void *state, uint64_t now_ns);
    /* The trace has ended: report what is left, and let go of all that the state holds. */
    void (*on_end)(struct rules *rules, void *state);
};

#define RULE(id, name, scope, checker_name) extern const struct checker checker_name;
#include "finding/rules.def" /* NOLINT(readability-redundant-declaration) */
#undef RULE

#endif
