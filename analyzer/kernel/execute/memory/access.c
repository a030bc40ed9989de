#include "kernel/execute/memory/access.h"

#include "kernel/execute/memory/quick.h"
#include "kernel/execute/memory/sync.h"
#include "kernel/execute/memory/taints.h"
#include "kernel/execute/state/hazards.h"
#include "kernel/execute/state/stop.h"
#include "kernel/execute/state/views.h"

enum { NULL_REACH = 1 << 16 }; /* nothing is mapped below */

__attribute__((cold, noinline)) static void
report(struct run_item *item, enum execute_hazard_kind kind, const struct run_access *access)
{
    struct run_hazard hazard = {kind, .target = hazards_no_target,
                                .witnesses = {{access->site, access->action, run_item_number(item),
                                               access->spot.offset, access->size}}};
    hazard.target.space = EXECUTE_GLOBAL;
    if (access->spot.view)
        hazard.target = access->spot.view->target;
    hazards_add_for(item, hazard);
}

__attribute__((cold, noinline)) static void refuse(struct run_item *item, struct run_access access)
{
    const struct run_view *view = access.spot.view;
    uint64_t pointer = access.spot.offset + (view ? view->address : 0);
    if (!view)
        view =
            views_search(item->worker->run, item->origins[run_action_writes(access.site->action)])
                .view;
    if (pointer < NULL_REACH || (view && !view->address)) {
        access.spot.offset = pointer;
        report(item, EXECUTE_NULL_POINTER, &access);
    } else if (view) {
        access.spot = (struct run_spot){view, pointer - view->address};
        report(item, EXECUTE_OUT_OF_BOUNDS, &access);
    } else if (!item->history.is_derailed) {
        stop_explained(item->worker->run, STOP_UNCHECKED,
                       "allocate that memory with clSVMAlloc, and name it in clSetKernelExecInfo",
                       "the kernel follows a pointer to memory that was not captured");
        stop_item(item, STOP_UNCHECKED);
    }
}

static struct run_bytes private_bytes(const struct run_item *item, struct run_spot spot)
{
    uint64_t start = spot.view->start + spot.offset;
    return (struct run_bytes){item->private_data + start, item->private_taints + start};
}

static bool is_forbidden(const struct run_access *access)
{
    bool writes = run_action_writes(access->action);
    return (writes && access->spot.view->forbids_writes) ||
           ((!writes || access->site->is_result_used) && access->spot.view->forbids_reads);
}

struct run_bytes access_touch(struct run_item *item, const struct run_access *access)
{
    const struct run_view *view = access->spot.view;
    if (!run_is_careful(item)) {
        uint8_t *data = quick_touch(item, access->spot, access->size, access->action);
        return view->target.space == EXECUTE_PRIVATE ? private_bytes(item, access->spot)
                                                     : (struct run_bytes){data, NULL};
    }
    if (item->history.is_lost) {
        item->history.is_lost = false;
        return (struct run_bytes){0};
    }
    if (!views_hold(access->spot, access->size)) {
        refuse(item, *access);
        return (struct run_bytes){0};
    }
    if (view->target.space == EXECUTE_PRIVATE)
        return private_bytes(item, access->spot);
    const struct run_bank *bank = view->target.space == EXECUTE_LOCAL
                                      ? &item->group->banks[view->bank]
                                      : &item->worker->run->global_banks.items[view->bank];
    uint64_t start = view->start + access->spot.offset;
    if ((start | access->size) & ((1U << bank->shift) - 1))
        stop_item(item, STOP_MISALIGNED);
    if (is_forbidden(access))
        report(item, EXECUTE_ACCESS_VIOLATION, access);
    if (bank->uses)
        for (uint64_t at = start >> bank->shift; at < (start + access->size) >> bank->shift; at++)
            bank->uses[at] |= (uint8_t)(1U << access->action);
    if (bank->cells)
        races_check(item, bank, access);
    return (struct run_bytes){bank->data + start, bank->taints ? bank->taints + start : NULL};
}

/* Volatile memory may carry signals, like OpenCL 1.2's atomics. */
static void signal_through(struct run_item *item, const struct run_access *access, const void *data)
{
    enum execute_space space = access->spot.view->target.space;
    bool writes = run_action_writes(access->action);
    if (space == EXECUTE_PRIVATE || !run_is_careful(item) ||
        (space == EXECUTE_LOCAL && writes && !item->history.knowledge.fence_times[FENCED_LOCAL]))
        return;
    sync_atomic(item, (struct sync_operation){data, space == EXECUTE_LOCAL, !writes, writes,
                                              ORDER_ACQUIRE, SCOPE_DEVICE});
}

