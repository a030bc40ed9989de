/* CLRACE_FORCE and CLRACE_STOP: finds the calls that they name, and holds or stops them.
 * Every hold ends by itself. All of these keep errno. */
#ifndef CLRACE_FORCE_FORCE_H
#define CLRACE_FORCE_FORCE_H

#include "force/part.h"

/* The other functions that take a call are only for a process in which this is set. */
extern bool force_is_on;

/* The parts that one call plays in the steps of the schedule. */
struct force_parts {
    uint8_t count;
    struct force_part list[4];
};

/* Before the first call. Says what is wrong with the variables. */
void force_start(void);
void force_after_fork(void);

/* Before the call is stamped, so that the trace shows a held thread as merely late. */
__attribute__((cold)) void force_before_call(struct force_parts *parts,
                                             const struct trace_record *record);
__attribute__((cold)) void force_before_submit(struct force_parts *parts,
                                               const struct trace_enqueue *enqueue,
                                               struct submission *submission);
/* Before order_after_call. The last two are NULL unless the call submits a command. */
__attribute__((cold)) void force_after_call(const struct force_parts *parts,
                                            const struct trace_record *record,
                                            const struct submission *submission,
                                            struct order_call *order);
/* In place of those three, for a set. */
__attribute__((cold)) void force_before_set(void);
__attribute__((cold)) void force_after_set(void);

#endif
