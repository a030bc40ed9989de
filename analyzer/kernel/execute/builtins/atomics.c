#include "kernel/execute/builtins/atomics.h"

#include "kernel/execute/builtins/numbers.h"
#include "kernel/execute/memory/access.h"
#include "kernel/execute/memory/quick.h"
#include "kernel/execute/memory/sync.h"
#include "kernel/execute/memory/taints.h"
#include "kernel/execute/state/items.h"
#include "kernel/execute/state/stop.h"
#include "kernel/execute/state/views.h"

enum { FIRST_PATIENCE = 4, PATIENCE = 256 }; /* polls */

static uint64_t peek(const uint8_t *data, uint32_t size)
{
    if (size == sizeof(uint32_t))
        return __atomic_load_n((const uint32_t *)data, __ATOMIC_RELAXED);
    if (size == sizeof(uint64_t))
        return __atomic_load_n((const uint64_t *)data, __ATOMIC_RELAXED);
    return __atomic_load_n((const uint16_t *)data, __ATOMIC_RELAXED);
}

static bool swap(uint8_t *data, uint32_t size, uint64_t old, uint64_t value)
{
    if (size == sizeof(uint32_t))
        return __sync_bool_compare_and_swap((uint32_t *)data, (uint32_t)old, (uint32_t)value);
    if (size == sizeof(uint64_t))
        return __sync_bool_compare_and_swap((uint64_t *)data, old, value);
    return __sync_bool_compare_and_swap((uint16_t *)data, (uint16_t)old, (uint16_t)value);
}

/* Gives the old value. */
static inline uint64_t modify(const struct run_site *site, uint8_t *data, uint64_t operand,
                              bool is_contended)
{
    for (;;) {
        uint64_t old = peek(data, site->size);
        uint64_t value = site->operation == RUN_ADD && !site->number.is_real
                             ? old + operand
                             : numbers_combine(site->operation, site->number, old, operand);
        if (!is_contended && site->size == sizeof(uint32_t))
            *(uint32_t *)data = (uint32_t)value;
        else if (!swap(data, site->size, old, value))
            continue;
        return old;
    }
}

static bool would_fail(const struct run_item *item, const struct run_access *access,
                       uint64_t expected)
{
    const struct run_view *view = access->spot.view;
    if (!views_hold(access->spot, access->size) || view->bank == EXECUTE_NONE)
        return false;
    const struct run_bank *bank = view->target.space == EXECUTE_LOCAL
                                      ? &item->group->banks[view->bank]
                                      : &item->worker->run->global_banks.items[view->bank];
    return peek(bank->data + view->start + access->spot.offset, access->site->size) != expected;
}

static void follow_taints(struct run_item *item, const struct run_access *access, run_taint *bytes)
{
    const struct run_site *site = access->site;
    bool ignores_old = site->operation == RUN_REPLACE && !site->is_result_used;
    run_taint old = bytes && !ignores_old ? taints_fetch(item, access, *bytes) : 0;
    if (bytes && access->action == EXECUTE_WRITES_ATOMICALLY) {
        run_taint value = site->operation == RUN_REPLACE ? item->taints[0]
                                                         : run_derived_taint(old, item->taints[0]);
        taints_store(item, access, bytes, &value, access->size);
    }
    item->taints[0] = old;
}

/* An item that keeps finding the same value, and changes nothing, may be waiting for another. It
 * yields seldom, as it may also be a search that looks whether to go on. */
static void notice_polling(struct run_item *item, const struct run_site *site, uint64_t pointer,
                           uint64_t value)
{
    struct run_item_history *history = &item->history;
    uint64_t polled = pointer ^ value << 32;
    history->repeats = history->polled == polled ? history->repeats + 1 : 0;
    history->polled = polled;
    if (history->repeats == FIRST_PATIENCE)
        items_wait(item, site, FIRST_PATIENCE);
    else if (history->repeats % PATIENCE == PATIENCE - 1)
        items_wait(item, site, PATIENCE);
}

uint64_t atomics_apply(struct run_item *item, const struct run_site *site, uint64_t pointer,
                       uint64_t operand, uint64_t expected, uint64_t manner)
{
    struct run_access access = {site,
                                views_locate(item->worker->run, site, pointer),
                                site->size,
                                site->action,
                                (enum run_scope)(manner >> 8),
                                NULL};
    if (pointer & (site->size - 1)) {
        stop_explained(item->worker->run, STOP_UNCHECKED, "align the object to its size",
                       "the kernel uses an atomic on a misaligned address");
        stop_item(item, STOP_UNCHECKED);
    }
    if (site->operation == RUN_COMPARE && would_fail(item, &access, expected))
        access.action = EXECUTE_READS_ATOMICALLY;
    bool writes = access.action == EXECUTE_WRITES_ATOMICALLY;
    struct run_bytes bytes = access_touch(item, &access);
    if (!bytes.data) {
        item->taints[0] = TAINT_INEXACT;
        return expected;
    }
    uint64_t old = writes ? modify(site, bytes.data, operand, item->worker->run->is_parallel)
                          : peek(bytes.data, site->size);
    enum execute_space space = access.spot.view->target.space;
    if (run_is_careful(item)) {
        follow_taints(item, &access, bytes.taints);
        sync_atomic(item, (struct sync_operation){bytes.data, space != EXECUTE_GLOBAL,
                                                  site->is_result_used, writes,
                                                  (enum run_order)(manner & 0xff), access.scope});
    } else if (space == EXECUTE_PRIVATE ||
               access.scope == (space == EXECUTE_LOCAL ? SCOPE_ITEM : SCOPE_GROUP) ||
               access.scope == SCOPE_ITEM || access.scope == SCOPE_SUB_GROUP) {
        quick_suspect(item);
    }
    if (writes && old != peek(bytes.data, site->size)) {
        item->worker->idle_turns = 0;
    } else if (site->is_result_used) {
        run_taint taint = item->taints[0];
        notice_polling(item, site, pointer, old);
        item->taints[0] = taint;
    }
    return old;
}

void atomics_apply_quickly(struct run_item *item, const struct run_site *site, uint8_t *data,
                           uint64_t operand)
{
    if ((uintptr_t)data & (site->size - 1))
        quick_suspect(item);
    bool is_contended =
        item->worker->run->is_parallel && item->windows[site->root].space != EXECUTE_LOCAL;
    if (modify(site, data, operand, is_contended) != peek(data, site->size))
        item->worker->idle_turns = 0;
}
