/* missing-flush. A wait that needs an unflushed command is only a suspicion until the trace ends,
 * since another thread's later flush excuses it unless that flush had to follow the wait. */
#include "rules/missing_flush.h"

#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/unflushed_callbacks.h"
#include "rules/wording.h"

enum { MAX_SUSPICIONS = 4096, MAX_RELATED = 8 };

/* A wait that lacks a flush, unless another thread yet makes it. */
struct suspicion {
    struct demand demand; /* its waiter has no function if the host asks about the command itself */
    ARRAY(struct demand) related; /* for the same command, or earlier ones of its queue */
    struct site wait;
    struct stamp after; /* the waiting thread's step when the wait ended; nowhere if it did not */
    bool is_poll;
    uint64_t count, since_ns;
};

typedef ARRAY(struct suspicion) suspicion_list;

struct flush_state {
    suspicion_list suspicions;
    early_callbacks callbacks;
};

static const char *weakness_of(const struct rules *rules, const struct suspicion *suspicion)
{
    if (suspicion->is_poll)
        return "the program may give up polling and wait instead";
    if (suspicion->demand.command->site.time_ns <= rules->model.unmodelled_ns)
        return "an extension call that clrace does not model may have flushed the queue";
    return NULL;
}

static const char *weakness_of_ending(const struct rules *rules)
{
    const struct trace_info *info = trace_info(rules->trace);
    if ((info->ending == TRACE_KILLED && (info->active_threads > 1 || !info->has_host_hooks)) ||
        (rules_trace_is_partial(rules) && rules->findings.verdict.totals.threads > 1))
        return "the trace ends while another thread could still flush the queue";
    return NULL;
}

static bool has_site(const struct finding *finding, struct site site)
{
    ARRAY_FOREACH (known, &finding->sites)
        if (known->time_ns == site.time_ns && known->thread == site.thread)
            return true;
    return false;
}

static void add_demand(struct findings *findings, struct finding *finding,
                       const struct demand *demand)
{
    if (!has_site(finding, demand->command->site))
        finding_add_command(findings, finding, "unflushed", demand->command, NULL);
    if (demand->waiter.function && !has_site(finding, demand->waiter))
        finding_add_call(findings, finding, "through", demand->waiter.function, demand->waiter)
            ->queue = demand->waiter_queue;
}

static void report(struct rules *rules, const struct suspicion *suspicion, const char *weakness)
{
    struct findings *findings = &rules->findings;
    const struct demand *demand = &suspicion->demand;
    struct finding_key key = {
        RULE_MISSING_FLUSH, {suspicion->wait.stack, demand->command->site.stack}, 0};
    struct finding *finding = findings_add_many(
        findings, key, weakness ? SEVERITY_WARNING : SEVERITY_ERROR, suspicion->count);
    if (!finding)
        return;
    finding_add_call(findings, finding, suspicion->is_poll ? "poll" : "wait",
                     suspicion->wait.function, suspicion->wait);
    add_demand(findings, finding, demand);
    ARRAY_FOREACH (related, &suspicion->related)
        add_demand(findings, finding, related);
    const char *queue = phrase_queue(findings, demand->command);
    const char *explanation =
        phrase(findings,
               "A driver need not start a command until its queue is flushed, "
               "and %s does not flush %s. On such a driver this hangs.",
               suspicion->is_poll ? "a status query" : "this wait", queue);
    if (weakness)
        explanation = phrase(findings, "%s This is a warning because %s.", explanation, weakness);
    finding_explain(
        finding,
        suspicion->is_poll ? "the host polls for a command whose queue was not flushed"
                           : "the host waits for a command whose queue was not flushed",
        explanation,
        (struct fix){.kind = FIX_FLUSH, .first = fix_call_of(findings, demand->command)});
}

static bool is_repeat(const struct demand *a, const struct demand *b)
{
    return a->command->site.stack == b->command->site.stack && a->waiter.stack == b->waiter.stack;
}

