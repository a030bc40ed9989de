#include "history/history.h"

#include "history/group_set.h"

#include <sys/param.h>
#include <utlist.h>

struct space {
    struct memory *root; /* NULL for the host's */
    struct group_set reads, writes;
    uint64_t device, context;
    bool has_many_owners;
    struct command *leader; /* follows every access here, or NULL */
    struct space *prev, *next;
};

static struct space **space_of(struct history *history, const struct memory *memory)
{
    return memory && !memory->is_on_host ? &memory->root->space : &history->host;
}

static void set_leader(struct space *space, struct command *command)
{
    struct command *previous = space->leader;
    space->leader = command ? command_share(command) : NULL;
    command_drop(previous);
}

bool history_may_conflict(struct history *history, const struct event *event,
                          const struct operand *operand)
{
    struct space *space = *space_of(history, operand->memory);
    struct viewpoint viewpoint = event_viewpoint(event);
    if (!space)
        return false;
    bool writes = operand->uses & USES_WRITING;
    bool follows_leader = space->leader && command_is_known(space->leader, viewpoint);
    if (!follows_leader && ((writes && !group_set_is_known(&space->reads, viewpoint)) ||
                            !group_set_is_known(&space->writes, viewpoint)))
        return true;
    if (follows_leader || writes)
        set_leader(space, event->command);
    return false;
}

static bool is_other_owner(const struct space *space, const struct command *command)
{
    return space->device != device_of(command) || space->context != command->queue->context;
}

bool history_has_other_owner(struct history *history, const struct memory *memory,
                             const struct command *command)
{
    const struct space *space = *space_of(history, memory);
    return space && (space->has_many_owners || is_other_owner(space, command));
}

void history_search(struct history *history, const struct history_search *search)
{
    struct space *space = *space_of(history, search->touch->memory);
    if (space)
        group_set_search(history, &space->writes, search);
    if (space && touch_writes(search->touch))
        group_set_search(history, &space->reads, search);
}

static struct space *space_for(struct history *history, const struct touch *touch)
{
    struct space **space = space_of(history, touch->memory);
    if (!*space) {
        *space = NEW(struct space);
        (*space)->root = space == &history->host ? NULL : memory_share(touch->memory->root);
        (*space)->device = device_of(touch->command);
        (*space)->context = touch->command->queue->context;
        DL_APPEND(history->spaces, *space);
        history->bytes += sizeof **space + sizeof *touch->memory;
    }
    (*space)->has_many_owners |= is_other_owner(*space, touch->command);
    return *space;
}

static void add(struct history *history, const struct event *event, const struct touch *touch,
                bool needs_footprint)
{
    if (stamp_is_retired(event->command->place))
        return;
    struct space *space = space_for(history, touch);
    if (space->leader && space->leader != event->command)
        set_leader(space, NULL);
    group_set_add(history, touch_writes(touch) ? &space->writes : &space->reads, event, touch,
                  needs_footprint);
}

void history_add_touch(struct history *history, const struct event *event,
                       const struct touch *touch)
{
    add(history, event, touch, false);
}

void history_add_operand(struct history *history, const struct event *event,
                         const struct operand *operand)
{
    if (operand->region.size == 0)
        return;
    struct touch touch;
    touch_of_operand(&touch, event->command, operand);
    unsigned uses = operand_distinct_uses(operand);
    const unsigned modes[] = {USES_READING, USES_WRITING};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        touch.use = uses & modes[i];
        if (!operand->needs_footprint && touch.use == modes[i])
            touch.use = KERNEL_READS;
        if (touch.use)
            add(history, event, &touch, operand->needs_footprint);
    }
}

static void destroy_space(struct history *history, struct space *space)
{
    group_set_free(history, &space->reads);
    group_set_free(history, &space->writes);
    *(space->root ? &space->root->space : &history->host) = NULL;
    command_drop(space->leader);
    memory_drop(space->root);
    DL_DELETE(history->spaces, space);
    history->bytes -= sizeof *space + sizeof *space->root;
    free(space);
}

/* Forgets the accesses up to a time, which is also a position. Completed ones go whatever their age
 * if their memory is released, or with `all_completed`. Gives the oldest position that is left. */
static uint64_t sweep(struct history *history, uint64_t until, bool all_completed)
{
    uint64_t oldest = UINT64_MAX;
    for (struct space *space = history->spaces, *next; space; space = next) {
        next = space->next;
        bool drops_completed = all_completed || (space->root && space->root->live_views == 0);
        uint64_t read = group_set_forget(history, &space->reads, until, drops_completed);
        uint64_t write = group_set_forget(history, &space->writes, until, drops_completed);
        oldest = MIN(oldest, MIN(read, write));
        if (group_set_is_empty(&space->reads) && group_set_is_empty(&space->writes))
            destroy_space(history, space);
    }
    return oldest;
}

void history_trim(struct history *history, const struct model *model)
{
    enum { LEAST_GROWTH = 4 << 20 };
    _Static_assert(OBJECTS_KEPT_BYTES * 2 <= HISTORY_MAX_BYTES, "the history keeps room");
    if (history->bytes <= history->next_sweep)
        return;
    size_t objects = model->objects.weight;
    size_t limit =
        HISTORY_MAX_BYTES - (objects < OBJECTS_KEPT_BYTES ? objects : OBJECTS_KEPT_BYTES);
    bool is_full = history->bytes > limit;
    uint64_t oldest = sweep(history, 0, is_full);
    while (is_full && history->bytes > limit / 4 * 3 && oldest <= model->now) {
        uint64_t until = oldest + (model->now - oldest) / 3;
        oldest = sweep(history, until, true);
        history->kept_ns = model->now - until;
    }
    history->crowded_bytes = limit / 8 * 7;
    size_t doubled = 2 * history->bytes < limit ? 2 * history->bytes : limit;
    history->next_sweep = (doubled > history->bytes ? doubled : history->bytes) + LEAST_GROWTH;
}

void history_free(struct history *history)
{
    while (history->spaces)
        destroy_space(history, history->spaces);
    INVARIANT(history->bytes == 0);
    ARRAY_FREE(&history->scratch);
}
