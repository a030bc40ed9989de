/* A guard: a range of host memory that the program may not touch, or may only read, just now.
 *
 * A guard is *armed* with watchpoints on a few of its words, and *sealed* while the device is
 * quiet: its whole pages are then protected, and its other bytes hashed. What that leaves over is
 * *escorted* for a while. The first access lifts it.
 */
#ifndef CLRACE_LOAN_GUARD_GUARD_H
#define CLRACE_LOAN_GUARD_GUARD_H

#include "loan/guard/protection.h"
#include "stack/unwind.h"

#include <clrace/format.h>

enum guard_escort {
    ESCORT_DUE,
    ESCORT_ALONE,   /* nothing of the program runs but what an escort follows */
    ESCORT_PARTIAL, /* something else may */
    ESCORT_OVER
};

struct guard {
    struct area area;
    enum trace_custody custody;
    bool forbids_loads;
    bool needs_change; /* it sleeps until the bytes are seen to have changed */
    bool is_wrapped;   /* the array of a CL_MEM_USE_HOST_PTR object, which needs the net */
    bool has_signal_stack;
    uint32_t stack_thread; /* if it lies in the stack of the thread that raised it; else 0 */
    uint32_t actor;        /* these two name the call that raised it */
    uint64_t enqueue_ns;
    uint64_t object;         /* the memory object whose release ends it, or 0 */
    struct frame_mark frame; /* on a stack */

    /* The rest belongs to this folder. */
    uint64_t serial; /* shared by the pieces of a guard that was cut */
    enum page_kind pages;
    enum guard_escort escort;
    bool is_armed, is_sealed, is_protected;
    bool spares_pages; /* a system call may be using them */
    uint8_t counted;   /* a bit for each enum format_unguarded */
    uint64_t digest;   /* 0 for none */
};

static inline bool guard_has_pages(const struct guard *guard)
{
    return guard->pages != PAGES_CONSTANT && protection_reach(&guard->area) > 0;
}

static inline bool guard_protects(const struct guard *guard, uint64_t address)
{
    return guard->is_protected && protection_covers(&guard->area, address);
}

#endif
