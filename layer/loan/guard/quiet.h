/* Whether the device is quiet: every command has ended, or waits for a user event that is not set.
 * A protected page would stop the driver too, so pages are protected only then. This is what has
 * happened in fact, which the layer finds out by markers of its own; objects/order.h has what the
 * program can know. */
#ifndef CLRACE_LOAN_GUARD_QUIET_H
#define CLRACE_LOAN_GUARD_QUIET_H

#include <clrace/records.h>

/* Lives on the caller's stack, and needs no initialising. */
struct quiet_call {
    uint64_t gate;      /* an unset user event that its command is sure to wait for, or 0 */
    uint64_t submitted; /* its queue's count when it began */
};

/* For every call. */
void quiet_before_call(struct quiet_call *call, const struct trace_record *record);
void quiet_after_call(const struct quiet_call *call, const struct trace_record *record);

enum quiet { QUIET_NO, QUIET_ENDED, QUIET_HELD };

/* Gives the commands that can run a short time to end, if `may_wait`; more if `size` bytes are
 * many. The answer is void if another thread submits a command meanwhile. */
enum quiet quiet_await(bool may_wait, uint64_t size);
/* The program has waited, so a device that was busy for long may no longer be. */
void quiet_after_wait(void);
/* A command may be waiting for the host, which keeps all later waits short. */
void quiet_expect_host(void);
/* +1 when one of the program's callbacks begins, and -1 when it ends. */
void quiet_count_callbacks(int change);
bool quiet_has_callbacks(void);
/* The layer holds commands back for a forced order, which waiting for them would spoil. */
void quiet_give_up(void);
/* Whether no device so far keeps buffers in a memory of its own. */
bool quiet_has_only_processors(void);
void quiet_after_fork(void);

#endif