/* The same flush would serve these waiters of other queues too. */
static void add_related(struct suspicion *suspicion, const struct actor *actor)
{
    const struct command *last = suspicion->demand.command;
    ARRAY_FOREACH (demand, &last->queue->demands) {
        bool is_new = demand->waiter_queue && demand->command->place.at <= last->place.at &&
                      !command_is_known(demand->command, actor_viewpoint(actor)) &&
                      !is_repeat(demand, &suspicion->demand);
        ARRAY_FOREACH (known, &suspicion->related)
            is_new &= !is_repeat(demand, known);
        if (!is_new || suspicion->related.count == MAX_RELATED)
            continue;
        command_share(demand->command);
        ARRAY_PUSH(&suspicion->related, *demand);
    }
}

static void clear_suspicion(struct suspicion *suspicion)
{
    command_drop(suspicion->demand.command);
    ARRAY_FOREACH (demand, &suspicion->related)
        command_drop(demand->command);
    ARRAY_FREE(&suspicion->related);
}

static void suspect(struct rules *rules, suspicion_list *suspicions, const struct actor *actor,
                    struct suspicion fresh)
{
    ARRAY_FOREACH (known, suspicions) {
        if (known->demand.command->queue == fresh.demand.command->queue &&
            known->demand.command->site.stack == fresh.demand.command->site.stack &&
            known->wait.stack == fresh.wait.stack &&
            known->after.timeline == fresh.after.timeline) {
            known->count++;
            return;
        }
    }
    fresh.count = 1;
    fresh.since_ns = rules->model.now;
    if (suspicions->count == MAX_SUSPICIONS) {
        report(rules, &fresh,
               "there were too many such waits to see whether another thread flushed");
        return;
    }
    command_share(fresh.demand.command);
    add_related(&fresh, actor);
    ARRAY_PUSH(suspicions, fresh);
}

static const struct demand *demand_for(struct stamp need)
{
    const struct demand *best = NULL;
    if (need.at <= need.timeline->flushed || !need.timeline->queue)
        return NULL;
    ARRAY_FOREACH (demand, &need.timeline->queue->demands) {
        struct stamp place = demand->command->place;
        if (place.timeline != need.timeline)
            continue;
        if (place.at == need.at)
            return demand;
        /* The queue keeps only so many, and then another stands in. */
        if (!best || (place.at < need.at && place.at > best->command->place.at))
            best = demand;
    }
    return best;
}

/* Calls `suspect` for each flush that is lacking, unless `pattern` is NULL; true if any is. */
static bool check_needs(struct rules *rules, suspicion_list *suspicions, const struct actor *actor,
                        const struct clock *needs, const struct suspicion *pattern)
{
    bool lacks = false;
    for (uint32_t i = 0; i < clock_width(needs); i++) {
        struct stamp need = clock_stamp(needs, i);
        const struct demand *demand = demand_for(need);
        if (!demand || actor_knows(actor, need) ||
            (demand->command->place.at == need.at &&
             command_is_known(demand->command, actor_viewpoint(actor))))
            continue;
        lacks = true;
        if (pattern) {
            struct suspicion suspicion = *pattern;
            suspicion.demand = *demand;
            suspect(rules, suspicions, actor, suspicion);
        }
    }
    return lacks;
}

/* One finding for a missing flush is enough, and that of a wait says more. */
static void supersede_callbacks(struct flush_state *state)
{
    for (size_t i = 0; state->callbacks.count > 0 && i < state->suspicions.count; i++)
        unflushed_callbacks_forget(&state->callbacks,
                                   state->suspicions.items[i].demand.command->queue);
}

static void on_waited(struct rules *rules, void *state, const struct call *call)
{
    suspicion_list *suspicions = &((struct flush_state *)state)->suspicions;
    if (call->kind != TRACE_RELEASE)
        check_needs(rules, suspicions, call->actor, call->awaited->order.needs,
                    &(struct suspicion){.wait = call->site, .after = call->actor->stamp});
}

