/* memory-race, and host-memory-race between two commands. */
#include "rules/memory_race.h"

#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/host_copies.h"
#include "rules/wording.h"

struct race_search {
    struct rules *rules;
    const struct event *event;
    const struct touch *touch;
};

static const struct memory *root_of(const struct touch *touch)
{
    return touch->memory ? touch->memory->root : NULL;
}

static bool is_plain_host_memory(const struct touch *a, const struct touch *b)
{
    bool is_system_svm = (!a->memory && a->command->launch) || (!b->memory && b->command->launch);
    return root_of(a) != root_of(b) || (!a->memory && !is_system_svm);
}

static const char *message_for(const struct touch *first, const struct touch *second, bool on_host)
{
    const struct touch *unmap = first->command->kind == TRACE_UNMAP ? first : second;
    if (unmap->command->kind == TRACE_UNMAP && touch_writes(unmap))
        return "an unmap can take a mapped pointer away from a command that still uses it";
    if (touch_is_atomic(first) || touch_is_atomic(second))
        return "an atomic operation and another access can happen in either order";
    if (touch_writes(first) && touch_writes(second))
        return on_host ? "two commands can write the same host memory in either order"
                       : "two writes can land in either order";
    if (touch_writes(first))
        return on_host ? "a command can read host memory before another has written it"
                       : "a read can overtake the write it depends on";
    return on_host ? "a command can overwrite host memory that another has yet to read"
                   : "a write can overtake a read of the old contents";
}

/* A reason beside their bytes why two commands must not overlap. */
struct sharing {
    const char *message, *explanation; /* NULL if there is none */
    bool is_undefined;                 /* the specification says so outright */
};

static const char two_devices[] = "two devices can use one memory object at the same time";

static uint64_t root_device_of(const struct command *command)
{
    return command->queue->device ? command->queue->device->facts.root : 0;
}

static bool is_part_of_buffer(const struct memory *memory)
{
    return memory->kind == MEMORY_BUFFER || memory->kind == MEMORY_SUB_BUFFER;
}

/* For touches with no byte in common. */
static struct sharing sharing_of_objects(const struct touch *a, const struct touch *b)
{
    const struct memory *one = a->memory, *other = b->memory;
    if (!one || !other || !memory_overlaps(one, other) || memory_is_allocation(one->root))
        return (struct sharing){0};
    if (one->root != other->root && a->command->queue->context != b->command->queue->context)
        return (struct sharing){"two contexts can use one host array at the same time",
                                "Their bytes differ, but each driver may copy all of its object to "
                                "and from the array; objects over disjoint parts are safe.",
                                false};
    if (device_of(a->command) == device_of(b->command))
        return (struct sharing){0};
    if (one != other && one->root == other->root && is_part_of_buffer(one) &&
        is_part_of_buffer(other))
        return (struct sharing){
            two_devices,
            "Their bytes differ, but OpenCL leaves it undefined to use a sub-buffer together with "
            "its parent or an overlapping sub-buffer; disjoint sub-buffers are safe.",
            root_device_of(a->command) != root_device_of(b->command)};
    return (struct sharing){two_devices,
                            "Their bytes differ, but a driver may move the whole object between "
                            "devices; disjoint sub-buffers are safe.",
                            false};
}

static void describe(struct findings *findings, struct finding *finding, const struct touch *a,
                     const struct touch *b, struct meeting meeting, struct excuse excuse,
                     struct sharing sharing)
{
    bool is_swapped = b->command->site.time_ns < a->command->site.time_ns;
    const struct touch *first = is_swapped ? b : a, *second = is_swapped ? a : b;
    finding_add_conflict(findings, finding, first, second, meeting);
    finding->edge_to = 1;
    finding->doubts_only_order =
        excuse_is_of_order(excuse) && !meeting.doubt && (!sharing.message || sharing.is_undefined);
    const char *explanation =
        phrase_missing_order(findings, first->command, second->command, excuse, meeting.doubt);
    const char *message = message_for(first, second, finding->rule == RULE_HOST_MEMORY_RACE);
    struct fix fix = fix_ordering(findings, first->command, second->command, excuse);
    if (sharing.message) {
        message = sharing.message;
        explanation = phrase(findings, "%s %s", explanation, sharing.explanation);
    }
    finding_explain(finding, message, explanation, fix);
}

/* In a loop, ordering each pair still leaves one round racing with the next. */
static void add_return_edge(struct findings *findings, const struct command *from,
                            const struct command *to)
{
    struct finding *finding = from->site.time_ns < to->site.time_ns
                                  ? findings_turned_round(findings, from->site.stack)
                                  : NULL;
    if (finding)
        finding_set_return_fix(finding, fix_ordering(findings, from, to, (struct excuse){0}));
}

/* A map fills the host's view of its own object, which the mapping rules judge. */
static bool is_own_mapping(const struct touch *a, const struct touch *b)
{
    bool a_maps = command_maps_or_unmaps(a->command);
    bool b_maps = command_maps_or_unmaps(b->command);
    return (a_maps && b_maps) || ((a_maps || b_maps) && a->memory && root_of(a) == root_of(b));
}

