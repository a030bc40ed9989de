/* A spin lock that costs no atomic instruction while one flow alone keeps taking it. That flow only
 * says that it is inside. Any other takes the favour away first, and pays for both with a barrier
 * on all the process's threads. */
#ifndef CLRACE_LIVE_BIASED_H
#define CLRACE_LIVE_BIASED_H

#include "host/self.h"
#include "host/spin.h"

struct biased {
    _Atomic(struct host_flow *) favourite;
    struct spin spin;
    uint32_t streak; /* how often in a row `latest` has taken the spin lock */
    const struct host_flow *latest;
};

void biased_start(void);
void biased_lock_slowly(struct biased *lock);

static inline void biased_lock(struct biased *lock)
{
    struct host_flow *flow = self.flow;
    if (flow && !atomic_load_explicit(&flow->favoured_lock, memory_order_relaxed)) {
        atomic_store_explicit(&flow->favoured_lock, lock, memory_order_release);
        atomic_signal_fence(memory_order_seq_cst);
        if (atomic_load_explicit(&lock->favourite, memory_order_acquire) == flow)
            return;
        atomic_store_explicit(&flow->favoured_lock, NULL, memory_order_release);
    }
    biased_lock_slowly(lock);
}

static inline void biased_unlock(struct biased *lock)
{
    struct host_flow *flow = self.flow;
    if (flow && atomic_load_explicit(&flow->favoured_lock, memory_order_relaxed) == lock)
        atomic_store_explicit(&flow->favoured_lock, NULL, memory_order_release);
    else
        spin_unlock(&lock->spin);
}

#endif
