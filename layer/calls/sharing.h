/* Guesses whether several threads are using a kernel, in which case its sets may be reported and
 * are worth a whole stack. No verdict depends on it, so collisions and races here do no harm. */
#ifndef CLRACE_CALLS_SHARING_H
#define CLRACE_CALLS_SHARING_H

#include "calls/repeats.h"
#include "record/thread.h"

#include <stdatomic.h>

/* A kernel that one thread has had to itself for this many uses was handed over, not shared. */
enum { SHARING_USES = 1000, SHARING_SLOT_BITS = 12 };

struct sharing {
    _Atomic uint64_t kernel;
    _Atomic uint32_t thread, uses_left;
};

extern struct sharing sharing_slots[1 << SHARING_SLOT_BITS];

static inline struct sharing *sharing_slot(uint64_t kernel)
{
    return &sharing_slots[repeats_hash(kernel) >> (64 - SHARING_SLOT_BITS)];
}

/* Notes this thread's use of the kernel, and says whether another thread's is recent. */
static inline bool sharing_note_use(uint64_t kernel)
{
    struct sharing *slot = sharing_slot(kernel);
    bool is_known = atomic_load_explicit(&slot->kernel, memory_order_relaxed) == kernel;
    if (!is_known || atomic_load_explicit(&slot->thread, memory_order_relaxed) != this_thread.id) {
        atomic_store_explicit(&slot->kernel, kernel, memory_order_relaxed);
        atomic_store_explicit(&slot->thread, this_thread.id, memory_order_relaxed);
        atomic_store_explicit(&slot->uses_left, is_known ? SHARING_USES : 0, memory_order_relaxed);
        return is_known;
    }
    uint32_t uses_left = atomic_load_explicit(&slot->uses_left, memory_order_relaxed);
    if (uses_left)
        atomic_store_explicit(&slot->uses_left, uses_left - 1, memory_order_relaxed);
    return uses_left;
}

/* The address is a new kernel's. */
static inline void sharing_forget(uint64_t kernel)
{
    atomic_store_explicit(&sharing_slot(kernel)->kernel, 0, memory_order_relaxed);
}

#endif
