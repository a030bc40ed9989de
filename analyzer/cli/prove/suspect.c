#include "cli/prove/suspect.h"

#include "cli/prove/trial.h"
#include "report/core/summary.h"

#include <glib.h>

static struct moment moment_of(const struct finding_site *site)
{
    return (struct moment){site->thread, site->time_ns};
}

static enum suspect_kind kind_of(const struct finding *finding)
{
    const struct finding_site *sites = finding->sites.items;
    const struct finding_site *from = &sites[finding->edge_from], *to = &sites[finding->edge_to];
    switch (finding->rule) {
    case RULE_KERNEL_ARG_RACE:
        return SUSPECT_CALLS;
    case RULE_KERNEL_ARG_CLOBBER:
        return SUSPECT_CLOBBER;
    case RULE_MISSING_FLUSH:
        return SUSPECT_FLUSH;
    case RULE_DEADLOCK:
        return finding->fix.kind == FIX_SET_BEFORE_WAIT ? SUSPECT_HANG
               : finding->fix.kind == FIX_GATE_APART    ? SUSPECT_QUEUED
                                                        : SUSPECT_NONE;
    case RULE_MEMORY_RACE:
    case RULE_HOST_MEMORY_RACE:
    case RULE_MAPPED_ACCESS:
        /* Such as a use of a mapping after its unmap, which no wait would mend. */
        if (finding->fix.kind == FIX_ADVICE)
            return SUSPECT_NONE;
        if (from->queue && site_is_call(to) && from->time_ns != to->time_ns)
            return SUSPECT_COMMANDS;
        /* With a second command, that one lies within a mapping or the same command buffer. */
        return sites[0].queue && (finding->sites.count == 1 || !sites[1].queue) ? SUSPECT_HOST
                                                                                : SUSPECT_NONE;
    default:
        return SUSPECT_NONE;
    }
}

/* The first with that role, or else the finding's first. */
static const struct finding_site *site_as(const struct finding *finding, const char *role)
{
    ARRAY_FOREACH (site, &finding->sites)
        if (strcmp(site->role, role) == 0)
            return site;
    return finding->sites.items;
}

static struct moment deed_of_host(const struct finding *finding)
{
    const struct finding_site *sites = finding->sites.items;
    if (finding->sites.count > 1)
        return moment_of(&sites[1]);
    ARRAY_FOREACH (encounter, &finding->encounters)
        if (encounter->process == finding->process && encounter->earlier.time_ns == sites->time_ns)
            return encounter->later;
    return (struct moment){sites->thread, TRACE_NEVER};
}

/* Two writes show in what they leave, and a read in what is there once the first of the two ends.
 * That the bytes change says nothing about a read that may not touch them. */
static void choose_bytes(struct suspect *suspect, const struct finding_site *a,
                         const struct finding_site *b)
{
    const struct finding *finding = suspect->finding;
    bool both_write = strcmp(a->role, "write") == 0 && strcmp(b->role, "write") == 0;
    bool are_certain = finding->severity == SEVERITY_ERROR || finding->doubts_only_order;
    if (!finding->storage_handle || !(both_write || are_certain))
        return;
    suspect->example.later.buffer = finding->storage_handle;
    suspect->bytes =
        (struct schedule_bytes){.after = both_write,
                                .offset = finding->storage_start + finding->overlap_first,
                                .size = finding->overlap_end - finding->overlap_first};
}

static const char *noun_of(const struct finding *finding, const struct finding_site *site)
{
    const struct fix_call *calls[] = {&finding->fix.first, &finding->fix.second};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (site->queue && calls[i]->stack == site->stack && calls[i]->noun)
            return calls[i]->noun;
    return site->role;
}

/* `held` and `other` are the earlier and the later side of the suspect's example. */
static struct forced_order order_to_force(const struct suspect *suspect,
                                          const struct finding_site *held,
                                          const struct finding_site *other)
{
    const struct finding *finding = suspect->finding;
    size_t earlier = (size_t)(held - finding->sites.items);
    size_t later = (size_t)(other - finding->sites.items);
    switch (suspect->kind) {
    case SUSPECT_NONE:
    case SUSPECT_HANG:
        return (struct forced_order){0};
    case SUSPECT_QUEUED:
        return (struct forced_order){2, {earlier, later}};
    case SUSPECT_FLUSH:
        return (struct forced_order){earlier == later ? 0 : 2, {later, earlier}};
    case SUSPECT_CLOBBER:
        return (struct forced_order){3, {earlier, finding->edge_to, later}};
    case SUSPECT_HOST:
        return (struct forced_order){2, {1, earlier}};
    default:
        return (struct forced_order){2, {later, earlier}};
    }
}