const void *access_load(struct run_item *item, const struct run_access *read, size_t lane_size)
{
    static const uint64_t zeros[RUN_MAX_LANES];
    struct run_bytes bytes = access_touch(item, read);
    for (size_t at = 0, lane = 0; at < read->size; at += lane_size, lane++) {
        run_taint taint = bytes.data ? 0 : TAINT_INEXACT;
        if (bytes.taints && bytes.taints[at]) {
            /* Of a lane that is partly written, the rest is most often masked away. */
            taint = bytes.taints[at];
            for (size_t i = 1; i < lane_size; i++)
                taint = bytes.taints[at + i] < taint ? bytes.taints[at + i] : taint;
            taint = taints_fetch(item, read, taint);
        }
        item->taints[lane] = taint;
    }
    if (read->site->is_volatile && bytes.data)
        signal_through(item, read, bytes.data);
    return bytes.data ? (const void *)bytes.data : zeros;
}

void access_store(struct run_item *item, struct run_access write, size_t lane_size)
{
    write.stored = item->value;
    struct run_bytes bytes = access_touch(item, &write);
    if (!bytes.data)
        return;
    memcpy(bytes.data, item->value, write.size);
    if (bytes.taints)
        taints_store(item, &write, bytes.taints, item->taints, lane_size);
    if (write.site->is_volatile)
        signal_through(item, &write, bytes.data);
    item->worker->idle_turns *= write.spot.view->target.space != EXECUTE_GLOBAL;
}

static struct run_access access_at(const struct run_item *item, const struct run_site *site,
                                   uint64_t pointer, uint64_t size)
{
    return (struct run_access){site,         views_locate(item->worker->run, site, pointer),
                               size,         site->action,
                               SCOPE_DEVICE, NULL};
}

__attribute__((flatten)) const void *access_read(struct run_item *item, const struct run_site *site,
                                                 uint64_t pointer)
{
    struct run_access read = access_at(item, site, pointer, site->size);
    return access_load(item, &read, site->lane_size);
}

__attribute__((flatten)) void access_write(struct run_item *item, const struct run_site *site,
                                           uint64_t pointer)
{
    access_store(item, access_at(item, site, pointer, site->size), site->lane_size);
}

/* The quick pass has taints only in private memory. */
static void copy_taints_quickly(struct run_item *item, struct run_bytes to, struct run_bytes from,
                                uint64_t size)
{
    if (to.taints && from.taints)
        memmove(to.taints, from.taints, size * sizeof *to.taints);
    else if (to.taints)
        memset(to.taints, 0, size * sizeof *to.taints);
    else if (from.taints && memchr(from.taints, 0xff, size * sizeof *from.taints))
        quick_suspect(item);
}

static void copy_taints(struct run_item *item, const struct run_access *write, struct run_bytes to,
                        const struct run_access *read, struct run_bytes from)
{
    run_taint few[256];
    run_taint *taints =
        read->size <= COUNT_OF(few) ? few : alloc_zeroed(read->size, sizeof *taints);
    for (uint64_t i = 0; i < read->size; i++)
        taints[i] = !from.data     ? TAINT_INEXACT
                    : !from.taints ? 0
                                   : taints_fetch(item, read, from.taints[i]);
    taints_store(item, write, to.taints, taints, 1);
    if (taints != few)
        free(taints);
}

void access_copy(struct run_item *item, const struct run_site *site, uint64_t to, uint64_t from,
                 uint64_t size)
{
    if (!size)
        return;
    struct run_access read = access_at(item, site->source, from, size);
    struct run_access write = access_at(item, site->destination, to, size);
    struct run_bytes source = access_touch(item, &read);
    write.stored = source.data;
    struct run_bytes destination = access_touch(item, &write);
    if (!destination.data)
        return;
    if (source.data)
        memmove(destination.data, source.data, size);
    if (!run_is_careful(item))
        copy_taints_quickly(item, destination, source, size);
    else if (destination.taints)
        copy_taints(item, &write, destination, &read, source);
}

void access_fill(struct run_item *item, const struct run_site *site, uint64_t to, uint64_t byte,
                 uint64_t size)
{
    if (!size)
        return;
    struct run_access write = access_at(item, site, to, size);
    bool is_shared =
        views_hold(write.spot, size) && write.spot.view->target.space != EXECUTE_PRIVATE;
    void *stored =
        is_shared && run_is_careful(item) ? memset(alloc_bytes(size), (int)byte, size) : NULL;
    write.stored = stored;
    struct run_bytes bytes = access_touch(item, &write);
    free(stored);
    if (bytes.data)
        memset(bytes.data, (int)byte, size);
    if (bytes.taints)
        memset(bytes.taints, 0, size * sizeof *bytes.taints);
}

void access_misindex(struct run_item *item, const struct run_site *site, uint64_t pointer,
                     uint64_t index)
{
    struct run_spot spot = views_locate(item->worker->run, site, pointer);
    if (views_hold(spot, 1))
        report(item, EXECUTE_INNER_INDEX,
               &(struct run_access){site, {spot.view, index}, site->size, .action = site->action});
}

uint64_t access_space(struct run_item *item, uint64_t pointer)
{
    const struct run_view *view = views_search(item->worker->run, pointer).view;
    return view ? view->target.space : EXECUTE_GLOBAL;
}
