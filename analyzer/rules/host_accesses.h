/* Reports the host's own loads and stores. One that came too early is kept until the trace shows
 * the wait that should have come before it. */
#ifndef CLRACE_RULES_HOST_ACCESSES_H
#define CLRACE_RULES_HOST_ACCESSES_H

#include "rules/rules.h"

struct host_access {
    struct trace_access note;
    struct site site;
    struct touch owner; /* its command is NULL for device memory that none has used */
    const char *doubt;
    bool is_early; /* the owner was pending */
    bool is_held;  /* and could not start until a later call of the host */
};

/* A zeroed one is empty. */
struct host_accesses {
    ARRAY(struct host_access) early;
    struct site last_wait;
    /* The access that was judged a fault last, and how many calls came before it. */
    struct site latest_site;
    uint64_t latest_address, latest_calls;
};

/* The access that the current note tells of, judged to conflict with `owner`. It holds references
 * until it is reported or dropped. */
struct host_access host_access_of_note(struct host_accesses *accesses, struct rules *rules,
                                       const struct touch *owner, bool is_early);
void host_access_drop(struct host_access *access);
void host_accesses_report(struct host_accesses *accesses, struct rules *rules,
                          struct host_access access);
/* Whether the current note only names another guard on the access that was reported last. */
bool host_accesses_repeat(const struct host_accesses *accesses, const struct rules *rules);

/* Reports the early accesses whose owners have ended by now. */
void host_accesses_report_ended(struct host_accesses *accesses, struct rules *rules);
/* The same, and those whose wait has not even begun after CHECKER_PATIENCE_NS. */
void host_accesses_report_overdue(struct host_accesses *accesses, struct rules *rules,
                                  uint64_t now_ns);
/* Before the model learns from a wait. */
void host_accesses_note_wait(struct host_accesses *accesses, struct rules *rules, struct site wait);
/* After it has learnt from a callback. */
void host_accesses_note_callback(struct host_accesses *accesses, struct rules *rules);
void host_accesses_finish(struct host_accesses *accesses, struct rules *rules);

#endif
