/* mapped-access. A mapping lasts from the start of its map to the end of its unmap. Commands that
 * start before the map are found in the history, and later ones are checked against the mappings.
 */
#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/memory_race.h"
#include "rules/wording.h"

struct clash {
    const struct mapping *mapping;
    const struct touch *touch;
    bool map_came_later;
    struct meeting meeting;
    struct excuse excuse;
};

static struct fix fix_for(struct findings *findings, const struct clash *clash)
{
    const struct command *map = clash->mapping->touch.command, *unmap = clash->mapping->unmap;
    const struct command *command = clash->touch->command;
    if (clash->map_came_later)
        return fix_ordering(findings, command, map, clash->excuse);
    if (unmap)
        return fix_ordering(findings, unmap, command, clash->excuse);
    return (struct fix){.kind =
                            clash->meeting.kind == REGION_APART ? FIX_UNMAP_OR_SPLIT : FIX_UNMAP,
                        .first = fix_call_of(findings, map),
                        .second = fix_call_of(findings, command)};
}

static const char *explanation_for(struct findings *findings, const struct clash *clash)
{
    const struct command *unmap = clash->mapping->unmap, *command = clash->touch->command;
    const char *text = touch_writes(&clash->mapping->touch)
                           ? "No command may use an object while it is mapped for writing."
                           : "No command may write an object while it is mapped for reading.";
    if (clash->meeting.kind == REGION_APART)
        text = phrase(findings,
                      "%s The bytes differ, so it works where only the mapped part moves.", text);
    if (clash->map_came_later || unmap) {
        const struct command *other = clash->map_came_later ? clash->mapping->touch.command : unmap;
        return phrase(
            findings, "%s %s%s", text,
            clash->map_came_later ? "" : "A mapping lasts until its unmap has run. ",
            phrase_missing_order(findings, other, command, clash->excuse, clash->meeting.doubt));
    }
    const char *doubt = clash->excuse.doubt ? clash->excuse.doubt : clash->meeting.doubt;
    return phrase_with_doubt(findings, text, doubt);
}

static void describe(struct findings *findings, struct finding *finding, const struct clash *clash)
{
    const struct touch *map = &clash->mapping->touch, *touch = clash->touch;
    finding_add_conflict(findings, finding, map, touch, clash->meeting);
    finding->doubts_only_order = excuse_is_of_order(clash->excuse) && !clash->meeting.doubt &&
                                 clash->meeting.kind != REGION_APART;
    if (clash->map_came_later) {
        finding->edge_from = 1;
    } else if (clash->mapping->unmap) {
        finding_add_command(findings, finding, "unmap", clash->mapping->unmap, NULL);
        finding->edge_from = finding->sites.count - 1;
        finding->edge_to = 1;
    }
    const char *message = touch->command->kind == TRACE_MAP
                              ? "two mappings overlap, and one is for writing"
                              : phrase(findings, "a command can %s memory that is mapped for %s",
                                       touch_is_atomic(touch) ? "use atomics on"
                                       : touch_writes(touch)  ? "write"
                                                              : "read",
                                       touch_writes(map) ? "writing" : "reading");
    finding_explain(finding, message, explanation_for(findings, clash), fix_for(findings, clash));
}

static bool judge(struct rules *rules, struct clash clash)
{
    const struct touch *map = &clash.mapping->touch, *touch = clash.touch;
    if (!touch_writes(map) && !touch_writes(touch))
        return false;
    clash.meeting = touches_meet(map, touch);
    bool is_apart = clash.meeting.kind == REGION_APART;
    if (is_apart &&
        (touch->command->kind == TRACE_MAP || !memory_overlaps(map->memory, touch->memory)))
        return false;
    if (clash.excuse.is_timing && !rules_see_locks(rules))
        return false;
    bool is_proven = !is_apart && !clash.meeting.doubt && !is_excused(clash.excuse);
    struct finding_key key =
        finding_key_of_commands(RULE_MAPPED_ACCESS, map->command, touch->command);
    struct finding *finding = findings_add(
        &rules->findings, key, is_proven ? SEVERITY_ERROR : SEVERITY_WARNING, rules->starts);
    if (clash.map_came_later)
        findings_note_encounter(&rules->findings, touch->command->site, map->command->site);
    else if (clash.mapping->unmap)
        findings_note_encounter(&rules->findings, clash.mapping->unmap->site, touch->command->site);
    if (finding)
        describe(&rules->findings, finding, &clash);
    return true;
}

/* Two calls that overlap on one in-order queue may have entered it in either order. */
static bool may_have_overtaken(const struct mapping *mapping, const struct command *command)
{
    const struct command *map = mapping->touch.command;
    return command->is_in_order && command->queue == map->queue &&
           command->site.thread != map->site.thread && command->site.time_ns < mapping->return_ns;
}

