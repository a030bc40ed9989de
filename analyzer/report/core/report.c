#include "report/core/report.h"

#include "base/words.h"

#include <glib.h>
#include <string.h>

struct conversion {
    struct arena *arena;
    stack_resolver *resolve;
    void *context;
};

static const struct stack *convert_stack(const struct conversion *with, uint32_t id)
{
    static const struct stack empty;
    return id && with->resolve ? with->resolve(with->context, id) : &empty;
}

static struct frame convert_source(struct arena *arena, const struct verdict_site *site)
{
    if (!site->source_line)
        return (struct frame){0};
    const char *file = site->source_file ? site->source_file : "kernel";
    struct frame source = {.function = arena_text(arena, site->kernel),
                           .file = arena_text(arena, file),
                           .path = arena_copy(arena, file),
                           .line = site->source_line,
                           .is_own = true};
    const char *text = site->source_text;
    const struct excerpt *alone = text ? excerpt_from_text(arena, text, strlen(text), 1) : NULL;
    if (alone) {
        struct excerpt excerpt = {source.line, source.line, 1, {alone->lines[0]}};
        source.excerpt = arena_keep(arena, alloc_copy(&excerpt, sizeof excerpt));
    }
    return source;
}

static struct site convert_site(const struct conversion *with, const struct verdict_site *site)
{
    return (struct site){.role = arena_text(with->arena, site->role ? site->role : "call"),
                         .detail = arena_text(with->arena, site->detail),
                         .call = arena_text(with->arena, site->call),
                         .kernel = arena_text(with->arena, site->kernel),
                         .thread = site->thread,
                         .queue = site->queue,
                         .time_ns = site->time_ns,
                         .stack = convert_stack(with, site->stack),
                         .nearby_stack = convert_stack(with, site->nearby_stack),
                         .source = convert_source(with->arena, site),
                         .first_byte = site->first_byte,
                         .end_byte = site->end_byte};
}

size_t finding_helper_depth(const struct finding *finding, size_t site)
{
    size_t depth = 0;
    for (size_t i = 0; i < finding->site_count; i++) {
        size_t shared = stack_shared_depth(finding->sites[site].stack, finding->sites[i].stack);
        depth = MAX(depth, shared);
    }
    return depth;
}

/* The rules name each site alone, so two that go through one helper would read alike. */
static const char *clarify_fix(struct arena *arena, const struct finding *finding)
{
    if (!finding->fix || MAX(finding->edge_from, finding->edge_to) >= finding->site_count)
        return finding->fix;
    const struct stack *from = finding->sites[finding->edge_from].stack;
    const struct stack *to = finding->sites[finding->edge_to].stack;
    size_t depth = stack_shared_depth(from, to);
    if (depth == 0)
        return finding->fix;
    char *first = arena_keep(arena, stack_short_name_beyond(from, depth));
    char *second = arena_keep(arena, stack_short_name_beyond(to, depth));
    return arena_keep(arena, alloc_format("%s The first call comes from %s, the second from %s.",
                                          finding->fix, first, second));
}

static struct finding convert_finding(const struct conversion *with,
                                      const struct verdict_finding *from)
{
    struct arena *arena = with->arena;
    struct finding finding = {
        .rule = from->rule,
        .severity = from->severity,
        .count = from->count,
        .message = arena_text(arena, from->message ? from->message : ""),
        .explanation = arena_text(arena, from->explanation),
        .fix = arena_text(arena, from->fix),
        .sites = arena_keep(arena, alloc_zeroed(from->sites.count, sizeof(struct site))),
        .origins = arena_keep(arena, alloc_zeroed(from->origins.count, sizeof(struct origin))),
        .storage_size = from->storage_size,
        .overlap_first = from->overlap_first,
        .overlap_end = from->overlap_end,
        .edge_from = from->edge_from,
        .edge_to = from->edge_to,
    };
    ARRAY_FOREACH (site, &from->sites)
        finding.sites[finding.site_count++] = convert_site(with, site);
    ARRAY_FOREACH (origin, &from->origins)
        finding.origins[finding.origin_count++] =
            (struct origin){arena_text(arena, origin->object), convert_stack(with, origin->stack)};
    finding.fix = clarify_fix(arena, &finding);
    return finding;
}

