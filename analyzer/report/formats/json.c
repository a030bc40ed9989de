#include "report/formats/json.h"

#include "report/core/advice.h"
#include "report/core/summary.h"
#include "report/formats/formats.h"

enum { SCHEMA = 1 };

json_t *json_from_unsigned(uint64_t number)
{
    return json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number);
}

json_t *json_from_text(char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    free(text);
    return value;
}

void json_print(json_t *value, FILE *stream)
{
    if (!value)
        alloc_failed();
    json_dumpf(value, stream, JSON_INDENT(2));
    fputc('\n', stream);
    json_decref(value);
}

static json_t *unless_zero(uint64_t number)
{
    return number ? json_from_unsigned(number) : json_null();
}

static json_t *from_texts(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(texts[i]));
    return array;
}

static json_t *from_excerpt(const struct excerpt *excerpt)
{
    return excerpt ? json_pack("{sIso}", "first_line", (json_int_t)excerpt->first_line, "lines",
                               from_texts(excerpt->lines, excerpt->count))
                   : NULL;
}

static json_t *from_stack(const struct stack *stack, bool with_excerpts)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = &stack->frames[i];
        json_array_append_new(frames,
                              json_pack("{ss? ss? so ss? so sb sb sb so*}", "function",
                                        frame->function, "file", frame->file, "line",
                                        unless_zero(frame->line), "module", frame->module, "offset",
                                        unless_zero(frame->offset), "own", frame->is_own, "inlined",
                                        frame->is_inlined, "script", frame->is_script, "excerpt",
                                        with_excerpts ? from_excerpt(frame->excerpt) : NULL));
    }
    return frames;
}

static json_t *from_source(const struct frame *source, bool with_excerpts)
{
    if (!source->line)
        return NULL;
    return json_pack("{ss sI ss? so*}", "file", source->file, "line", (json_int_t)source->line,
                     "text", source->excerpt ? excerpt_text(source->excerpt) : NULL, "excerpt",
                     with_excerpts ? from_excerpt(source->excerpt) : NULL);
}

static json_t *from_bytes(uint64_t first, uint64_t end)
{
    return first < end ? json_pack("{soso}", "first", json_from_unsigned(first), "end",
                                   json_from_unsigned(end))
                       : NULL;
}

static json_t *from_site(const struct finding_site *site, bool with_excerpts)
{
    return json_pack(
        "{ss ss* ss? ss* sI so* so so* so* so so*}", "role", site->role, "detail", site->detail,
        "call", site->call, "kernel", site->kernel, "thread", (json_int_t)site->thread, "queue",
        site->queue ? json_integer(site->queue) : NULL, "time_ns",
        json_from_unsigned(site->time_ns), "bytes", from_bytes(site->first_byte, site->end_byte),
        "source", from_source(&site->source, with_excerpts), "stack",
        from_stack(site->stack, with_excerpts), "next_launch_stack",
        site->nearby_stack->count ? from_stack(site->nearby_stack, with_excerpts) : NULL);
}

static json_t *from_process(const struct process *process)
{
    return json_pack("{sI so* ss* ss*}", "pid", (json_int_t)process->pid, "rank",
                     process->rank >= 0 ? json_integer(process->rank) : NULL, "host", process->host,
                     "command", process->command);
}

static json_t *from_pids(const struct report *report, const process_list *processes)
{
    json_t *pids = json_array();
    ARRAY_FOREACH (index, processes)
        json_array_append_new(pids, json_integer(report->processes.items[*index].pid));
    return pids;
}

static json_t *from_gap(const struct report *report, const struct gap *gap)
{
    json_t *rules = gap->rules ? json_array() : NULL;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (gap->rules & RULE_BIT(rule))
            json_array_append_new(rules, json_string(rule_name(rule)));
    return json_pack("{ss ss* ss* so* so* so}", "reason", gap->reason, "remedy", gap->remedy,
                     "unit", gap->unit, "count", gap->unit ? json_from_unsigned(gap->count) : NULL,
                     "rules", rules, "pids", from_pids(report, &gap->processes));
}

json_t *json_from_proof(const struct finding_proof *proof)
{
    return proof->outcome == PROOF_NOT_SOUGHT
               ? NULL
               : json_pack("{ss ss ss*}", "outcome", proof_outcome_name(proof->outcome), "detail",
                           proof->detail, "schedule", proof->schedule);
}

