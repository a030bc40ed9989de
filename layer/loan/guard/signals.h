/* Shares SIGSEGV, SIGTRAP and SIGSYS with the program. Once the layer has taken a signal, sigaction
 * and signal only keep and report what the program asks for, and the layer's handler passes on to
 * that whatever is not its own. */
#ifndef CLRACE_LOAN_GUARD_SIGNALS_H
#define CLRACE_LOAN_GUARD_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Says whether the signal was the layer's own. */
typedef bool signal_claimer(const siginfo_t *info, void *context);

/* Before the first signals_take. */
void signals_start(signal_claimer *claim);
/* Whether the layer's handler is in place, which it is not if the program went round the hooks. */
bool signals_take(int number);
/* Whether the program has ever set a handler for a signal that may come at any moment. */
bool signals_may_interrupt(void);
/* False if the caller would get a taken signal on an alternate stack that is too small for it. */
bool signals_have_room(int number);
/* Takes SIGSYS. False if the caller blocks that or SIGSEGV, or would in one of the handlers, or if
 * its alternate stack is small. */
bool signals_suit_net(void);
/* From now on the handler runs on the alternate stack of a thread that has one. */
void signals_use_alternate_stacks(void);
void signals_after_fork(void);

#endif
