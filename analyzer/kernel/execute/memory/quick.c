#include "kernel/execute/memory/quick.h"

#include "kernel/execute/memory/shadows.h"
#include "kernel/execute/state/stop.h"
#include "kernel/execute/state/views.h"

#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum quick_kind { QUICK_PRIVATE, QUICK_PLAINLY_READ, QUICK_UNWRITTEN, QUICK_GLOBAL, QUICK_LOCAL };
enum { FIRST_STAMP = 2, ATOMIC_STAMP = 1, LAST_STAMP = INT32_MAX };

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

static ALWAYS_INLINE void note_reading(struct run_item *item, uint8_t *uses,
                                       enum execute_action action, bool is_only_use)
{
    unsigned seen = __atomic_load_n(uses, __ATOMIC_RELAXED);
    if (UNLIKELY(seen & USE_UNSET))
        quick_suspect(item);
    if (seen & 1U << action)
        return;
    if (is_only_use)
        __atomic_store_n(uses, (uint8_t)(1U << action), __ATOMIC_RELAXED);
    else
        __atomic_fetch_or(uses, (uint8_t)(1U << action), __ATOMIC_RELAXED);
}

static ALWAYS_INLINE uint64_t checked_offset(struct run_item *item,
                                             const struct quick_window *window, uint64_t pointer,
                                             uint64_t size, enum execute_action action)
{
    uint64_t offset = pointer - window->address;
    uint64_t room = run_action_writes(action) ? window->writable : window->readable;
    if (UNLIKELY(offset > room || size > room - offset ||
                 (action == EXECUTE_WRITES_ATOMICALLY && !window->readable)))
        quick_suspect(item);
    if (UNLIKELY((offset | size) & window->granule_mask))
        stop_item(item, STOP_MISALIGNED);
    return offset;
}

static ALWAYS_INLINE uint8_t *touch(struct run_item *item, const struct quick_window *window,
                                    uint64_t pointer, uint64_t size, enum quick_kind kind,
                                    enum execute_action action)
{
    uint64_t offset = checked_offset(item, window, pointer, size, action);
    uint64_t granule = offset >> window->shift, step = window->granule_mask + 1;
    uint8_t *bytes = window->data + offset;
    if (kind != QUICK_LOCAL) /* so that a scattered access waits for data and shadow at once */
        __builtin_prefetch(bytes);
    do {
        if (kind == QUICK_PLAINLY_READ || kind == QUICK_UNWRITTEN)
            note_reading(item, &window->uses[granule], action, kind == QUICK_PLAINLY_READ);
        if (kind == QUICK_GLOBAL)
            note_use(item, &window->uses[granule], window->cells[granule], action);
        if (kind == QUICK_GLOBAL || kind == QUICK_LOCAL)
            stamp_cell(item, &window->cells[granule],
                       kind == QUICK_LOCAL ? FENCED_LOCAL : FENCED_GLOBAL, action);
        granule++;
    } while (UNLIKELY(size -= step));
    return bytes;
}

/* Most accesses are of one granule, and that way need no loop and no spare registers. */
#define HOOK(name, kind, action)                                                                   \
    __attribute__((noinline)) static uint8_t *name##_widely(                                       \
        struct run_item *item, const struct quick_window *window, uint64_t pointer, uint64_t size) \
    {                                                                                              \
        return touch(item, window, pointer, size, kind, action);                                   \
    }                                                                                              \
    static uint8_t *name(struct run_item *item, const struct quick_window *window,                 \
                         uint64_t pointer, uint64_t size)                                          \
    {                                                                                              \
        return size == window->granule_mask + 1                                                    \
                   ? touch(item, window, pointer, window->granule_mask + 1, kind, action)          \
                   : name##_widely(item, window, pointer, size);                                   \
    }

HOOK(read_only, QUICK_PLAINLY_READ, EXECUTE_READS)
HOOK(read_unwritten, QUICK_UNWRITTEN, EXECUTE_READS)
HOOK(load_unwritten, QUICK_UNWRITTEN, EXECUTE_READS_ATOMICALLY)
HOOK(read_global, QUICK_GLOBAL, EXECUTE_READS)
HOOK(write_global, QUICK_GLOBAL, EXECUTE_WRITES)
HOOK(load_global, QUICK_GLOBAL, EXECUTE_READS_ATOMICALLY)
HOOK(update_global, QUICK_GLOBAL, EXECUTE_WRITES_ATOMICALLY)
HOOK(read_local, QUICK_LOCAL, EXECUTE_READS)
HOOK(write_local, QUICK_LOCAL, EXECUTE_WRITES)
HOOK(load_local, QUICK_LOCAL, EXECUTE_READS_ATOMICALLY)
HOOK(update_local, QUICK_LOCAL, EXECUTE_WRITES_ATOMICALLY)