static struct excuse excuse_under(const struct rules *rules, const struct mapping *mapping,
                                  const struct event *event)
{
    if (mapping->unmap)
        return excuse_for(&rules->model, mapping->unmap, &event->order);
    /* An extension that clrace does not model may have unmapped it. */
    bool is_unsure = mapping->touch.command->site.time_ns <= rules->model.unmodelled_ns;
    return (struct excuse){.doubt = is_unsure ? rules->model.blindness : NULL};
}

/* Mapped SVM is host memory to a read or write of an object, as any mapped pointer is. */
static bool is_host_side_under(const struct mapping *mapping, const struct event *event,
                               size_t index)
{
    const struct work *work = &event->work;
    if (work->kind != TRACE_TRANSFER || work->operands.count != 2)
        return false;
    const struct memory *other = work->operands.items[1 - index].memory;
    return memory_is_allocation(work->operands.items[index].memory) && other &&
           !memory_is_allocation(other) &&
           (command_is_known(mapping->touch.command, event_viewpoint(event)) ||
            command_has_completed(mapping->touch.command)) &&
           (!mapping->unmap || mapping->unmap->site.time_ns > event->command->site.time_ns);
}

struct operand_check {
    struct rules *rules;
    const struct event *event;
    size_t index;
    const struct touch *only; /* of the operand's touches, or NULL for all */
    unsigned visits;
};

static bool visit_mapping(void *context, struct mapping *mapping)
{
    struct operand_check *check = context;
    const struct event *event = check->event;
    const struct operand *operand = &event->work.operands.items[check->index];
    if (!mapping->has_started ||
        (!touch_writes(&mapping->touch) && !(operand->uses & USES_WRITING)) ||
        !memory_overlaps(mapping->touch.memory, operand->memory) ||
        mapping->touch.command->is_void || may_have_overtaken(mapping, event->command) ||
        is_host_side_under(mapping, event, check->index))
        return true;
    struct clash clash = {.mapping = mapping, .excuse = excuse_under(check->rules, mapping, event)};
    struct touch_range range = check->only ? (struct touch_range){check->only, check->only + 1}
                                           : rules_touches(check->rules, event, check->index);
    for (clash.touch = range.first; clash.touch != range.end; clash.touch++)
        judge(check->rules, clash);
    return true;
}

static bool visit_a_few(void *context, struct mapping *mapping)
{
    enum { FEW = 64 };
    struct operand_check *check = context;
    return visit_mapping(context, mapping) && ++check->visits < FEW;
}

/* Other bytes of a mapped object give only a warning, so a few of those mappings are enough. */
static void check_operand(struct rules *rules, const struct event *event, size_t index)
{
    const struct operand *operand = &event->work.operands.items[index];
    const struct memory *memory = operand->memory;
    struct operand_check check = {rules, event, index, NULL, 0};
    mappings_forget_completed(&rules->mappings, memory);
    mappings_visit_closing(memory, event_viewpoint(event), visit_mapping, &check);
    if (event->command->kind != TRACE_MAP &&
        mappings_visit_open(memory, MAPPING_OBJECT, memory->offset, memory->offset + memory->size,
                            !(operand->uses & USES_WRITING), visit_a_few, &check))
        return;
    struct touch_range range = rules_touches(rules, event, index);
    for (check.only = range.first; check.only != range.end; check.only++)
        mappings_visit_open(memory, MAPPING_BYTES, check.only->region.start,
                            region_end(&check.only->region), !touch_writes(check.only),
                            visit_mapping, &check);
}

struct earlier_check {
    struct rules *rules;
    const struct event *event;
    const struct mapping *mapping;
};

static bool visit_earlier(void *context, const struct touch *earlier)
{
    const struct earlier_check *check = context;
    if (!earlier->memory || earlier->memory->root != check->mapping->touch.memory->root ||
        command_maps_or_unmaps(earlier->command))
        return false;
    struct excuse excuse = excuse_for(&check->rules->model, earlier->command, &check->event->order);
    return judge(check->rules, (struct clash){check->mapping, earlier, true, {0}, excuse});
}

/* The host's side of a mapping: the map may rewrite it, and the unmap reads it. */
static struct touch view_of(const struct mapping *mapping, struct command *command, unsigned use)
{
    const struct memory *memory = mapping->touch.memory;
    struct touch touch = {.command = command, .use = use, .argument = NO_ARGUMENT};
    if (memory->is_on_host) {
        touch.memory = mapping->touch.memory;
        touch.region = mapping->touch.region;
    } else {
        touch.region = mapping->view;
    }
    return touch;
}