/* Whether the device side of an in-place transfer already gives the conflict of its host side. */
static bool repeats_device_side(const struct touch *host, const struct touch *other)
{
    if (host->memory || !host->command->is_in_place)
        return false;
    if (other->memory)
        return touch_writes(other);
    return other->command->is_in_place && touch_writes(host) != touch_writes(other);
}

/* What either launch's capture holds then depends on which came first. */
static void note_raced_data(const struct touch *a, const struct touch *b)
{
    a->command->has_raced_data |= touch_writes(b);
    b->command->has_raced_data |= touch_writes(a);
}

static bool judge(const struct race_search *check, const struct touch *earlier,
                  const struct touch *touch, struct meeting meeting)
{
    struct rules *rules = check->rules;
    bool both_atomic = touch_is_atomic(earlier) && touch_is_atomic(touch);
    struct sharing sharing = {0};
    if (meeting.kind == REGION_APART) {
        sharing = sharing_of_objects(earlier, touch);
        if (!sharing.message)
            return false;
    } else if (both_atomic) {
        sharing = (struct sharing){two_devices, "Atomics need not work between devices.", false};
    }

    bool on_host = is_plain_host_memory(earlier, touch);
    struct excuse excuse = excuse_for(&rules->model, earlier->command, &check->event->order);
    if (!excuse.is_timing && meeting.kind != REGION_APART)
        note_raced_data(earlier, touch);
    if (excuse.is_timing &&
        (!rules_see_locks(rules) ||
         ((on_host || !touch->memory) && rules_may_be_reused(rules, earlier, meeting.first))))
        return false;

    bool is_proven =
        !is_excused(excuse) && !meeting.doubt && (!sharing.message || sharing.is_undefined);
    struct finding_key key = finding_key_of_commands(
        on_host ? RULE_HOST_MEMORY_RACE : RULE_MEMORY_RACE, earlier->command, touch->command);
    struct finding *finding = findings_add(
        &rules->findings, key, is_proven ? SEVERITY_ERROR : SEVERITY_WARNING, rules->starts);
    findings_note_encounter(&rules->findings, earlier->command->site, touch->command->site);
    if (finding)
        describe(&rules->findings, finding, earlier, touch, meeting, excuse, sharing);
    else
        add_return_edge(&rules->findings, earlier->command, touch->command);
    return true;
}

static bool visit(void *context, const struct touch *earlier)
{
    const struct race_search *check = context;
    const struct touch *touch = check->touch;
    if (is_own_mapping(earlier, touch) || repeats_device_side(earlier, touch) ||
        repeats_device_side(touch, earlier))
        return false;
    if (touch_is_atomic(earlier) && touch_is_atomic(touch) &&
        device_of(earlier->command) == device_of(touch->command))
        return false;
    struct meeting meeting = touches_meet(earlier, touch);
    if (meeting.kind == REGION_APART || !meeting.doubt ||
        !(earlier->command->capture || touch->command->capture))
        return judge(check, earlier, touch, meeting);
    struct touch exact[] = {*earlier, *touch};
    meeting = executions_meet(&check->rules->executions, check->rules->trace, &exact[0], &exact[1]);
    return judge(check, &exact[0], &exact[1], meeting);
}

void memory_race_check(struct rules *rules, const struct event *event, const struct touch *touch)
{
    struct race_search check = {rules, event, touch};
    struct history_search search = {
        touch,  touch->region.start, region_end(&touch->region), event_viewpoint(event), visit,
        &check, HISTORY_BYTES};
    const struct memory *memory = touch->memory;
    if (memory && history_has_other_owner(&rules->history, memory, touch->command)) {
        search.extent = HISTORY_OBJECTS;
        search.first = memory->offset;
        search.end = memory->offset + memory->size;
    }
    history_search(&rules->history, &search);
}

static void on_started(struct rules *rules, void *state, const struct event *event)
{
    (void)state;
    if (!command_accesses_operands(event->command))
        return;
    const struct operand *operands = event->work.operands.items;
    for (size_t i = 0; i < event->work.operands.count; i++) {
        if (!operands[i].uses || !history_may_conflict(&rules->history, event, &operands[i]))
            continue;
        /* Writes first: of a kernel that updates in place, they make the clearer witness. */
        struct touch_range range = rules_touches(rules, event, i);
        for (int writes = 1; writes >= 0; writes--)
            for (const struct touch *touch = range.first; touch != range.end; touch++)
                if (touch_writes(touch) == writes)
                    memory_race_check(rules, event, touch);
    }
}

static void on_call(struct rules *rules, void *state)
{
    (void)state;
    if (rules->model.record->kind == TRACE_CREATE)
        host_copies_check(rules);
}

const struct checker memory_race_checker = {
    .on_call = on_call,
    .on_started = on_started,
};
