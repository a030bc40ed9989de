#include "kernel/execute/memory/quick.h"

#include "kernel/execute/state/stop.h"
#include "kernel/execute/state/views.h"

#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { FIRST_STAMP = 2, ATOMIC_STAMP = 1, LAST_STAMP = INT32_MAX };

static struct quick_cell *new_cells(const struct run_bank *bank, struct arena *arena)
{
    return arena_keep(arena,
                      alloc_zeroed((bank->size >> bank->shift) + 1, sizeof(struct quick_cell)));
}

void quick_open(struct run_worker *worker, const struct run_group *group, struct arena *arena)
{
    const struct run *run = worker->run;
    struct quick_cell **global_cells = alloc_zeroed(run->global_banks.count, sizeof *global_cells);
    worker->windows =
        arena_keep(arena, alloc_zeroed(run->views.count + 1, sizeof *worker->windows));
    for (size_t i = 0; i < run->views.count; i++) {
        const struct run_view *view = &run->views.items[i];
        struct quick_window *window = &worker->windows[i];
        *window = (struct quick_window){.address = view->address,
                                        .readable = view->forbids_reads ? 0 : view->target.size,
                                        .writable = view->forbids_writes ? 0 : view->target.size,
                                        .private_start = view->start,
                                        .space = view->target.space};
        if (view->bank == EXECUTE_NONE)
            continue;
        bool is_local = view->target.space == EXECUTE_LOCAL;
        const struct run_bank *bank =
            is_local ? &group->banks[view->bank] : &run->global_banks.items[view->bank];
        window->data = bank->data + view->start;
        window->shift = bank->shift;
        window->granule_mask = (1U << bank->shift) - 1;
        if (is_local) {
            window->cells = new_cells(bank, arena);
            continue;
        }
        window->uses = bank->uses + (view->start >> bank->shift);
        if (bank->may_be_written && !global_cells[view->bank])
            global_cells[view->bank] = new_cells(bank, arena);
        if (bank->may_be_written)
            window->cells = global_cells[view->bank] + (view->start >> bank->shift);
        else
            window->writable = 0;
    }
    free(global_cells);
    worker->stamps[FENCED_LOCAL] = worker->stamps[FENCED_GLOBAL] = FIRST_STAMP;
}

/* After the items' own stamps comes one for "several of them". */
void quick_pass_barrier(struct run_worker *worker, struct run_group *group, enum run_fenced memory)
{
    group->stamps[memory] = worker->stamps[memory];
    worker->stamps[memory] += 2 * (group->item_count + 1);
    if (worker->stamps[memory] > LAST_STAMP)
        stop_run(worker->run, STOP_SUSPECT);
}

void quick_begin_group(struct run_worker *worker, struct run_group *group)
{
    const struct run *run = worker->run;
    if (worker->stamps[FENCED_LOCAL] > LAST_STAMP / 2) {
        worker->stamps[FENCED_LOCAL] = FIRST_STAMP;
        for (size_t i = 0; i < run->views.count; i++) {
            const struct quick_window *window = &worker->windows[i];
            if (window->space == EXECUTE_LOCAL && window->cells)
                memset(window->cells, 0,
                       (window->writable >> window->shift) * sizeof *window->cells);
        }
    }
    for (enum run_fenced memory = 0; memory < FENCED_COUNT; memory++) {
        quick_pass_barrier(worker, group, memory);
        group->first_stamps[memory] = group->stamps[memory];
    }
}

void quick_suspect(struct run_item *item)
{
    stop_item(item, STOP_SUSPECT);
}

/* Whichever worker comes last to a granule sees what all have done to it. */
static void add_shared_use(struct run_item *item, uint8_t *uses, uint8_t use, bool is_first_touch)
{
    enum { ANY = (1 << RUN_ACCESS_ACTIONS) - 1 };
    unsigned before = __atomic_fetch_or(uses, use, __ATOMIC_RELAXED);
    if (is_first_touch && before & ANY && !(before & USE_SHARED))
        before = __atomic_or_fetch(uses, USE_SHARED, __ATOMIC_RELAXED);
    unsigned all = before | use;
    if (all & USE_SHARED && (all & 1 << EXECUTE_WRITES ||
                             (all & 1 << EXECUTE_READS && all & 1 << EXECUTE_WRITES_ATOMICALLY)))
        quick_suspect(item);
}

static ALWAYS_INLINE void note_use(struct run_item *item, uint8_t *uses, struct quick_cell cell,
                                   enum execute_action action)
{
    unsigned seen = __atomic_load_n(uses, __ATOMIC_RELAXED), use = 1U << action;
    bool is_first_touch = !(cell.write | cell.read);
    if (UNLIKELY(action != EXECUTE_WRITES && seen & USE_UNSET && !(seen & 1 << EXECUTE_WRITES)))
        quick_suspect(item);
    /* A cell cannot hold both an atomic and the plain write before it. */
    if (UNLIKELY(run_action_is_atomic(action) && seen & 1 << EXECUTE_WRITES))
        quick_suspect(item);
    if (!item->worker->run->is_parallel)
        *uses = (uint8_t)(seen | use);
    else if (is_first_touch || !(seen & use))
        add_shared_use(item, uses, (uint8_t)use, is_first_touch);
}

