#include "kernel/execute/state/views.h"

#include "kernel/execute/protocol/messages.h"
#include "kernel/execute/state/stop.h"

static const char record_again[] = "record the process from its start";

static struct run_view view_of_root(const struct run_program *program, uint32_t index)
{
    const struct run_root *root = &program->roots.items[index];
    uint32_t argument = index < program->parameter_count ? index : EXECUTE_NONE;
    return (struct run_view){
        .address = run_root_address(index),
        .start = root->private_start,
        .bank = EXECUTE_NONE,
        .target = {root->space, root->name, argument, EXECUTE_NONE, root->size}};
}

static void bind_object(const struct run *run, struct run_view *view, uint32_t index)
{
    const struct execute_object *object = &run->launch->objects[index];
    view->start = object->offset;
    view->bank = object->storage;
    view->forbids_reads = object->forbids_reads;
    view->forbids_writes = object->forbids_writes;
    view->image = object->image.channel_order ? &object->image : NULL;
    view->target.object = index;
    view->target.size = object->size;
    if (object->address)
        view->address = object->address;
    /* Pointers into one object must compare equal. */
    for (size_t i = 0; i < run->program->parameter_count && i < run->views.count; i++)
        if (run->views.items[i].target.object == index)
            view->address = run->views.items[i].address;
}

static void bind_local(struct run *run, struct run_view *view, uint64_t size)
{
    view->bank = (uint32_t)run->local_banks.count;
    view->target.size = size;
    ARRAY_PUSH(&run->local_banks, (struct run_bank){.size = size, .may_be_written = true});
}

static void bind_variable(struct run *run, struct run_view *view, const struct run_root *root)
{
    bool is_mutable = root->space == EXECUTE_GLOBAL;
    for (uint32_t i = 0; is_mutable && i < run->launch->object_count; i++) {
        const struct execute_object *object = &run->launch->objects[i];
        if (object->variable && !strcmp(object->variable, root->name)) {
            bind_object(run, view, i);
            return;
        }
    }
    view->bank = (uint32_t)run->global_banks.count;
    ARRAY_PUSH(
        &run->global_banks,
        (struct run_bank){.data = arena_keep(&run->arena, alloc_copy(root->initial, root->size)),
                          .size = root->size,
                          .variable = is_mutable ? root->name : NULL});
}

/* False if the argument does not fit the parameter. */
static bool bind_argument(struct run *run, struct run_view *view, const struct run_root *root,
                          const struct execute_argument *argument)
{
    uint8_t *slot = run->arguments + root->argument_start;
    if (root->kind == ROOT_VALUE || root->kind == ROOT_STRUCTURE) {
        bool fits = argument->form == EXECUTE_VALUE && argument->size == root->size;
        if (fits)
            memcpy(slot, argument->value, root->size);
        return fits;
    }
    uint64_t word = 0;
    if (argument->form == EXECUTE_SAMPLER) {
        word = argument->sampler;
    } else if (argument->form == EXECUTE_OBJECT && root->space != EXECUTE_LOCAL) {
        bind_object(run, view, argument->object);
        word = view->address + argument->offset;
    } else if (argument->form == EXECUTE_NULL && root->space == EXECUTE_LOCAL) {
        bind_local(run, view, argument->size);
        word = view->address;
    } else if (argument->form == EXECUTE_NULL) {
        view->address = 0;
    } else {
        return false;
    }
    memcpy(slot, &word, sizeof word);
    return true;
}

static bool bind_roots(struct run *run)
{
    const struct run_program *program = run->program;
    run->arguments = arena_keep(&run->arena, alloc_zeroed(program->arguments_size, 1));
    for (uint32_t i = 0; i < program->roots.count; i++) {
        const struct run_root *root = &program->roots.items[i];
        struct run_view view = view_of_root(program, i);
        if (root->kind != ROOT_VARIABLE) {
            if (i >= run->launch->argument_count ||
                !bind_argument(run, &view, root, &run->launch->arguments[i]))
                return stop_explained(run, STOP_UNCHECKED, record_again,
                                      "the trace does not show what argument %u holds", i);
        } else if (root->space == EXECUTE_LOCAL) {
            bind_local(run, &view, root->size);
        } else if (root->space != EXECUTE_PRIVATE) {
            bind_variable(run, &view, root);
        }
        ARRAY_PUSH(&run->views, view);
    }
    return true;
}

static int compare_addresses(const void *a, const void *b)
{
    const struct run_view *const *left = a, *const *right = b;
    if ((*left)->address != (*right)->address)
        return (*left)->address < (*right)->address ? -1 : 1;
    return (*left < *right) - (*left > *right); /* the search finds the last: an argument */
}

