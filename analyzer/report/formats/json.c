#include "report/formats/json.h"

#include "report/core/advice.h"
#include "report/core/summary.h"
#include "report/formats/formats.h"
#include "report/formats/json_sites.h"

enum { SCHEMA = 1 };

static json_t *from_process(const struct process *process)
{
    return json_pack("{sI so* ss* ss* ss* ss*}", "pid", (json_int_t)process->pid, "rank",
                     process->rank >= 0 ? json_integer(process->rank) : NULL, "host", process->host,
                     "command", process->command, "level", process->level, "ending",
                     process->ending);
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

static json_t *from_origins(const struct finding *finding)
{
    json_t *origins = json_array();
    ARRAY_FOREACH (origin, &finding->origins)
        json_array_append_new(origins, json_pack("{ss? so}", "object", origin->object, "stack",
                                                 json_from_stack(origin->stack, false)));
    return origins;
}

static json_t *from_ranks(const struct report *report, const process_list *processes)
{
    json_t *ranks = json_array();
    ARRAY_FOREACH (index, processes)
        if (report->processes.items[*index].rank >= 0)
            json_array_append_new(ranks, json_integer(report->processes.items[*index].rank));
    return ranks;
}

typedef json_t *finding_converter(const struct report *report, const struct finding *finding,
                                  bool with_excerpts);

/* The fields that findings have too. */
static json_t *from_remark(const struct report *report, const struct finding *remark,
                           bool with_excerpts)
{
    return json_pack("{so ss ss* so so so so}", "count", json_from_unsigned(remark->count),
                     "message", remark->message, "explanation", remark->explanation, "sites",
                     json_from_sites(remark, with_excerpts), "origins", from_origins(remark),
                     "pids", from_pids(report, &remark->processes), "ranks",
                     from_ranks(report, &remark->processes));
}

static json_t *from_finding(const struct report *report, const struct finding *finding,
                            bool with_excerpts)
{
    char *advice = advice_for(finding);
    json_t *value = json_pack("{ss ss}", "rule", rule_name(finding->rule), "severity",
                              severity_name(finding->severity));
    json_t *rest =
        json_pack("{so so* so* ss* so*}", "fix", advice ? json_from_text(advice) : json_string(""),
                  "storage", json_from_storage(finding), "grid", json_from_shape(&finding->shape),
                  "stop", finding->stop, "proof", json_from_proof(&finding->proof));
    if (json_object_update_new(value, from_remark(report, finding, with_excerpts)) != 0 ||
        json_object_update_new(value, rest) != 0)
        alloc_failed();
    return value;
}

static json_t *from_run(const struct run_facts *run)
{
    return run->program ? json_pack("{ss ss ss si}", "program", run->program, "host", run->host,
                                    "ending", run->ending, "status", run->status)
                        : NULL;
}

static json_t *from_notes(const struct report *report)
{
    json_t *notes = json_from_texts(report->notes.items, report->notes.count);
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
        "{so so so so so so so so so so so sb so so so so so so*}", "errors",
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
        json_from_texts(report->devices.items, report->devices.count), "processes", processes,
        "run", from_run(&report->run));
}

static json_t *from_findings(const struct report *report, const finding_list *list,
                             finding_converter *convert, bool with_excerpts)
{
    json_t *findings = json_array();
    ARRAY_FOREACH (finding, list)
        if (json_array_append_new(findings, convert(report, finding, with_excerpts)) != 0)
            alloc_failed();
    return findings;
}

json_t *json_from_report(const struct report *report, bool with_excerpts)
{
    return json_pack("{si so so so so}", "schema", SCHEMA, "findings",
                     from_findings(report, &report->findings, from_finding, with_excerpts),
                     "withdrawn",
                     from_findings(report, &report->withdrawn, from_finding, with_excerpts),
                     "notes", from_findings(report, &report->remarks, from_remark, with_excerpts),
                     "summary", from_summary(report));
}

void json_write(struct report *report, FILE *stream)
{
    json_print(json_from_report(report, false), stream);
}