static void on_polled(struct rules *rules, void *state, struct event *event)
{
    suspicion_list *suspicions = &((struct flush_state *)state)->suspicions;
    const struct actor *actor = rules->model.actor;
    bool lacks_own = event->command && !command_is_flushed(event->command);
    /* A callback that reads the status of its own event is not waiting for anything. */
    if (actor->callback && actor->callback->trigger == event)
        return;
    if ((!lacks_own && !check_needs(rules, suspicions, actor, event->order.needs, NULL)) ||
        ++event->unflushed_polls != 2)
        return;
    struct suspicion suspicion = {
        .wait = site_of(rules->model.record), .after = actor->stamp, .is_poll = true};
    check_needs(rules, suspicions, actor, event->order.needs, &suspicion);
    suspicion.demand.command = event->command;
    if (lacks_own)
        suspect(rules, suspicions, actor, suspicion);
}

static void on_flushed(struct rules *rules, void *state, const struct queue *queue)
{
    suspicion_list *suspicions = &((struct flush_state *)state)->suspicions;
    supersede_callbacks(state);
    unflushed_callbacks_take_flush(rules, &((struct flush_state *)state)->callbacks, queue);
    for (size_t i = suspicions->count; i-- > 0;) {
        struct suspicion *suspicion = &suspicions->items[i];
        if (suspicion->demand.command->queue != queue ||
            actor_knows(rules->model.actor, suspicion->after))
            continue;
        clear_suspicion(suspicion);
        *suspicion = suspicions->items[--suspicions->count];
    }
}

/* A program that never ends must be told too. A flush by another thread is no longer expected, if
 * none has ever made one. */
static void on_tick(struct rules *rules, void *state, uint64_t now_ns)
{
    suspicion_list *suspicions = &((struct flush_state *)state)->suspicions;
    size_t kept = 0;
    supersede_callbacks(state);
    ARRAY_FOREACH (suspicion, suspicions) {
        uint32_t flusher = suspicion->demand.command->queue->flusher;
        if (now_ns > suspicion->since_ns + CHECKER_PATIENCE_NS &&
            (!flusher || flusher == suspicion->wait.thread)) {
            report(rules, suspicion, weakness_of(rules, suspicion));
            clear_suspicion(suspicion);
        } else {
            suspicions->items[kept++] = *suspicion;
        }
    }
    suspicions->count = kept;
}

const struct callback *missing_flush_stalled_callback(const struct model *model)
{
    for (const struct callback *callback = model->callbacks; callback;
         callback = callback->hh.next) {
        const struct event *trigger = callback->trigger;
        if (trigger && trigger->is_resolved && trigger->command &&
            !command_is_flushed(trigger->command))
            return callback;
    }
    return NULL;
}

/* On a driver that submits lazily, the callback that would set the awaited event never runs. */
static void check_stalled(struct rules *rules, const struct call *call,
                          const struct callback *callback)
{
    report(rules,
           &(struct suspicion){.demand = {callback->trigger->command, callback->registration, 0},
                               .wait = call->site,
                               .count = 1},
           "the trace ends before that command's callback shows what it would do");
}

static void on_end(struct rules *rules, void *state)
{
    suspicion_list *suspicions = &((struct flush_state *)state)->suspicions;
    const struct callback *stalled = missing_flush_stalled_callback(&rules->model);
    for (const struct call *call = rules->model.waits; call && !rules_trace_is_partial(rules);
         call = call->next) {
        if (call->kind == TRACE_RELEASE)
            continue;
        check_needs(rules, suspicions, call->actor, call->awaited->order.needs,
                    &(struct suspicion){.wait = call->site});
        if (stalled && !call->awaited->is_resolved)
            check_stalled(rules, call, stalled);
    }
    supersede_callbacks(state);
    ARRAY_FOREACH (suspicion, suspicions) {
        const char *weakness = weakness_of(rules, suspicion);
        report(rules, suspicion, weakness ? weakness : weakness_of_ending(rules));
        clear_suspicion(suspicion);
    }
    ARRAY_FREE(suspicions);
    unflushed_callbacks_end(rules, &((struct flush_state *)state)->callbacks, stalled);
}

static void on_note(struct rules *rules, void *state)
{
    unflushed_callbacks_take_note(rules, &((struct flush_state *)state)->callbacks);
}

const struct checker missing_flush_checker = {
    .state_size = sizeof(struct flush_state),
    .on_note = on_note,
    .on_flushed = on_flushed,
    .on_polled = on_polled,
    .on_waited = on_waited,
    .on_tick = on_tick,
    .on_end = on_end,
};
