/* What the hooks know about the calling thread. */
#ifndef CLRACE_SYNC_SELF_H
#define CLRACE_SYNC_SELF_H

#include "sync/thread_clock.h"

#include <stdatomic.h>
#include <stddef.h>

struct self {
    struct thread_clock *clock; /* the thread's or the running callback's; NULL until needed */
    struct host_thread *thread;
    uint32_t muted; /* above 0 while the driver or clrace is running */
    /* One-time initialisers that are running, and its stamp when the outermost began. */
    uint32_t initialisers;
    uint64_t initialisers_began_ns;
    void (*before_lock)(void); /* to hold the thread where that blocks no other; mostly NULL */
};

extern _Thread_local struct self self;
/* Until the first OpenCL call nobody knows anything that a lock could pass on. */
extern atomic_bool self_opencl_is_in_use;

/* Gives the thread its clock; NULL when memory has run out. */
struct thread_clock *self_make_clock(void);

static inline struct thread_clock *self_clock(void)
{
    return self.clock ? self.clock : self_make_clock();
}

/* The current clock, if what the thread does now is the program's doing and could matter. */
static inline struct thread_clock *self_listening(void)
{
    if (!atomic_load_explicit(&self_opencl_is_in_use, memory_order_relaxed) || self.muted)
        return NULL;
    return self_clock();
}

/* Around a hook's own locking, which a signal handler's sem_post or free must not enter again. */
static inline void self_mute(void)
{
    self.muted++;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void self_unmute(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    self.muted--;
}

#endif
