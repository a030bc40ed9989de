#include "kernel/execute/memory/shadows.h"

#include "kernel/execute/memory/races.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, DENSE_ELEMENTS_PER_ITEM = 256 };

typedef ARRAY(struct execute_span) span_list;

static void *keep_zeroed(struct arena *arena, size_t count, size_t size)
{
    return arena_keep(arena, alloc_zeroed(count + 1, size));
}

/* Page faults would take longer than the checks. Huge pages are for a launch that is likely to
 * touch much of the bank. */
void *shadows_allocate(const struct run *run, struct arena *arena, size_t count, size_t size)
{
    char *zeros = keep_zeroed(arena, count, size);
    size_t skipped = -(uintptr_t)zeros % HUGE_PAGE;
    if (count * size >= skipped + HUGE_PAGE &&
        count / DENSE_ELEMENTS_PER_ITEM <= run->group_count * run->group_capacity)
        madvise(zeros + skipped, (count * size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return zeros;
}

static void mark_unset(const struct run *run, struct run_bank *bank, uint64_t start, uint64_t size)
{
    /* What such bytes happen to hold must not change the result. */
    if (!bank->is_absent)
        memset(bank->data + start, 0, size);
    if (run->program->is_careful) {
        memset(bank->taints + start, 0xff, size * sizeof *bank->taints);
    } else {
        uint64_t first = start >> bank->shift, last = (start + size - 1) >> bank->shift;
        memset(bank->uses + first, USE_UNSET, last - first + 1);
    }
}

static void make_global(struct run *run, struct run_bank *bank)
{
    size_t granules = (bank->size >> bank->shift) + 1;
    bank->uses = shadows_allocate(run, &run->arena, granules, 1);
    if (run->program->is_careful) {
        if (bank->may_be_written)
            bank->cells = shadows_allocate(run, &run->arena, granules, sizeof *bank->cells);
        if (bank->may_be_written || bank->is_absent || bank->uninitialized.count)
            bank->taints = shadows_allocate(run, &run->arena, bank->size, sizeof *bank->taints);
        for (uint64_t i = 0; bank->is_absent && i < bank->size; i++)
            bank->taints[i] = TAINT_ABSENT;
    } else if (bank->is_absent) {
        memset(bank->uses, USE_UNSET, granules);
    }
    for (size_t i = 0; i < bank->uninitialized.count; i++) {
        struct execute_span span = bank->uninitialized.items[i];
        for (uint64_t k = 0; k < span.count && span.size; k++)
            mark_unset(run, bank, span.start + k * span.stride, span.size);
    }
}

void shadows_make_global(struct run *run)
{
    ARRAY_FOREACH (bank, &run->global_banks)
        make_global(run, bank);
}

void shadows_make_local(const struct run *run, struct run_group *group, struct arena *arena)
{
    group->banks = keep_zeroed(arena, run->local_banks.count, sizeof *group->banks);
    for (size_t i = 0; i < run->local_banks.count; i++) {
        struct run_bank *bank = &group->banks[i];
        *bank = run->local_banks.items[i];
        bank->data = keep_zeroed(arena, bank->size, 1);
        if (run->program->is_careful) {
            bank->taints = keep_zeroed(arena, bank->size, sizeof *bank->taints);
            bank->cells = keep_zeroed(arena, bank->size >> bank->shift, sizeof *bank->cells);
        }
    }
}

void shadows_clear_local(const struct run *run, struct run_group *group)
{
    for (size_t i = 0; i < run->local_banks.count; i++) {
        struct run_bank *bank = &group->banks[i];
        memset(bank->data, 0, bank->size);
        memset(bank->taints, 0xff, bank->size * sizeof *bank->taints);
    }
}

/* Runs come in order and apart. Those of one size at one distance fold into a span. */
static void add_run(span_list *list, uint64_t start, uint64_t size)
{
    struct execute_span *last = list->count ? &list->items[list->count - 1] : NULL;
    if (last && last->size == size && last->count == 1)
        last->stride = start - last->start;
    if (last && last->size == size && start == last->start + last->count * last->stride)
        last->count++;
    else
        ARRAY_PUSH(list, (struct execute_span){start, size, size, 1});
}

static struct execute_spans keep_spans(struct run *run, span_list list)
{
    return (struct execute_spans){list.items ? arena_keep(&run->arena, list.items) : NULL,
                                  list.count};
}

/* The first granule from `at` on where the use is not as `is_made` says, or `end`. */
static uint64_t skip_granules(const uint8_t *uses, uint64_t at, uint64_t end, unsigned use,
                              bool is_made)
{
    uint64_t mask = use * UINT64_C(0x0101010101010101), word;
    for (; at + sizeof word <= end; at += sizeof word) {
        memcpy(&word, uses + at, sizeof word);
        if ((word & mask) != (is_made ? mask : 0))
            break;
    }
    while (at < end && !!(uses[at] & use) == is_made)
        at++;
    return at;
}

/* Adds the runs within [from, to) where the use is made, counted from `from`. */
static void add_runs(span_list *list, const struct run_bank *bank, uint64_t from, uint64_t to,
                     unsigned use)
{
    uint64_t end = (to + (1U << bank->shift) - 1) >> bank->shift;
    for (uint64_t at = from >> bank->shift;
         from < to && (at = skip_granules(bank->uses, at, end, use, false)) < end;) {
        uint64_t first = at << bank->shift > from ? at << bank->shift : from;
        at = skip_granules(bank->uses, at, end, use, true);
        add_run(list, first - from, (at << bank->shift < to ? at << bank->shift : to) - first);
    }
}

static const struct run_site *site_for(const struct run *run, uint32_t object, unsigned action)
{
    const struct run_program *program = run->program;
    for (size_t i = 0; i < program->roots.count; i++)
        if (run->views.items[i].target.object == object &&
            program->roots.items[i].usage.sites[action])
            return program->roots.items[i].usage.sites[action];
    return program->rootless_global.sites[action];
}

static void collect_footprint(struct run *run, uint32_t index, struct execute_footprint *footprint)
{
    const struct execute_object *object = &run->launch->objects[index];
    footprint->is_inexact = run->program->is_steered_inexactly || run->is_size_guessed;
    for (unsigned action = 0; action < RUN_ACCESS_ACTIONS; action++) {
        const struct run_site *site = site_for(run, index, action);
        span_list list = {0};
        if (site)
            add_runs(&list, &run->global_banks.items[object->storage], object->offset,
                     object->offset + object->size, 1U << action);
        footprint->touched[action] = keep_spans(run, list);
        footprint->places[action] = list.count ? run_place_of(site) : NULL;
    }
}

static bool holds_unset_copy(const struct run_bank *bank, uint64_t at)
{
    return bank->taints[at] == TAINT_UNSET &&
           bank->uses[at >> bank->shift] & (1 << EXECUTE_WRITES | 1 << EXECUTE_WRITES_ATOMICALLY);
}

static struct execute_unset_copy collect_unset_copy(struct run *run, const struct run_bank *bank)
{
    if (!bank->unset_store || run->program->is_steered_by_rounding || run->program->may_acquire ||
        run->is_size_guessed)
        return (struct execute_unset_copy){0};
    span_list list = {0};
    for (uint64_t at = 0; at < bank->size; at++) {
        uint64_t start = at;
        while (at < bank->size && holds_unset_copy(bank, at))
            at++;
        if (at > start)
            add_run(&list, start, at - start);
    }
    return (struct execute_unset_copy){keep_spans(run, list), bank->unset_source,
                                       run_place_of(bank->unset_store)};
}

void shadows_collect(struct run *run, struct execute_result *result)
{
    const struct execute_launch *launch = run->launch;
    struct execute_footprint *footprints =
        keep_zeroed(&run->arena, launch->object_count, sizeof *footprints);
    for (uint32_t i = 0; i < launch->object_count; i++)
        collect_footprint(run, i, &footprints[i]);
    result->footprints = footprints;
    struct execute_output *outputs =
        keep_zeroed(&run->arena, run->global_banks.count, sizeof *outputs);
    for (size_t i = 0; i < run->global_banks.count; i++) {
        const struct run_bank *bank = &run->global_banks.items[i];
        if (i < launch->storage_count || bank->variable)
            outputs[result->output_count++] =
                (struct execute_output){bank->variable ? bank->data : NULL, bank->size,
                                        collect_unset_copy(run, bank), bank->variable};
    }
    result->outputs = outputs;
}
