#include "sync/sync.h"

enum { LINEAGE_PART = 1 };

WHOLE_PAGES struct cell sync_cells[1 << SYNC_CELL_BITS];
struct cell sync_common_knowledge;

static struct arena arena = {.limit = 32 << 20};
static struct {
    struct spin lock;
    struct point points[THREAD_CLOCK_SLOTS];
} spill;

/* Locks the cell, and gives its first `cell->width` points after raising that to `width`. */
static struct point *open_cell(struct cell *cell, uint32_t width)
{
    self_mute();
    spin_lock(&cell->lock);
    if (cell->spilled)
        spin_lock(&spill.lock);
    else if (width > cell->capacity) {
        struct point *points =
            arena_grow(&arena, cell->points, &cell->capacity, width, sizeof *points);
        if (!points) {
            spin_lock(&spill.lock);
            points = spill.points;
            points_merge(points, cell->points, cell->width);
            arena_give(&arena, cell->points, cell->capacity * sizeof *points);
            cell->spilled = true;
        }
        cell->points = points;
    }
    if (cell->width < width)
        cell->width = width;
    return cell->points;
}

static void close_cell(struct cell *cell)
{
    if (cell->spilled)
        spin_unlock(&spill.lock);
    spin_unlock(&cell->lock);
    self_unmute();
}

static uint64_t version_of(const struct cell *cell)
{
    return atomic_load_explicit(&cell->version, memory_order_relaxed);
}

static struct memo *claim_memo(struct thread_clock *clock, const struct cell *cell)
{
    struct memo *memo = sync_memo(clock, cell);
    if (memo->cell != cell)
        *memo = (struct memo){.cell = cell};
    return memo;
}

void sync_read_cell(struct thread_clock *clock, struct cell *cell)
{
    const struct point *points = open_cell(cell, 0);
    struct memo *memo = claim_memo(clock, cell);
    bool had_given_all = memo->clock_version == clock->version;
    thread_clock_learn(clock, points, cell->width);
    thread_clock_raise_horizon(clock, cell->horizon_ns);
    memo->cell_version = version_of(cell);
    if (had_given_all)
        memo->clock_version = clock->version;
    close_cell(cell);
}

/* Adds the clock's own point, one of its vectors and its horizon, and leaves the cell open. Gives
 * the version that the cell had. */
static uint64_t fill_cell(struct cell *cell, const struct thread_clock *clock,
                          const struct point *vector)
{
    struct point *points =
        open_cell(cell, clock->width > clock->slot ? clock->width : clock->slot + 1);
    bool raised = points_merge(points, vector, clock->width);
    raised |= points_merge(&points[clock->slot], &clock->own, 1);
    if (cell->horizon_ns < clock->horizon_ns) {
        cell->horizon_ns = clock->horizon_ns;
        raised = true;
    }
    uint64_t before = version_of(cell);
    /* Another cell may have put the same points into the spill already. */
    if (raised || cell->spilled)
        atomic_store_explicit(&cell->version, before + 1, memory_order_release);
    return before;
}

void sync_write_cell(struct thread_clock *clock, struct cell *cell)
{
    uint64_t before = fill_cell(cell, clock, clock->known);
    struct memo *memo = claim_memo(clock, cell);
    memo->clock_version = clock->version;
    if (memo->cell_version == before)
        memo->cell_version = version_of(cell);
    close_cell(cell);
}

void sync_release_lineage(const volatile void *object)
{
    struct thread_clock *clock = self_listening();
    if (!clock || !clock->version)
        return;
    sync_release(object);
    struct cell *cell = sync_cell(sync_part(object, LINEAGE_PART));
    fill_cell(cell, clock, clock->lineage);
    close_cell(cell);
}

void sync_acquire_lineage(const volatile void *object)
{
    struct thread_clock *clock = self_listening();
    if (!clock)
        return;
    sync_acquire(object);
    struct cell *cell = sync_cell(sync_part(object, LINEAGE_PART));
    const struct point *points = open_cell(cell, 0);
    thread_clock_learn_lineage(clock, points, cell->width);
    close_cell(cell);
}

void sync_begin_initialiser(void)
{
    if (!self.muted && self.initialisers++ == 0)
        self.initialisers_began_ns = self.clock ? self.clock->own.ns : 0;
}

void sync_end_initialiser(const volatile void *object)
{
    sync_release(object);
    if (self.muted || !self.initialisers)
        return;
    self.initialisers--;
    if (self.clock && self.clock->own.ns != self.initialisers_began_ns)
        sync_write_cell(self.clock, &sync_common_knowledge);
}

void sync_after_fork(void)
{
    arena_restart(&arena);
    wipe(sync_cells, sizeof sync_cells);
    wipe(&sync_common_knowledge, sizeof sync_common_knowledge);
    wipe(&spill, sizeof spill);
}
