#include "report/core/summary.h"

#include "base/words.h"

#include <glib.h>
#include <inttypes.h>

enum { MOST_NAMED_RUNS = 8 };

static void append_count(GString *text, const char *before, uint64_t count, const char *noun)
{
    char *counted = words_count(count, noun);
    g_string_append(g_string_append(text, before), counted);
    free(counted);
}

static void append_extent(GString *line, const struct report *report)
{
    const struct verdict_totals *totals = &report->totals;
    append_count(line, " in ", totals->commands, "command");
    append_count(line, " on ", totals->queues, "queue");
    append_count(line, ", ", totals->threads, "thread");
    if (report->processes.count > 1)
        append_count(line, ", ", report->processes.count, "process");
    if (totals->launches_without_source) {
        g_string_append_printf(line, "; %" PRIu64, totals->launches_without_source);
        append_count(line, " of ", totals->launches, "launch");
        g_string_append(line, " not analysed");
        if (totals->launches_partly_checked)
            g_string_append_printf(line, ", %" PRIu64 " checked only in part",
                                   totals->launches_partly_checked);
    } else if (totals->launches_partly_checked) {
        g_string_append_printf(line, "; %" PRIu64, totals->launches_partly_checked);
        append_count(line, " of ", totals->launches, "launch");
        g_string_append(line, " checked only in part");
    } else if (totals->launches) {
        append_count(line, totals->launches > 1 ? "; all " : "; ", totals->launches, "launch");
        g_string_append(line, " analysed");
    }
}

char *summary_line(const struct report *report)
{
    GString *line = g_string_new(NULL);
    append_count(line, "", report_count(report, SEVERITY_ERROR), "error");
    append_count(line, ", ", report_count(report, SEVERITY_WARNING), "warning");
    if (report->subject)
        g_string_append_printf(line, " in %s", report->subject);
    else
        append_extent(line, report);
    if (report->withdrawn.count)
        g_string_append_printf(line, "; %zu withdrawn", report->withdrawn.count);
    if (report->totals.suppressed)
        g_string_append_printf(line, "; %" PRIu64 " suppressed", report->totals.suppressed);
    if (report->suppressed_gaps) {
        append_count(line, "; ", report->suppressed_gaps, "not-checked line");
        g_string_append(line, " suppressed");
    }
    if (report->totals.truncated)
        g_string_append(line, "; the trace is partial");
    else if (report->gaps.count && !report->totals.launches_without_source &&
             !report->totals.launches_partly_checked)
        g_string_append(line, "; not everything was checked");
    return g_string_free(line, FALSE);
}

char *summary_gap(const struct gap *gap)
{
    GString *text = g_string_new(NULL);
    if (gap->unit) {
        append_count(text, "", gap->count, gap->unit);
        g_string_append(text, ": ");
    }
    g_string_append(text, gap->reason);
    if (gap->remedy)
        g_string_append_printf(text, "; %s", gap->remedy);
    return g_string_free(text, FALSE);
}

static int compare_numbers(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void append_runs(GString *text, int64_t *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    for (size_t first = 0, runs = 0; first < count; runs++) {
        if (runs == MOST_NAMED_RUNS) {
            g_string_append_printf(text, " and %zu more", count - first);
            return;
        }
        size_t last = first;
        while (last + 1 < count && numbers[last + 1] <= numbers[last] + 1)
            last++;
        g_string_append_printf(text, "%s%" PRId64, first ? ", " : " ", numbers[first]);
        if (numbers[last] > numbers[first])
            g_string_append_printf(text, "%s%" PRId64,
                                   numbers[last] > numbers[first] + 1 ? "-" : ", ", numbers[last]);
        first = last + 1;
    }
}

char *summary_processes(const struct report *report, const process_list *processes)
{
    size_t count = processes->count;
    bool has_ranks = true;
    ARRAY_FOREACH (index, processes)
        has_ranks &= report->processes.items[*index].rank >= 0;
    if (count == 0)
        return NULL;
    int64_t *numbers = alloc_zeroed(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        const struct process *process = &report->processes.items[processes->items[i]];
        numbers[i] = has_ranks ? (int64_t)process->rank : (int64_t)process->pid;
    }
    const char *noun = has_ranks ? "rank" : "process";
    GString *text = g_string_new(noun);
    g_string_append(text, words_plural(noun, count));
    append_runs(text, numbers, count);
    free(numbers);
    return g_string_free(text, FALSE);
}

char *summary_explanation(const struct report *report, const struct finding *finding)
{
    GString *text = g_string_new(finding->explanation);
    bool is_alone = report->processes.count == 1 && report->processes.items->rank < 0;
    char *processes = is_alone ? NULL : summary_processes(report, &finding->processes);
    if (finding->count > 1 || processes) {
        g_string_append(text, text->len ? " Seen" : "Seen");
        if (finding->count > 1)
            g_string_append_printf(text, " %" PRIu64 " times", finding->count);
        g_string_append_printf(text, "%s%s.", processes ? " in " : "", processes ? processes : "");
    }
    free(processes);
    return g_string_free(text, FALSE);
}

char *summary_unused(const struct unused_suppression *unused)
{
    return alloc_format("%s:%zu: %s", unused->file, unused->line, unused->text);
}

char *summary_origins(const struct finding *finding)
{
    GString *text = g_string_new(NULL);
    size_t named = 0;
    for (size_t i = 0; i < finding->origins.count; i++) {
        const struct finding_origin *origin = &finding->origins.items[i];
        if (!origin->object || origin->stack->count == 0)
            continue;
        size_t depth = 0;
        for (size_t j = 0; j < finding->origins.count; j++) {
            size_t shared = stack_shared_depth(origin->stack, finding->origins.items[j].stack);
            depth = MAX(depth, shared);
        }
        char *place = stack_short_name_beyond(origin->stack, depth);
        if (named == 0)
            g_string_append_printf(text, "%s was created at %s", origin->object, place);
        else
            g_string_append_printf(text, "%s %s at %s", named == 1 ? ";" : ",", origin->object,
                                   place);
        named++;
        free(place);
    }
    return g_string_free(text, named == 0);
}

char *summary_place(const struct finding *finding, size_t index)
{
    const struct finding_site *site = &finding->sites.items[index];
    if (site->source.line &&
        (rule_scope(finding->rule) == SCOPE_KERNEL_CODE || !site->stack->count))
        return frame_short_name(&site->source);
    return stack_short_name_beyond(site->stack, finding_helper_depth(finding, index));
}

char *summary_site(const struct finding_site *site)
{
    const char *detail = site_description(site);
    return detail ? alloc_format("%s: %s", site->role, detail) : alloc_string(site->role);
}

char *summary_remark(const struct finding *remark)
{
    GString *text = g_string_new(remark->message);
    ARRAY_FOREACH (site, &remark->sites) {
        char *what = summary_site(site);
        char *place =
            site->source.line ? frame_short_name(&site->source) : stack_short_name(site->stack);
        g_string_append_printf(text, "; %s at %s", what, place);
        free(place);
        free(what);
    }
    return g_string_free(text, FALSE);
}