static uint8_t *read_private(struct run_item *item, const struct quick_window *window,
                             uint64_t pointer, uint64_t size)
{
    uint64_t start =
        window->private_start + checked_offset(item, window, pointer, size, EXECUTE_READS);
    unsigned taints = 0;
    for (uint64_t i = 0; i < size; i++)
        taints |= item->private_taints[start + i];
    if (UNLIKELY(taints))
        quick_suspect(item);
    return item->private_data + start;
}

static uint8_t *write_private(struct run_item *item, const struct quick_window *window,
                              uint64_t pointer, uint64_t size)
{
    uint64_t start =
        window->private_start + checked_offset(item, window, pointer, size, EXECUTE_WRITES);
    memset(item->private_taints + start, 0, size * sizeof(run_taint));
    return item->private_data + start;
}

static uint8_t *give_up(struct run_item *item, const struct quick_window *window, uint64_t pointer,
                        uint64_t size)
{
    (void)window, (void)pointer, (void)size;
    quick_suspect(item);
}

static quick_hook *const hooks[][RUN_ACCESS_ACTIONS] = {
    [QUICK_PRIVATE] = {read_private, write_private, give_up, give_up},
    [QUICK_PLAINLY_READ] = {read_only, give_up, give_up, give_up},
    [QUICK_UNWRITTEN] = {read_unwritten, give_up, load_unwritten, give_up},
    [QUICK_GLOBAL] = {read_global, write_global, load_global, update_global},
    [QUICK_LOCAL] = {read_local, write_local, load_local, update_local}};

/* Global cells are by bank, which several views may share. */
static enum quick_kind open_bank(const struct run *run, const struct run_view *view,
                                 const struct run_bank *bank, struct quick_cell **cells,
                                 struct quick_window *window, struct arena *arena)
{
    if (bank->may_be_written && !*cells)
        *cells = shadows_allocate(run, arena, bank->size >> bank->shift, sizeof **cells);
    window->data = bank->data + view->start;
    window->shift = bank->shift;
    window->granule_mask = (1U << bank->shift) - 1;
    window->cells = *cells ? *cells + (view->start >> bank->shift) : NULL;
    if (view->target.space == EXECUTE_LOCAL)
        return QUICK_LOCAL;
    window->uses = bank->uses + (view->start >> bank->shift);
    return bank->may_be_written        ? QUICK_GLOBAL
           : run->program->may_acquire ? QUICK_UNWRITTEN
                                       : QUICK_PLAINLY_READ;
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
        enum quick_kind kind = QUICK_PRIVATE;
        if (view->bank != EXECUTE_NONE && view->target.space == EXECUTE_LOCAL)
            kind = open_bank(run, view, &group->banks[view->bank], &(struct quick_cell *){0},
                             window, arena);
        else if (view->bank != EXECUTE_NONE)
            kind = open_bank(run, view, &run->global_banks.items[view->bank],
                             &global_cells[view->bank], window, arena);
        memcpy(window->hooks, hooks[kind], sizeof window->hooks);
    }
    free(global_cells);
    worker->stamps[FENCED_LOCAL] = worker->stamps[FENCED_GLOBAL] = FIRST_STAMP;
}

static const struct quick_window *window_at(struct run_item *item, struct run_spot spot)
{
    if (!spot.view)
        quick_suspect(item);
    return &item->windows[spot.view - item->worker->run->views.items];
}

const struct quick_window *quick_find(struct run_item *item, uint64_t pointer)
{
    return window_at(item, views_search(item->worker->run, pointer));
}

uint8_t *quick_touch(struct run_item *item, struct run_spot spot, uint64_t size,
                     enum execute_action action)
{
    const struct quick_window *window = window_at(item, spot);
    uint64_t pointer = window->address + spot.offset;
    if (window->space == EXECUTE_PRIVATE && !run_action_is_atomic(action))
        return item->private_data + window->private_start +
               checked_offset(item, window, pointer, size, action);
    return window->hooks[action](item, window, pointer, size);
}
