#include "rules/overtaking.h"

#include "rules/fixes.h"
#include "rules/wording.h"

enum { MAX_ROADBLOCKS = 64, KEPT_OVERTAKERS = 32, MAX_RISKY_WAITS = 256 };

/* The first command of an out-of-order queue that one user event holds back. */
struct roadblock {
    struct event *held, *gate;
    struct command *overtakers[KEPT_OVERTAKERS]; /* the first, and the latest */
    size_t overtaker_count;
};

/* It would hang on a driver that keeps the order, unless another thread sets the gate anyway. */
struct risky_wait {
    struct command *held, *overtaker;
    struct event *gate;
    struct site site;
    struct stamp after;
};

static void clear_roadblock(const struct roadblock *roadblock)
{
    event_drop(roadblock->held);
    event_drop(roadblock->gate);
    for (size_t i = 0; i < KEPT_OVERTAKERS; i++)
        command_drop(roadblock->overtakers[i]);
}

static void forget_lifted(struct overtaking *state)
{
    size_t kept = 0;
    ARRAY_FOREACH (roadblock, &state->roadblocks) {
        if (roadblock->gate->is_resolved)
            event_store(&roadblock->gate, event_find_gate(roadblock->held));
        if (!roadblock->gate || roadblock->held->is_resolved)
            clear_roadblock(roadblock);
        else
            state->roadblocks.items[kept++] = *roadblock;
    }
    state->roadblocks.count = kept;
}

void overtaking_add_gated(struct overtaking *state, const struct event *event)
{
    const struct command *command = event->command;
    if (command->is_in_order || command->queue->host || event->gate->is_resolved ||
        state->roadblocks.count == MAX_ROADBLOCKS)
        return;
    ARRAY_FOREACH (known, &state->roadblocks)
        if (known->gate == event->gate && known->held->command->queue == command->queue)
            return;
    ARRAY_PUSH(&state->roadblocks, (struct roadblock){.held = event_share((struct event *)event),
                                                      .gate = event_share(event->gate)});
}

void overtaking_add_start(struct overtaking *state, struct command *command)
{
    ARRAY_FOREACH (roadblock, &state->roadblocks) {
        const struct command *held = roadblock->held->command;
        if (held->queue != command->queue || command->site.time_ns <= held->site.time_ns)
            continue;
        size_t count = roadblock->overtaker_count++;
        struct command **slot =
            &roadblock->overtakers[count ? 1 + (count - 1) % (KEPT_OVERTAKERS - 1) : 0];
        command_drop(*slot);
        *slot = command_share(command);
    }
}

static struct command *awaited_overtaker(const struct roadblock *roadblock, const struct call *call)
{
    for (size_t i = 0; i < KEPT_OVERTAKERS && roadblock->overtakers[i]; i++) {
        struct command *command = roadblock->overtakers[i];
        if ((command == call->awaited->command ||
             command_is_known(command, event_viewpoint(call->awaited))) &&
            !command_is_known(command, actor_viewpoint(call->actor)))
            return command;
    }
    return NULL;
}

void overtaking_add_wait(struct overtaking *state, const struct call *call)
{
    forget_lifted(state);
    ARRAY_FOREACH (roadblock, &state->roadblocks) {
        struct command *overtaker = awaited_overtaker(roadblock, call);
        if (!overtaker || state->waits.count == MAX_RISKY_WAITS)
            continue;
        ARRAY_PUSH(&state->waits,
                   (struct risky_wait){command_share(roadblock->held->command),
                                       command_share(overtaker), event_share(roadblock->gate),
                                       call->site, call->actor->stamp});
    }
}

static void report(struct findings *findings, const struct risky_wait *wait)
{
    struct finding_key key = {RULE_DEADLOCK, {wait->site.stack, wait->held->site.stack}, 3};
    struct finding *finding = findings_add_many(findings, key, SEVERITY_WARNING, 1);
    if (!finding)
        return;
    finding_add_call(findings, finding, "wait", wait->site.function, wait->site);
    if (wait->overtaker->site.time_ns != wait->site.time_ns)
        finding_add_command(findings, finding, "awaited", wait->overtaker, NULL);
    finding_add_gated(findings, finding, wait->held, wait->gate->owner);
    finding_explain(
        finding, "a wait ends only if a command overtakes one that waits for a user event",
        "An out-of-order queue may run a later command first, but need not, and the user event is "
        "not set before the wait returns. On a driver that keeps the order this hangs.",
        (struct fix){.kind = FIX_GATE_APART,
                     .first = fix_call_of(findings, wait->held),
                     .second = fix_call_at(findings, wait->site.stack)});
}

static void clear_wait(const struct risky_wait *wait)
{
    command_drop(wait->held);
    command_drop(wait->overtaker);
    event_drop(wait->gate);
}

void overtaking_judge_set(struct rules *rules, struct overtaking *state)
{
    size_t kept = 0;
    ARRAY_FOREACH (wait, &state->waits) {
        if (!wait->gate->is_resolved) {
            state->waits.items[kept++] = *wait;
            continue;
        }
        if (wait->gate->issuer.at == rules->model.actor->stamp.at &&
            actor_knows(rules->model.actor, wait->after))
            report(&rules->findings, wait);
        clear_wait(wait);
    }
    state->waits.count = kept;
    forget_lifted(state);
}

void overtaking_end(struct rules *rules, struct overtaking *state)
{
    for (const struct call *call = rules->model.waits; call; call = call->next)
        if (call->awaited->is_resolved)
            overtaking_add_wait(state, call);
    ARRAY_FOREACH (wait, &state->waits) {
        if (!wait->gate->is_resolved && !rules_trace_is_partial(rules))
            report(&rules->findings, wait);
        clear_wait(wait);
    }
    ARRAY_FOREACH (roadblock, &state->roadblocks)
        clear_roadblock(roadblock);
    ARRAY_FREE(&state->waits);
    ARRAY_FREE(&state->roadblocks);
}
