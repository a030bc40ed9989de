#include "report/core/report.h"

#include "base/invariant.h"
#include "base/words.h"

#include <string.h>

static void add_totals(struct verdict_totals *sum, const struct verdict_totals *more)
{
    sum->calls += more->calls;
    sum->commands += more->commands;
    sum->threads += more->threads;
    sum->queues += more->queues;
    sum->launches += more->launches;
    sum->launches_without_source += more->launches_without_source;
    sum->launches_partly_checked += more->launches_partly_checked;
    sum->suppressed += more->suppressed;
    sum->truncated |= more->truncated;
    sum->damaged |= more->damaged;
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
    process_list processes = gap.processes;
    gap.processes = (process_list){0};
    gap.reason = arena_text(&report->arena, gap.reason);
    gap.remedy = arena_text(&report->arena, gap.remedy);
    struct gap *kept = gaps_join(&report->gaps, &gap);
    if (!kept)
        *(kept = ARRAY_APPEND(&report->gaps)) = gap;
    process_list_join(&kept->processes, &processes);
}

static void take_own(finding_list *list, finding_list *more, const process_list *own)
{
    ARRAY_FOREACH (finding, more) {
        finding->process = *own->items;
        process_list_join(&finding->processes, own);
        ARRAY_PUSH(list, *finding);
    }
    more->count = 0;
}

void report_add_verdict(struct report *report, struct verdict *verdict,
                        const struct process *process)
{
    size_t index = report->processes.count;
    const process_list own = {&index, process != NULL, 1};
    ARRAY_FOREACH (finding, &verdict->findings)
        INVARIANT(finding_is_sound(finding));
    take_own(&report->findings, &verdict->findings, &own);
    take_own(&report->remarks, &verdict->remarks, &own);
    ARRAY_FOREACH (gap, &verdict->gaps) {
        gap->processes = own;
        report_add_gap(report, *gap);
    }
    ARRAY_FOREACH (device, &verdict->devices)
        add_device(report, *device);
    add_totals(&report->totals, &verdict->totals);
    verdict_free(verdict);
    if (!process)
        return;
    struct process kept = *process;
    kept.trace_path = arena_copy(&report->arena, process->trace_path);
    kept.host = arena_text(&report->arena, process->host);
    kept.command = arena_text(&report->arena, process->command);
    ARRAY_PUSH(&report->processes, kept);
}

static void take_renumbered(finding_list *list, finding_list *more, size_t first_process)
{
    ARRAY_FOREACH (finding, more) {
        finding->process += first_process;
        ARRAY_FOREACH (index, &finding->processes)
            *index += first_process;
        ARRAY_PUSH(list, *finding);
    }
    more->count = 0;
}

static bool are_alike(const struct run_facts *a, const struct run_facts *b)
{
    return a->program && b->program && strcmp(a->program, b->program) == 0 &&
           strcmp(a->ending, b->ending) == 0;
}

void report_absorb(struct report *report, struct report *other)
{
    if (!report->processes.count)
        report->run = other->run;
    else if (!are_alike(&report->run, &other->run))
        report->run = (struct run_facts){0};
    take_renumbered(&report->findings, &other->findings, report->processes.count);
    take_renumbered(&report->remarks, &other->remarks, report->processes.count);
    ARRAY_FOREACH (gap, &other->gaps) {
        ARRAY_FOREACH (index, &gap->processes)
            *index += report->processes.count;
        report_add_gap(report, *gap);
    }
    ARRAY_FOREACH (process, &other->processes)
        ARRAY_PUSH(&report->processes, *process);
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
    finding_list_free(&report->findings);
    finding_list_free(&report->withdrawn);
    finding_list_free(&report->remarks);
    ARRAY_FOREACH (gap, &report->gaps)
        ARRAY_FREE(&gap->processes);
    ARRAY_FREE(&report->processes);
    ARRAY_FREE(&report->gaps);
    ARRAY_FREE(&report->notes);
    ARRAY_FREE(&report->devices);
    ARRAY_FREE(&report->unused_suppressions);
    arena_free(&report->arena);
    *report = (struct report){0};
}
