/* Passes knowledge through the program's synchronisation objects. Each address has a cell that only
 * ever gains knowledge, so two objects that fall on one cell merely add order. These functions do
 * nothing on behalf of the driver, and keep errno. */
#ifndef CLRACE_SYNC_SYNC_H
#define CLRACE_SYNC_SYNC_H

#include "base/arena.h"
#include "base/hash.h"
#include "sync/self.h"

enum { SYNC_CELL_BITS = 14 };

struct cell {
    _Alignas(64) _Atomic uint64_t version; /* grows with its knowledge; 0 while it has none */
    uint64_t horizon_ns;
    struct point *points;
    uint32_t width, capacity;
    struct spin lock;
    bool spilled; /* it could not grow, and shares a cell of full width with others */
};

extern struct cell sync_cells[1 << SYNC_CELL_BITS];
/* What everybody is taken to know, because the reader's side is inline code that no hook sees. */
extern struct cell sync_common_knowledge;

void sync_read_cell(struct thread_clock *clock, struct cell *cell);
void sync_write_cell(struct thread_clock *clock, struct cell *cell);

/* The same as sync_release and sync_acquire, for edges that count as creating and joining. */
void sync_release_lineage(const volatile void *object);
void sync_acquire_lineage(const volatile void *object);
/* Around a one-time initialiser whose later users test a flag inline. If it calls OpenCL, everybody
 * is taken to come after it. */
void sync_begin_initialiser(void);
void sync_end_initialiser(const volatile void *object);
void sync_after_fork(void);

static inline struct cell *sync_cell(const volatile void *object)
{
    return &sync_cells[spread((uintptr_t)object, SYNC_CELL_BITS)];
}

/* A further key for an object that needs more than one. */
static inline const volatile void *sync_part(const volatile void *object, unsigned part)
{
    return (const volatile char *)object + part;
}

static inline struct memo *sync_memo(struct thread_clock *clock, const struct cell *cell)
{
    return &clock->memos[(uintptr_t)cell / sizeof *cell % THREAD_CLOCK_MEMOS];
}

static inline void sync_catch_up(struct thread_clock *clock, struct cell *cell)
{
    uint64_t version = atomic_load_explicit(&cell->version, memory_order_acquire);
    const struct memo *memo = sync_memo(clock, cell);
    if (version && (memo->cell != cell || memo->cell_version != version))
        sync_read_cell(clock, cell);
}

/* Call it after the real operation. */
static inline void sync_acquire(const volatile void *object)
{
    struct thread_clock *clock = self_listening();
    if (clock)
        sync_catch_up(clock, sync_cell(object));
}

/* The same after a wait for a signal that has no time limit. */
static inline void sync_acquire_after_sleep(const volatile void *object)
{
    struct thread_clock *clock = self_listening();
    if (!clock)
        return;
    uint64_t before = clock->version;
    sync_catch_up(clock, sync_cell(object));
    clock->has_slept |= clock->has_news && clock->version != before;
}

/* Call it before the real operation. */
static inline void sync_release(const volatile void *object)
{
    struct thread_clock *clock = self_listening();
    if (!clock || !clock->version)
        return;
    struct cell *cell = sync_cell(object);
    const struct memo *memo = sync_memo(clock, cell);
    if (memo->cell != cell || memo->clock_version != clock->version)
        sync_write_cell(clock, cell);
}

#endif