static ALWAYS_INLINE void stamp_cell(struct run_item *item, struct quick_cell *cell,
                                     enum run_fenced memory, enum execute_action action)
{
    const struct run_group *group = item->group;
    uint32_t first = group->first_stamps[memory], since = group->stamps[memory];
    uint32_t own = since + 2 * item->index, several = since + 2 * group->item_count;
    uint32_t write = cell->write, read = cell->read;
    /* Earlier groups had local memory of their own. */
    bool is_local = memory == FENCED_LOCAL;
    bool follows_write = (write | ATOMIC_STAMP) == (own | ATOMIC_STAMP) ||
                         (write < since && (is_local || !write || write >= first));
    bool follows_read = read == own || (read < since && (is_local || !read || read >= first));
    if (UNLIKELY(is_local && action != EXECUTE_WRITES && write < first))
        quick_suspect(item);
    if (action == EXECUTE_READS) {
        if (UNLIKELY(!follows_write))
            quick_suspect(item);
        cell->read = follows_read ? own : read >= since ? several : read;
    } else if (action == EXECUTE_WRITES) {
        if (UNLIKELY(!follows_write || !follows_read))
            quick_suspect(item);
        cell->write = own;
    } else if (UNLIKELY(!follows_read || (!follows_write && !(write & ATOMIC_STAMP)))) {
        quick_suspect(item);
    } else if (write != own && (follows_write || write >= since)) {
        cell->write = (follows_write ? own : several) | ATOMIC_STAMP;
    }
}

static ALWAYS_INLINE uint8_t *touch(struct run_item *item, const struct quick_window *window,
                                    uint64_t offset, uint64_t size, enum execute_action action)
{
    uint64_t room = run_action_writes(action) ? window->writable : window->readable;
    if (UNLIKELY(offset > room || size > room - offset))
        quick_suspect(item);
    if (window->space == EXECUTE_PRIVATE)
        return item->private_data + window->private_start + offset;
    if (UNLIKELY((offset | size) & window->granule_mask))
        stop_item(item, STOP_MISALIGNED);
    uint64_t granule = offset >> window->shift, end = (offset + size) >> window->shift;
    if (!window->cells) {
        for (; granule < end; granule++) {
            unsigned seen = __atomic_load_n(&window->uses[granule], __ATOMIC_RELAXED);
            if (UNLIKELY(seen & USE_UNSET))
                quick_suspect(item);
            if (!seen && action == EXECUTE_READS && !item->worker->run->program->may_acquire)
                __atomic_store_n(&window->uses[granule], 1 << EXECUTE_READS, __ATOMIC_RELAXED);
            else if (!(seen & 1U << action))
                __atomic_fetch_or(&window->uses[granule], (uint8_t)(1U << action),
                                  __ATOMIC_RELAXED);
        }
    } else if (window->space == EXECUTE_LOCAL) {
        for (; granule < end; granule++)
            stamp_cell(item, &window->cells[granule], FENCED_LOCAL, action);
    } else {
        for (; granule < end; granule++) {
            note_use(item, &window->uses[granule], window->cells[granule], action);
            stamp_cell(item, &window->cells[granule], FENCED_GLOBAL, action);
        }
    }
    return window->data + offset;
}

static const struct quick_window *window_at(struct run_item *item, struct run_spot spot)
{
    if (!spot.view)
        quick_suspect(item);
    return &item->windows[spot.view - item->worker->run->views.items];
}

uint8_t *quick_touch(struct run_item *item, struct run_spot spot, uint64_t size,
                     enum execute_action action)
{
    const struct quick_window *window = window_at(item, spot);
    if (action == EXECUTE_WRITES_ATOMICALLY && !window->readable)
        quick_suspect(item);
    return touch(item, window, spot.offset, size, action);
}

static ALWAYS_INLINE const struct quick_window *
window_of(struct run_item *item, const struct run_site *site, uint64_t pointer)
{
    return site->root == EXECUTE_NONE ? window_at(item, views_search(item->worker->run, pointer))
                                      : &item->windows[site->root];
}

const void *quick_read(struct run_item *item, const struct run_site *site, uint64_t pointer)
{
    const struct quick_window *window = window_of(item, site, pointer);
    uint64_t offset = pointer - window->address;
    const uint8_t *bytes = touch(item, window, offset, site->size, EXECUTE_READS);
    if (window->space == EXECUTE_PRIVATE)
        for (uint32_t at = 0; at < site->size; at += site->lane_size)
            if (UNLIKELY(item->private_taints[window->private_start + offset + at]))
                quick_suspect(item);
    return bytes;
}

void *quick_write(struct run_item *item, const struct run_site *site, uint64_t pointer)
{
    const struct quick_window *window = window_of(item, site, pointer);
    uint64_t offset = pointer - window->address;
    uint8_t *bytes = touch(item, window, offset, site->size, EXECUTE_WRITES);
    if (window->space == EXECUTE_PRIVATE)
        memset(item->private_taints + window->private_start + offset, 0,
               site->size * sizeof(run_taint));
    return bytes;
}
