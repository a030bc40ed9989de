/* Notices when the program gives back memory that is on loan. */
#include "loan/free_hooks.h"

#include "base/next.h"
#include "loan/guard/guards.h"
#include "loan/ledger.h"
#include "loan/lending.h"
#include "sync/threads.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>

DECLARE_NEXT(free);
DECLARE_NEXT(realloc);
DECLARE_NEXT(munmap);

static size_t (*block_size)(void *);
static _Thread_local volatile bool has_freed_null;

/* An allocator that replaces free alone must not have its blocks measured by libc. */
bool memory_hooks_start(void)
{
    void *measure = dlsym(RTLD_NEXT, "malloc_usable_size");
    Dl_info measurer, allocator;
    if (dladdr(measure, &measurer) && dladdr((void *)NEXT(free), &allocator) &&
        measurer.dli_fbase == allocator.dli_fbase)
        block_size = (size_t(*)(void *))measure;
    /* An allocator within the program comes before this library. The address of free does not show
     * that: it also lies in a program that only takes it, as Python does. */
    void (*first)(void *) = (void (*)(void *))dlsym(RTLD_DEFAULT, "free");
    has_freed_null = false;
    first(NULL);
    return block_size && has_freed_null;
}

/* The driver's frees count for guards too, as its own memory may be guarded. */
static inline bool has_guards(void)
{
    return atomic_load_explicit(&guard_count, memory_order_acquire);
}

static inline bool has_loans(void)
{
    return atomic_load_explicit(&ledger_open_loans, memory_order_acquire) && !self.muted;
}

/* Before a thread's routine and after its end, frees are libc's or a sanitizer's. */
static void give_back(enum trace_loan_fate fate, uint64_t start, uint64_t size)
{
    if (self.thread && self.thread->is_watched)
        lending_before_free(fate, start, size);
}

static inline void before_free(void *block)
{
    if (!block)
        return;
    uint64_t start = (uintptr_t)block, size = block_size ? block_size(block) : 1;
    if (has_guards())
        guards_forget(start, size);
    if (has_loans() && ledger_may_hold(start, size))
        give_back(TRACE_LOAN_FREED, start, size);
}

/* dlsym frees its last error message, and so comes back here. That one block is left to leak. */
__attribute__((noinline)) static void free_for_the_first_time(void *block)
{
    static _Thread_local volatile bool is_searching;
    if (is_searching)
        return;
    is_searching = true;
    void (*next)(void *) = NEXT(free);
    is_searching = false;
    next(block);
}

__attribute__((noinline)) static void free_among_loans(void *block)
{
    before_free(block);
    NEXT(free)(block);
}

EXPORTED void free(void *block)
{
    void *next = atomic_load_explicit(&next_free.function, memory_order_relaxed);
    if (!block)
        has_freed_null = true;
    else if (!next)
        free_for_the_first_time(block);
    else if (has_loans() || has_guards())
        free_among_loans(block);
    else
        ((void (*)(void *))next)(block);
}

/* That the block happens to stay where it is does not make it safe. */
EXPORTED void *realloc(void *block, size_t size)
{
    if (has_loans() || has_guards())
        before_free(block);
    return NEXT(realloc)(block, size);
}

EXPORTED int munmap(void *start, size_t size)
{
    if (has_guards())
        guards_forget((uintptr_t)start, size);
    if (has_loans())
        give_back(TRACE_LOAN_GONE, (uintptr_t)start, size);
    return NEXT(munmap)(start, size);
}
