#include "rules/fixes.h"

#include "rules/wording.h"

struct fix_call fix_call_at(struct findings *findings, uint32_t stack)
{
    return (struct fix_call){.stack = findings_stack(findings, stack)};
}

struct fix_call fix_call_of(struct findings *findings, const struct command *command)
{
    return (struct fix_call){.noun = noun_for_command(command),
                             .queue = phrase_queue(findings, command),
                             .stack = findings_stack(findings, command->site.stack)};
}

struct fix fix_ordering(struct findings *findings, const struct command *from,
                        const struct command *to, struct excuse excuse)
{
    const struct queue *source = queue_visible(from->queue), *target = queue_visible(to->queue);
    struct fix fix = {.kind = source->context != target->context ? FIX_ORDER_CONTEXTS
                              : source == target                 ? FIX_ORDER_IN_QUEUE
                                                                 : FIX_ORDER_QUEUES,
                      .first = fix_call_of(findings, from),
                      .second = fix_call_of(findings, to),
                      .is_lucky = excuse.is_timing};
    if (from->site.thread != to->site.thread && from->is_blocking)
        fix.kind = FIX_MEET;
    else if (from->site.thread != to->site.thread && fix.kind == FIX_ORDER_CONTEXTS)
        fix.kind = FIX_FINISH_AND_MEET;
    if (from->queue->host && from->site.time_ns == to->site.time_ns) {
        fix.kind = FIX_ORDER_RECORDED;
        fix.first.stack = findings_stack(findings, from->recorded_stack);
        fix.second.stack = findings_stack(findings, to->recorded_stack);
    }
    return fix;
}

struct fix fix_own_kernel(struct findings *findings, const struct object *kernel, uint32_t launch)
{
    struct fix_call any = {.noun = "the launch"};
    struct fix_call one = {.noun = "launch", .stack = findings_stack(findings, launch)};
    return (struct fix){.kind = FIX_OWN_KERNEL,
                        .first = fix_call_at(findings, kernel->created.stack),
                        .second = launch ? one : any};
}