static void start_map(struct rules *rules, const struct event *event, struct mapping *mapping)
{
    const struct memory *root = mapping->touch.memory->root;
    struct earlier_check check = {rules, event, mapping};
    history_search(&rules->history,
                   &(struct history_search){&mapping->touch, root->offset,
                                            root->offset + root->size, event_viewpoint(event),
                                            visit_earlier, &check, HISTORY_RANGE});
    bool is_only_mapping = mappings_count_open(root) == !mapping->unmap;
    struct touch view = view_of(mapping, event->command, KERNEL_WRITES);
    if (view.region.size > 0 && is_only_mapping && !event->command->has_lost_view) {
        memory_race_check(rules, event, &view);
        history_add_touch(&rules->history, event, &view);
    }
    mapping->has_started = true;
    mappings_forget_superseded(&rules->mappings, mapping, event);
}

static bool is_not_followed(void *context, struct mapping *other)
{
    const struct viewpoint *viewpoint = context;
    return (other->unmap && command_is_known(other->unmap, *viewpoint)) ||
           !command_is_known(other->touch.command, *viewpoint);
}

/* Of several mappings with one pointer, the unmap may end any that it follows. */
static bool follows_its_map(const struct mapping *mapping, const struct event *unmap)
{
    struct viewpoint viewpoint = event_viewpoint(unmap);
    return command_is_known(mapping->touch.command, viewpoint) ||
           !mappings_visit_pointer(mapping->touch.memory, mapping->pointer, is_not_followed,
                                   &viewpoint);
}

static bool is_same(void *mapping, struct mapping *other)
{
    return mapping == other;
}

static void report_early_unmap(struct rules *rules, const struct event *event,
                               const struct mapping *mapping)
{
    struct findings *findings = &rules->findings;
    const struct command *map = mapping->touch.command, *unmap = event->command;
    struct excuse excuse = excuse_for(&rules->model, map, &event->order);
    if (map->is_void || (excuse.is_timing && !rules_see_locks(rules)))
        return;
    struct finding *finding =
        findings_add(findings, finding_key_of_commands(RULE_MAPPED_ACCESS, map, unmap),
                     is_excused(excuse) ? SEVERITY_WARNING : SEVERITY_ERROR, rules->starts);
    findings_note_encounter(findings, map->site, unmap->site);
    if (!finding)
        return;
    finding_add_touch(findings, finding, &mapping->touch);
    finding_add_command(findings, finding, "unmap", unmap, NULL);
    finding->edge_to = 1;
    finding->doubts_only_order = excuse_is_of_order(excuse);
    finding_explain(finding, "an unmap can overtake its map",
                    phrase_missing_order(findings, map, unmap, excuse, NULL),
                    fix_ordering(findings, map, unmap, excuse));
}

static void start_unmap(struct rules *rules, const struct event *event, struct mapping *mapping)
{
    if (!follows_its_map(mapping, event))
        report_early_unmap(rules, event, mapping);
    struct touch view = view_of(mapping, event->command, KERNEL_READS);
    if (view.region.size == 0)
        return;
    if (touch_writes(&mapping->touch)) {
        memory_race_check(rules, event, &view);
        /* Only a view that is the program's own memory cannot go to a new owner. */
        if (view.memory)
            history_add_touch(&rules->history, event, &view);
    }
    if (view.memory || mappings_count_open(mapping->touch.memory) > 0)
        return;
    view.use = KERNEL_WRITES;
    if (!mappings_visit_closing(mapping->touch.memory, event_viewpoint(event), is_same, mapping))
        view.doubt = "another mapping of the object may keep the pointer valid";
    memory_race_check(rules, event, &view);
}

static __attribute__((noinline)) void check_command(struct rules *rules, const struct event *event)
{
    const struct operand *operands = event->work.operands.items;
    enum trace_command kind = event->command->kind;
    for (size_t i = 0; i < event->work.operands.count && kind != TRACE_FREE; i++)
        if (operands[i].memory && operands[i].memory->root->mappings && operands[i].uses)
            check_operand(rules, event, i);
    struct mapping *mapping = command_maps_or_unmaps(event->command)
                                  ? mappings_take_starting(&rules->mappings, event->command)
                                  : NULL;
    if (mapping)
        (kind == TRACE_MAP ? start_map : start_unmap)(rules, event, mapping);
}

static void on_started(struct rules *rules, void *state, const struct event *event)
{
    (void)state;
    if (rules->mappings.count > 0)
        check_command(rules, event);
}

const struct checker mapped_access_checker = {
    .on_started = on_started,
};