static void add_totals(struct verdict_totals *sum, const struct verdict_totals *more)
{
    sum->calls += more->calls;
    sum->commands += more->commands;
    sum->threads += more->threads;
    sum->queues += more->queues;
    sum->launches += more->launches;
    sum->launches_without_source += more->launches_without_source;
    sum->truncated |= more->truncated;
}

static bool holds(const char *const *texts, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(texts[i], text) == 0)
            return true;
    return false;
}

static void add_device(struct report *report, const char *name)
{
    const char *text = arena_text(&report->arena, name);
    if (!holds(report->devices.items, report->devices.count, text))
        ARRAY_PUSH(&report->devices, text);
}

void report_note(struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *note = alloc_vformat(format, arguments);
    va_end(arguments);
    char *text = words_inert(note);
    free(note);
    if (holds(report->notes.items, report->notes.count, text))
        free(text);
    else
        ARRAY_PUSH(&report->notes, arena_keep(&report->arena, text));
}

void report_add_gap(struct report *report, struct gap gap)
{
    gap.reason = arena_text(&report->arena, gap.reason);
    gap.remedy = arena_text(&report->arena, gap.remedy);
    ARRAY_FOREACH (known, &report->gaps) {
        if (strcmp(known->reason, gap.reason) == 0 && g_strcmp0(known->unit, gap.unit) == 0) {
            known->count += gap.count;
            return;
        }
    }
    ARRAY_PUSH(&report->gaps, gap);
}

void report_add_verdict(struct report *report, const struct verdict *verdict,
                        const struct process *process, stack_resolver *resolve, void *context)
{
    struct arena *arena = &report->arena;
    const struct conversion with = {arena, resolve, context};
    ARRAY_FOREACH (raw, &verdict->findings) {
        struct finding finding = convert_finding(&with, raw);
        if (process) {
            finding.process = report->processes.count;
            ARRAY_PUSH(&finding.processes, finding.process);
        }
        ARRAY_PUSH(&report->findings, finding);
    }
    ARRAY_FOREACH (gap, &verdict->gaps)
        report_add_gap(report, (struct gap){gap->reason, gap->remedy, gap->unit, gap->count});
    ARRAY_FOREACH (device, &verdict->devices)
        add_device(report, *device);
    add_totals(&report->totals, &verdict->totals);
    if (!process)
        return;
    struct process kept = *process;
    kept.trace_path = arena_copy(arena, process->trace_path);
    kept.host = arena_text(arena, process->host);
    kept.command = arena_text(arena, process->command);
    ARRAY_PUSH(&report->processes, kept);
}

void report_absorb(struct report *report, struct report *other)
{
    ARRAY_FOREACH (finding, &other->findings) {
        finding->process += report->processes.count;
        ARRAY_FOREACH (index, &finding->processes)
            *index += report->processes.count;
        ARRAY_PUSH(&report->findings, *finding);
    }
    other->findings.count = 0;
    ARRAY_FOREACH (process, &other->processes)
        ARRAY_PUSH(&report->processes, *process);
    ARRAY_FOREACH (gap, &other->gaps)
        report_add_gap(report, *gap);
    ARRAY_FOREACH (note, &other->notes)
        report_note(report, "%s", *note);
    ARRAY_FOREACH (device, &other->devices)
        add_device(report, *device);
    add_totals(&report->totals, &other->totals);
    arena_absorb(&report->arena, &other->arena);
    report_free(other);
}

size_t report_count(const struct report *report, enum severity severity)
{
    size_t count = 0;
    ARRAY_FOREACH (finding, &report->findings)
        count += finding->severity == severity;
    return count;
}

void report_free(struct report *report)
{
    ARRAY_FOREACH (finding, &report->findings)
        ARRAY_FREE(&finding->processes);
    ARRAY_FREE(&report->findings);
    ARRAY_FREE(&report->processes);
    ARRAY_FREE(&report->gaps);
    ARRAY_FREE(&report->notes);
    ARRAY_FREE(&report->devices);
    ARRAY_FREE(&report->unused_suppressions);
    arena_free(&report->arena);
    *report = (struct report){0};
}
