#include "rules/host_copies.h"

#include "base/words.h"
#include "rules/fixes.h"
#include "rules/wording.h"

#include <inttypes.h>

struct host_copy {
    struct rules *rules;
    struct touch touch;
};

static void describe(const struct host_copy *copy, struct finding *finding,
                     const struct touch *writer, struct excuse excuse, const char *doubt)
{
    struct findings *findings = &copy->rules->findings;
    const struct trace_record *record = copy->rules->model.record;
    const struct region *bytes = &copy->touch.region;
    finding_add_touch(findings, finding, writer);
    finding_add_call(findings, finding, "read",
                     phrase(findings, "%s, %" PRIu64 " byte%s of host memory at 0x%" PRIx64,
                            record->function, region_end(bytes) - bytes->start,
                            words_plural("byte", region_end(bytes) - bytes->start),
                            record->create.memory.copied_pointer),
                     site_of(record));
    finding->edge_to = 1;
    finding->doubts_only_order = excuse_is_of_order(excuse) && !doubt;
    const char *explanation =
        excuse.is_timing
            ? timing_explanation
            : "CL_MEM_COPY_HOST_PTR copies during the call, which waits for no command.";
    struct fix_call creation = fix_call_at(findings, record->stack);
    creation.noun = "creation";
    finding_explain(finding,
                    "a new memory object can copy host memory before a command has written it",
                    phrase_with_doubt(findings, explanation, excuse.doubt ? excuse.doubt : doubt),
                    (struct fix){.kind = FIX_WAIT,
                                 .first = fix_call_of(findings, writer->command),
                                 .second = creation,
                                 .is_lucky = excuse.is_timing});
}

static bool visit(void *context, const struct touch *writer)
{
    const struct host_copy *copy = context;
    struct rules *rules = copy->rules;
    struct meeting meeting = touches_meet(writer, &copy->touch);
    if (meeting.kind == REGION_APART || !touch_writes(writer))
        return false;
    struct excuse excuse = excuse_for(&rules->model, writer->command, &rules->model.actor->order);
    if (excuse.is_timing
            ? !rules_see_locks(rules) || rules_may_be_reused(rules, writer, meeting.first)
            : command_has_ended(writer->command))
        return false;
    const struct trace_record *record = rules->model.record;
    struct finding_key key = {
        RULE_HOST_MEMORY_RACE, {writer->command->site.stack, record->stack}, 3};
    struct finding *finding = findings_add(
        &rules->findings, key,
        is_excused(excuse) || meeting.doubt ? SEVERITY_WARNING : SEVERITY_ERROR, record->entry_ns);
    findings_note_encounter(&rules->findings, writer->command->site, site_of(record));
    if (finding)
        describe(copy, finding, writer, excuse, meeting.doubt);
    return true;
}

static const struct memory *space_of(const struct memory *memory)
{
    return memory && !memory->is_on_host ? memory->root : NULL;
}

/* Commands that a user event holds back are not in the history yet. */
static void check_held(struct host_copy *copy)
{
    enum { LOOKED_AT = 256 };
    const struct model *model = &copy->rules->model;
    const struct event *event = model->held;
    touch_array touches = {0};
    for (size_t i = 0; i < model->held_count && i < LOOKED_AT; i++) {
        event = event->prev;
        ARRAY_FOREACH (operand, &event->work.operands)
            if (operand->uses & USES_WRITING && command_accesses_operands(event->command) &&
                space_of(operand->memory) == copy->touch.memory)
                touches_add(&touches, event->command, operand);
    }
    ARRAY_FOREACH (touch, &touches)
        visit(copy, touch);
    ARRAY_FREE(&touches);
}

void host_copies_check(struct rules *rules)
{
    const struct trace_record *record = rules->model.record;
    if (record->create.object.type != TRACE_OBJECT_MEMORY || record->status != 0)
        return;
    struct host_copy copy = {rules, {.use = KERNEL_READS, .argument = NO_ARGUMENT}};
    struct region *bytes = &copy.touch.region;
    if (!layout_copied_bytes(&record->create.memory, bytes))
        return;
    struct memory *allocation = memory_at(&rules->model, bytes->start);
    if (allocation && !allocation->is_freed) {
        copy.touch.memory = allocation;
        bytes->start -= allocation->object.address;
    }
    history_search(&rules->history,
                   &(struct history_search){&copy.touch, bytes->start, region_end(bytes),
                                            actor_viewpoint(rules->model.actor), visit, &copy,
                                            HISTORY_BYTES});
    check_held(&copy);
}
