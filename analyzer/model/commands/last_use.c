#include "model/commands/last_use.h"

#include "base/sorted.h"

static void drop_uses(struct memory *memory)
{
    ARRAY_FOREACH (use, &memory->last_uses)
        event_drop(use->event);
    ARRAY_FREE(&memory->last_uses);
}

static void forget_retired_uses(struct memory *memory)
{
    size_t kept = 0;
    ARRAY_FOREACH (use, &memory->last_uses) {
        if (stamp_is_retired(use->event->command->place))
            event_drop(use->event);
        else
            memory->last_uses.items[kept++] = *use;
    }
    memory->last_uses.count = kept;
}

static size_t use_index(const struct memory *memory, const struct timeline *timeline)
{
    return COUNT_BELOW(memory->last_uses.items, memory->last_uses.count, timeline, timeline);
}

static void note_use(struct memory *memory, struct event *event)
{
    const struct timeline *timeline = event->command->place.timeline;
    size_t index = use_index(memory, timeline);
    if (index < memory->last_uses.count && memory->last_uses.items[index].timeline == timeline) {
        struct last_use *use = &memory->last_uses.items[index];
        const struct command *earlier = use->event->command;
        use->stands_for_more |= use->event != event && !earlier->is_in_order &&
                                !command_is_known(earlier, event_viewpoint(event));
        event_store(&use->event, event);
        return;
    }
    forget_retired_uses(memory);
    memory->drop_uses = drop_uses;
    ARRAY_INSERT(&memory->last_uses, use_index(memory, timeline),
                 (struct last_use){timeline, event_share(event), false});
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