static void bind_shared_blocks(struct run *run)
{
    const struct execute_object *objects = run->launch->objects;
    for (uint32_t i = 0; i < run->launch->object_count; i++) {
        struct run_view view = {.target = {EXECUTE_GLOBAL, .argument = EXECUTE_NONE}};
        if (!objects[i].address)
            continue;
        bind_object(run, &view, i);
        ARRAY_PUSH(&run->views, view);
    }
    ARRAY_FOREACH (view, &run->views)
        if (view->target.object != EXECUTE_NONE && objects[view->target.object].address)
            ARRAY_PUSH(&run->shared_views, view);
    if (run->shared_views.count)
        qsort(run->shared_views.items, run->shared_views.count, sizeof *run->shared_views.items,
              compare_addresses);
}

static void join_usage(struct run_usage *sum, const struct run_usage *usage)
{
    for (size_t action = 0; action < RUN_ACCESS_ACTIONS; action++)
        sum->sites[action] = sum->sites[action] ? sum->sites[action] : usage->sites[action];
    sum->alignments |= usage->alignments;
    sum->operations |= usage->operations;
    sum->is_order_seen |= usage->is_order_seen;
}

/* Atomic writes of one kind give the same result in any order, unless it is an exchange. */
static bool shows_order(const struct run_usage *usage)
{
    return (usage->is_order_seen && usage->operations) ||
           usage->operations & (usage->operations - 1) ||
           usage->operations & (1U << RUN_REPLACE | 1U << RUN_COMPARE);
}

static void plan_banks(struct run *run, bool is_local, bool is_bytewise)
{
    const struct run_program *program = run->program;
    struct run_bank *banks = is_local ? run->local_banks.items : run->global_banks.items;
    size_t count = is_local ? run->local_banks.count : run->global_banks.count;
    struct run_usage *usages = alloc_zeroed(count, sizeof *usages);
    for (size_t i = 0; i < run->views.count; i++) {
        const struct run_view *view = &run->views.items[i];
        if (view->bank == EXECUTE_NONE || (view->target.space == EXECUTE_LOCAL) != is_local)
            continue;
        struct run_usage *usage = &usages[view->bank];
        join_usage(usage, is_local ? &program->rootless_local : &program->rootless_global);
        if (i < program->roots.count)
            join_usage(usage, &program->roots.items[i].usage);
        usage->alignments |= (unsigned)view->start;
        if (view->image)
            usage->alignments |=
                (unsigned)(view->image->layout.pixel_size | view->image->layout.pitch[0] |
                           view->image->layout.pitch[1]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct run_usage *usage = &usages[i];
        banks[i].shift = (unsigned)__builtin_ctz(usage->alignments | RUN_MAX_GRANULE | is_bytewise);
        banks[i].may_be_written |=
            usage->sites[EXECUTE_WRITES] || usage->sites[EXECUTE_WRITES_ATOMICALLY];
        run->is_order_seen |= !is_local && shows_order(usage);
    }
    free(usages);
}

bool views_bind(struct run *run, uint8_t *storages, bool is_bytewise)
{
    uint64_t start = 0;
    for (size_t i = 0; i < run->launch->storage_count; i++) {
        const struct execute_storage *storage = &run->launch->storages[i];
        ARRAY_PUSH(&run->global_banks, (struct run_bank){.data = storages + start,
                                                         .size = storage->size,
                                                         .is_absent = !storage->bytes,
                                                         .uninitialized = storage->uninitialized});
        start = messages_storage_end(start, storage);
    }
    if (!bind_roots(run))
        return false;
    bind_shared_blocks(run);
    plan_banks(run, true, is_bytewise);
    plan_banks(run, false, is_bytewise);
    return true;
}

struct run_spot views_search(const struct run *run, uint64_t pointer)
{
    uint64_t root = (pointer >> RUN_TAG_SHIFT) - RUN_FIRST_TAG;
    if (root < run->program->roots.count)
        return (struct run_spot){&run->views.items[root], pointer - run->views.items[root].address};
    size_t low = 0, high = run->shared_views.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (run->shared_views.items[middle]->address <= pointer)
            low = middle + 1;
        else
            high = middle;
    }
    const struct run_view *view = low ? run->shared_views.items[low - 1] : NULL;
    if (view && pointer - view->address < view->target.size)
        return (struct run_spot){view, pointer - view->address};
    return (struct run_spot){NULL, pointer};
}