struct suspect suspect_of(struct finding *finding)
{
    char *place = summary_place(finding, 0);
    struct suspect suspect = {finding, kind_of(finding),
                              .title = alloc_format("%s at %s", rule_name(finding->rule), place)};
    free(place);
    const struct finding_site *sites = finding->sites.items;
    const struct finding_site *a = &sites[finding->edge_from], *b = &sites[finding->edge_to];
    if (suspect.kind == SUSPECT_CLOBBER) {
        suspect.intruder = (struct named_call){.thread = b->thread, .time_ns = b->time_ns};
        b = a;
        a = sites;
    } else if (suspect.kind == SUSPECT_FLUSH) {
        a = site_as(finding, "unflushed");
        b = sites;
    } else if (suspect.kind == SUSPECT_QUEUED) {
        a = site_as(finding, "held");
        b = site_as(finding, "awaited");
    } else if (suspect.kind == SUSPECT_HOST || suspect.kind == SUSPECT_HANG) {
        a = b = sites;
    } else if (a->time_ns > b->time_ns) {
        a = b;
        b = &sites[finding->edge_from];
    }
    struct moment later = suspect.kind == SUSPECT_HOST ? deed_of_host(finding) : moment_of(b);
    suspect.example =
        pair_of(finding->rule, (struct encounter){finding->process, moment_of(a), later});
    finding->forced = order_to_force(&suspect, a, b);
    suspect.noun = noun_of(finding, suspect.kind == SUSPECT_CLOBBER ? b : a);
    if (suspect.kind == SUSPECT_COMMANDS)
        choose_bytes(&suspect, a, b);
    bool may_be_ordered = finding->severity == SEVERITY_WARNING &&
                          (suspect.kind == SUSPECT_COMMANDS || suspect.kind == SUSPECT_CALLS);
    for (size_t i = 0; may_be_ordered && i < finding->encounters.count; i++)
        ARRAY_PUSH(&suspect.pairs, pair_of(finding->rule, finding->encounters.items[i]));
    return suspect;
}

static void name_in_process(suspect_list *suspects, size_t process, const char *trace_path)
{
    question_list questions = {0};
    ARRAY_FOREACH (suspect, suspects) {
        if (suspect->kind != SUSPECT_NONE && suspect->example.process == process) {
            pair_ask(&suspect->example, &questions);
            ARRAY_PUSH(&questions, &suspect->intruder);
        }
        ARRAY_FOREACH (pair, &suspect->pairs)
            if (pair->process == process)
                pair_ask(pair, &questions);
    }
    names_find(trace_path, questions.items, questions.count);
    ARRAY_FREE(&questions);
}

void suspects_name(suspect_list *suspects, const struct report *report)
{
    for (size_t i = 0; i < report->processes.count; i++)
        name_in_process(suspects, i, report->processes.items[i].trace_path);
    ARRAY_FOREACH (suspect, suspects) {
        if (suspect->kind == SUSPECT_HOST)
            suspect->bytes = suspect->example.earlier.bytes;
        else
            suspect->bytes.buffer = suspect->example.later.bytes.buffer;
        suspect->bytes.size =
            suspect->bytes.buffer.occurrence ? MIN(suspect->bytes.size, SCHEDULE_MOST_BYTES) : 0;
    }
}

void suspect_turn_round(struct suspect *suspect)
{
    size_t *sites = suspect->finding->forced.sites, first = sites[0];
    sites[0] = sites[1];
    sites[1] = first;
}

void suspect_take_example(struct suspect *suspect, struct pair pair)
{
    const struct pair *old = &suspect->example;
    if (!is_same_call(old->earlier.name, pair.earlier.name) ||
        !is_same_call(old->later.name, pair.later.name))
        suspect->bytes.size = 0;
    if (old->earlier.name.site != pair.earlier.name.site) {
        suspect->noun = "earlier call";
        suspect_turn_round(suspect);
    }
    suspect->example = pair;
    suspect->was_overtaken = true;
    suspect->was_swapped = false;
}

/* Its explanation ends with what stood between it and proof. */
static void promote(struct finding *finding)
{
    static const char *const openings[] = {
        " This is a warning because",
        " This is not certain: ", " The order is not certain: ", " The bytes are not certain: "};
    for (size_t i = 0; finding->explanation && i < COUNT_OF(openings); i++) {
        const char *text = finding->explanation, *doubt = strstr(text, openings[i]);
        if (doubt)
            finding->explanation =
                arena_keep(&finding->arena, alloc_format("%.*s", (int)(doubt - text), text));
    }
    finding->severity = SEVERITY_ERROR;
}

void suspect_settle(struct suspect *suspect, enum proof_outcome outcome,
                    const struct schedule_step *step, const char *format, ...)
{
    struct finding *finding = suspect->finding;
    va_list arguments;
    va_start(arguments, format);
    finding->proof = (struct finding_proof){
        .outcome = outcome,
        .detail = arena_keep(&finding->arena, alloc_vformat(format, arguments))};
    va_end(arguments);
    if (step) {
        struct schedule_step bare = *step;
        bare.bytes.size = 0;
        finding->proof.schedule = arena_keep(&finding->arena, trial_schedule(&bare, 1));
    }
    if (outcome == PROOF_REPRODUCED || outcome == PROOF_SAME_RESULT)
        promote(finding);
}

void suspect_doubt(struct suspect *suspect, const char *format, ...)
{
    free(suspect->doubt);
    va_list arguments;
    va_start(arguments, format);
    suspect->doubt = alloc_vformat(format, arguments);
    va_end(arguments);
}

void suspect_free(struct suspect *suspect)
{
    ARRAY_FREE(&suspect->pairs);
    free(suspect->title);
    free(suspect->doubt);
}
