/* The lock of code that runs inside the program's own locks and allocators. It is held briefly,
 * keeps errno and is no cancellation point. */
#ifndef CLRACE_BASE_SPIN_H
#define CLRACE_BASE_SPIN_H

#include <stdatomic.h>
#include <stdbool.h>

struct spin {
    atomic_bool held;
};

__attribute__((cold)) void spin_wait(struct spin *spin);
/* Gives way to other threads, for longer as `round` grows. */
void spin_pause(unsigned round);
/* At start-up, and in the child of a fork once every lock has been reset. */
void spin_claim_process(void);

static inline void spin_lock(struct spin *spin)
{
    if (atomic_exchange_explicit(&spin->held, true, memory_order_acquire))
        spin_wait(spin);
}

static inline void spin_unlock(struct spin *spin)
{
    atomic_store_explicit(&spin->held, false, memory_order_release);
}

#endif
