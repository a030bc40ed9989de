#include "rules/mappings.h"

#include "base/invariant.h"

#include <utlist.h>

enum { MAX_MAPPINGS = 1 << 14, KEPT_COMPLETED_PER_OBJECT = 16 };

static void discard(struct mappings *mappings, struct mapping *mapping)
{
    DL_DELETE(mapping->touch.memory->root->mappings, mapping);
    DL_DELETE2(mappings->oldest, mapping, any_prev, any_next);
    mappings->count--;
    command_drop(mapping->touch.command);
    command_drop(mapping->unmap);
    memory_drop(mapping->touch.memory);
    free(mapping);
}

bool mappings_are_open(const struct memory *memory)
{
    for (const struct mapping *mapping = memory->root->mappings; mapping; mapping = mapping->next)
        if (!mapping->unmap)
            return true;
    return false;
}

static void open_mapping(struct mappings *mappings, struct findings *findings,
                         const struct trace_record *record, const struct event *event,
                         const struct operand *operand)
{
    if (mappings->count == MAX_MAPPINGS) {
        const struct command *unmap = mappings->oldest->unmap;
        if (!unmap || !command_has_ended(unmap))
            findings_add_gap(
                findings, (struct gap){.reason = "too many mappings were open to follow them all",
                                       .unit = "command",
                                       .count = 1,
                                       .rules = RULE_BIT(RULE_MAPPED_ACCESS)});
        discard(mappings, mappings->oldest);
    }
    struct mapping *mapping = NEW(struct mapping);
    mapping->touch = (struct touch){.command = command_share(event->command),
                                    .memory = memory_share(operand->memory),
                                    .region = operand->region,
                                    .use = operand->uses,
                                    .argument = NO_ARGUMENT};
    mapping->pointer = record->enqueue.mapped_pointer;
    mapping->size = record->enqueue.mapped_size;
    if (memory_is_allocation(operand->memory)) {
        mapping->pointer = operand->memory->object.address + operand->region.start;
        mapping->size = 0;
    }
    mapping->return_ns = record->return_ns;
    DL_APPEND(operand->memory->root->mappings, mapping);
    DL_APPEND2(mappings->oldest, mapping, any_prev, any_next);
    mappings->count++;
}

/* Two mappings can give one pointer. The unmap most likely ends one that its own thread made. */
static struct mapping *mapping_ended_by(const struct command *unmap, const struct memory *memory,
                                        uint64_t pointer)
{
    struct mapping *found = NULL;
    for (struct mapping *mapping = memory->root->mappings; mapping; mapping = mapping->next) {
        if (mapping->unmap || mapping->pointer != pointer || mapping->touch.memory != memory)
            continue;
        const struct command *map = mapping->touch.command;
        if (map->site.thread == unmap->site.thread && map->queue == unmap->queue)
            return mapping;
        if (!found || map->site.thread == unmap->site.thread)
            found = mapping;
    }
    return found;
}

void mappings_add(struct mappings *mappings, struct findings *findings,
                  const struct trace_record *record, const struct event *event)
{
    INVARIANT(command_maps_or_unmaps(event->command));
    const struct operand *operand = event->work.operands.items;
    if (event->work.operands.count == 0 || !operand->memory)
        return;
    if (event->command->kind == TRACE_MAP) {
        open_mapping(mappings, findings, record, event, operand);
        return;
    }
    struct mapping *mapping =
        mapping_ended_by(event->command, operand->memory, record->enqueue.mapped_pointer);
    if (!mapping)
        return;
    mapping->unmap = command_share(event->command);
    /* The driver may give the view's addresses to anyone once the unmap has run. */
    if (!operand->memory->is_on_host)
        mapping->touch.command->has_lost_view = true;
}

void mappings_forget_superseded(struct mappings *mappings, const struct mapping *latest,
                                const struct event *event)
{
    size_t completed = 0;
    for (struct mapping *mapping = latest->touch.memory->root->mappings->prev, *previous; mapping;
         mapping = previous) {
        previous = mapping == latest->touch.memory->root->mappings ? NULL : mapping->prev;
        if (!mapping->unmap || mapping == latest)
            continue;
        bool is_repeat = mapping->touch.command->site.stack == latest->touch.command->site.stack &&
                         mapping->touch.memory == latest->touch.memory &&
                         mapping->touch.use == latest->touch.use &&
                         mapping->touch.region.start == latest->touch.region.start &&
                         region_end(&mapping->touch.region) == region_end(&latest->touch.region);
        if ((is_repeat && command_is_known(mapping->unmap, event_viewpoint(event))) ||
            (command_has_ended(mapping->unmap) && ++completed > KEPT_COMPLETED_PER_OBJECT))
            discard(mappings, mapping);
    }
}

void mappings_search(const struct history_search *search)
{
    for (const struct mapping *mapping = search->touch->memory->root->mappings; mapping;
         mapping = mapping->next) {
        struct touch touch = mapping->touch;
        if (mapping->unmap && touch_writes(&touch))
            touch.command = mapping->unmap;
        if (!touch.command->is_void && !command_is_known(touch.command, search->viewpoint))
            search->visit(search->context, &touch);
    }
}

void mappings_free(struct mappings *mappings)
{
    while (mappings->oldest)
        discard(mappings, mappings->oldest);
}
