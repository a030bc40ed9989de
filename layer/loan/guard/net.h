/* A system call fails on a protected page instead of faulting. So the pages that a correct program
 * may use are protected only under the *net*: Linux's Syscall User Dispatch, which turns each
 * system call of the thread into a SIGSYS, however it is made. The handler can then open the pages
 * first.
 */
#ifndef CLRACE_LOAN_GUARD_NET_H
#define CLRACE_LOAN_GUARD_NET_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Over the calling thread. False unless nothing else could
 * make such a call, and nothing could block the signals. That then holds for as long as every call
 * that could change it ends the net. The guards' lock covers this function. */
bool net_spread(void);

bool net_is_up(void);
void net_drop(void);

struct system_call {
    long number; /* -1 for one of another processor's kind */
    uint64_t arguments[6];
};

/* In a signal handler: whether the net has stopped a call, and which. */
bool net_has_caught(const siginfo_t *info, const void *context, struct system_call *call);
/* These two decide how the call is made when the handler returns. The second drops the net. */
void net_let_through(void *context);
void net_repeat(void *context);
/* For each handler that leaves the net up, since returning is a system call too. */
void net_let_handler_return(void *context);

#endif