static json_t *from_finding(const struct report *report, const struct finding *finding,
                            bool with_excerpts)
{
    json_t *sites = json_array(), *origins = json_array();
    json_t *ranks = json_array();
    for (size_t i = 0; i < finding->sites.count; i++)
        json_array_append_new(sites, from_site(&finding->sites.items[i], with_excerpts));
    for (size_t i = 0; i < finding->origins.count; i++)
        json_array_append_new(
            origins, json_pack("{ss? so}", "object", finding->origins.items[i].object, "stack",
                               from_stack(finding->origins.items[i].stack, false)));
    ARRAY_FOREACH (index, &finding->processes) {
        const struct process *process = &report->processes.items[*index];

        if (process->rank >= 0)
            json_array_append_new(ranks, json_integer(process->rank));
    }
    json_t *storage =
        finding->storage_size
            ? json_pack("{so so*}", "size", json_from_unsigned(finding->storage_size), "overlap",
                        from_bytes(finding->overlap_first, finding->overlap_end))
            : NULL;
    char *advice = advice_for(finding);
    return json_pack(
        "{ss ss so ss ss* so so so so* so so ss* so*}", "rule", rule_name(finding->rule),
        "severity", severity_name(finding->severity), "count", json_from_unsigned(finding->count),
        "message", finding->message, "explanation", finding->explanation, "fix",
        advice ? json_from_text(advice) : json_string(""), "sites", sites, "origins", origins,
        "storage", storage, "pids", from_pids(report, &finding->processes), "ranks", ranks, "stop",
        finding->stop, "proof", json_from_proof(&finding->proof));
}

static json_t *from_notes(const struct report *report)
{
    json_t *notes = from_texts(report->notes.items, report->notes.count);
    ARRAY_FOREACH (remark, &report->remarks)
        json_array_append_new(notes, json_from_text(summary_remark(remark)));
    return notes;
}

static json_t *from_summary(const struct report *report)
{
    const struct verdict_totals *totals = &report->totals;
    json_t *gaps = json_array(), *unused = json_array(), *processes = json_array();
    ARRAY_FOREACH (gap, &report->gaps)
        json_array_append_new(gaps, from_gap(report, gap));
    ARRAY_FOREACH (line, &report->unused_suppressions)
        json_array_append_new(unused, json_pack("{ss sI ss}", "file", line->file, "line",
                                                (json_int_t)line->line, "text", line->text));
    ARRAY_FOREACH (process, &report->processes)
        json_array_append_new(processes, from_process(process));
    return json_pack(
        "{so so so so so so so so so so so sb so so so so so}", "errors",
        json_from_unsigned(report_count(report, SEVERITY_ERROR)), "warnings",
        json_from_unsigned(report_count(report, SEVERITY_WARNING)), "calls",
        json_from_unsigned(totals->calls), "commands", json_from_unsigned(totals->commands),
        "threads", json_from_unsigned(totals->threads), "queues",
        json_from_unsigned(totals->queues), "launches", json_from_unsigned(totals->launches),
        "launches_without_source", json_from_unsigned(totals->launches_without_source),
        "launches_partly_checked", json_from_unsigned(totals->launches_partly_checked),
        "suppressed", json_from_unsigned(totals->suppressed), "suppressed_not_checked",
        json_from_unsigned(report->suppressed_gaps), "truncated", totals->truncated, "not_checked",
        gaps, "unused_suppressions", unused, "notes", from_notes(report), "devices",
        from_texts(report->devices.items, report->devices.count), "processes", processes);
}

static json_t *from_findings(const struct report *report, const finding_list *list,
                             bool with_excerpts)
{
    json_t *findings = json_array();
    ARRAY_FOREACH (finding, list)
        if (json_array_append_new(findings, from_finding(report, finding, with_excerpts)) != 0)
            alloc_failed();
    return findings;
}

json_t *json_from_report(const struct report *report, bool with_excerpts)
{
    return json_pack("{si so so so}", "schema", SCHEMA, "findings",
                     from_findings(report, &report->findings, with_excerpts), "withdrawn",
                     from_findings(report, &report->withdrawn, false), "summary",
                     from_summary(report));
}

void json_write(struct report *report, FILE *stream)
{
    json_print(json_from_report(report, false), stream);
}
