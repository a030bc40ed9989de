#include "rules/rules.h"

#include "base/invariant.h"

struct touch_range rules_touches(struct rules *rules, const struct event *event, size_t operand)
{
    INVARIANT(operand < rules->operands.count);
    struct operand_touches *range = &rules->operands.items[operand];
    if (!range->are_known) {
        range->are_known = true;
        range->first = rules->touches.count;
        touches_add(&rules->touches, event->command, &event->work.operands.items[operand]);
        range->end = rules->touches.count;
    }
    if (range->first == range->end)
        return (struct touch_range){0};
    return (struct touch_range){rules->touches.items + range->first,
                                rules->touches.items + range->end};
}

bool rules_see_locks(const struct rules *rules)
{
    return trace_info(rules->trace)->has_host_hooks;
}

bool rules_trace_is_partial(const struct rules *rules)
{
    enum trace_ending ending = trace_info(rules->trace)->ending;
    return ending != TRACE_EXITED && ending != TRACE_KILLED;
}

bool rules_may_be_reused(const struct rules *rules, const struct touch *earlier, uint64_t address)
{
    return !(earlier->memory && earlier->memory->root->live_views > 0) &&
           !trace_is_static(rules->trace, address, earlier->command->site.stack,
                            rules->newest_stack);
}

void rules_begin_start(struct rules *rules, const struct event *event)
{
    rules->starts++;
    rules->newest_stack = MAX(rules->newest_stack, event->command->site.stack);
    rules->touches.count = rules->operands.count = 0;
    for (size_t i = 0; i < event->work.operands.count; i++)
        ARRAY_PUSH(&rules->operands, (struct operand_touches){0});
}

static void remember_accesses(struct rules *rules, const struct event *event)
{
    for (size_t i = 0; i < event->work.operands.count; i++) {
        if (!rules->operands.items[i].are_known) {
            history_add_operand(&rules->history, event, &event->work.operands.items[i]);
            continue;
        }
        struct touch_range range = rules_touches(rules, event, i);
        for (const struct touch *touch = range.first; touch != range.end; touch++)
            history_add_touch(&rules->history, event, touch);
    }
}

void rules_end_start(struct rules *rules, const struct event *event)
{
    if (command_accesses_operands(event->command))
        remember_accesses(rules, event);
    history_trim(&rules->history, &rules->model);
}

void rules_free(struct rules *rules)
{
    mappings_free(&rules->mappings);
    executions_free(&rules->executions);
    history_free(&rules->history);
    ARRAY_FREE(&rules->touches);
    ARRAY_FREE(&rules->operands);
}
