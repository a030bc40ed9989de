/* Guards: ranges of host memory that the program may not touch, or may only read, just now.
 *
 * A guard is *armed* with watchpoints on a few of its words, and *sealed* while the device is
 * quiet: its whole pages are then protected, and its other bytes hashed. The first access lifts it.
 */
#ifndef CLRACE_LOAN_GUARD_GUARDS_H
#define CLRACE_LOAN_GUARD_GUARDS_H

#include "loan/guard/protection.h"
#include "stack/unwind.h"

#include <clrace/format.h>
#include <stdatomic.h>

enum { MOST_GUARDS = 64, PROBES = 8 };

struct guard {
    struct area area;
    enum trace_custody custody;
    bool forbids_loads;
    bool needs_change; /* it sleeps until the bytes are seen to have changed */
    bool is_wrapped;   /* the array of a CL_MEM_USE_HOST_PTR object, which may be refilled */
    bool spares_pages; /* a correct program may touch them, so they are never protected */
    bool needs_proof;  /* it spares them until the bytes are seen to have changed throughout */
    uint32_t actor;    /* these two name the call that raised it */
    uint64_t enqueue_ns;
    uint64_t object; /* the memory object whose release ends it, or 0 */
    /* If it lies in the stack of the thread that raised it. */
    uint32_t stack_thread;
    bool has_signal_stack;
    struct frame_mark frame;

    /* The rest belongs to this folder. */
    uint64_t serial; /* shared by the pieces of a guard that was cut */
    enum page_kind pages;
    bool is_armed, is_sealed, is_protected;
    uint8_t counted; /* a bit for each enum format_unguarded */
    uint64_t digest; /* 0 for none */
    /* For a result: how it was before the kernel, and its watched words when it was sealed. */
    uint32_t probes[PROBES];
    uint64_t words_digest;
};

/* The table, oldest first. Each function here that does not take the lock needs it. */
extern struct guard guards[MOST_GUARDS];
extern _Atomic size_t guard_count;

/* The caller must be muted. */
void guards_lock(void);
void guards_unlock(void);
bool guards_is_holder(void);

/* Needs no lock, and may give a false yes. */
bool guards_may_overlap(uint64_t start, uint64_t size);

/* Gives its serial. The oldest guard makes room if there is none. */
uint64_t guards_add(const struct guard *guard);
void guards_remove(struct guard *guard);
/* Takes the bytes out of every guard but those of loans. */
void guards_cut(uint64_t start, uint64_t end);
/* These two take the lock themselves. The first also looks whether hashed bytes have changed. */
void guards_end(uint64_t serial);
void guards_forget(uint64_t start, uint64_t size);

/* Seals the guard, whose examined pages are protected if `may_protect`. */
void guard_seal(struct guard *guard, bool may_protect);
/* Notes the guards whose hashed bytes have changed, and lifts them. */
void guards_unseal(void);
/* Opens the wrapped arrays for good, before a system call that may fill one. Takes the lock. */
void guards_spare_arrays(void);
/* Grows whenever a page is opened. */
extern _Atomic uint64_t guards_openings;
/* For a fault of the lock's own holder, which must leave the table as it is. */
bool guards_open_page(uint64_t address);

/* Says in the trace, once for each guard and cause, that accesses may have gone unseen. */
void guard_count_gap(struct guard *guard, enum format_unguarded cause);
/* The same for bytes that no means reaches, unless the guard has another cause already. */
void guard_count_unwatched(struct guard *guard);
void guard_note_access(const struct guard *guard, struct trace_access access, uint32_t stack);
void guards_after_fork(void);

#endif
