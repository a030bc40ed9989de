#include "model/commands/last_use.h"

#include "base/sorted.h"

static void drop_uses(struct memory *memory)
{
    ARRAY_FOREACH (use, &memory->last_uses)
        event_drop(use->event);
    ARRAY_FREE(&memory->last_uses);
    memory->sorted_uses = 0;
}

static void renew(struct last_use *use, struct event *event)
{
    const struct command *earlier = use->event->command;
    use->stands_for_more |= use->event != event && !earlier->is_in_order &&
                            !command_is_known(earlier, event_viewpoint(event));
    event_store(&use->event, event);
}

static int by_timeline_and_position(const void *left, const void *right)
{
    struct stamp a = ((const struct last_use *)left)->event->command->place;
    struct stamp b = ((const struct last_use *)right)->event->command->place;
    if (a.timeline != b.timeline)
        return (uintptr_t)a.timeline < (uintptr_t)b.timeline ? -1 : 1;
    return (a.at > b.at) - (a.at < b.at);
}

/* Of sorted uses, keeps one for each timeline that is not retired. */
static void compact(struct memory *memory)
{
    struct last_use *items = memory->last_uses.items;
    size_t kept = 0;
    ARRAY_FOREACH (use, &memory->last_uses) {
        bool is_retired = stamp_is_retired(use->event->command->place);
        if (!is_retired && (kept == 0 || items[kept - 1].timeline != use->timeline)) {
            items[kept++] = *use;
            continue;
        }
        if (!is_retired)
            renew(&items[kept - 1], use->event);
        event_drop(use->event);
    }
    memory->sorted_uses = memory->last_uses.count = kept;
}

static size_t use_index(const struct memory *memory, const struct timeline *timeline)
{
    return COUNT_BELOW(memory->last_uses.items, memory->sorted_uses, timeline, timeline);
}

/* Past a few timelines, new ones are only appended, and sorted in when they are as many. */
static __attribute__((noinline)) void add_use(struct memory *memory, struct last_use use)
{
    enum { FEW = 96 };
    memory->drop_uses = drop_uses;
    if (memory->last_uses.count < FEW) {
        INVARIANT(memory->sorted_uses == memory->last_uses.count);
        compact(memory);
        ARRAY_INSERT(&memory->last_uses, use_index(memory, use.timeline), use);
        memory->sorted_uses++;
        return;
    }
    ARRAY_PUSH(&memory->last_uses, use);
    if (memory->last_uses.count < 2 * memory->sorted_uses)
        return;
    qsort(memory->last_uses.items, memory->last_uses.count, sizeof use, by_timeline_and_position);
    compact(memory);
}

static void note_use(struct memory *memory, struct event *event)
{
    const struct timeline *timeline = event->command->place.timeline;
    size_t index = use_index(memory, timeline);
    if (index < memory->sorted_uses && memory->last_uses.items[index].timeline == timeline)
        renew(&memory->last_uses.items[index], event);
    else
        add_use(memory, (struct last_use){timeline, event_share(event), false});
}

void memory_note_use(struct model *model, struct memory *memory, struct event *event)
{
    for (; memory; memory = memory->parent) {
        if (!memory->object.is_listed)
            continue;
        objects_note_use(&model->objects, &memory->object);
        note_use(memory, event);
    }
}

void memory_cover(struct model *model, struct memory *memory, struct event *event)
{
    ARRAY_FOREACH (use, &memory->last_uses) {
        event_depend(model, event, use->event, LINK_QUEUE);
        if (use->stands_for_more)
            clock_raise(&event->order.guaranteed, use->event->command->place);
    }
}
