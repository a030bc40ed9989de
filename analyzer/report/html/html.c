#include "report/html/html.h"

#include "report/core/embedded.h"
#include "report/core/manual.h"
#include "report/core/proofs.h"
#include "report/core/summary.h"
#include "report/html/kernel_sources.h"
#include "report/html/neighbourhood.h"

#include <glib.h>
#include <string.h>

static void name_places(const struct finding *finding, json_t *sites)
{
    for (size_t i = 0; i < finding->sites.count; i++)
        json_object_set_new(json_array_get(sites, i), "place",
                            json_from_text(summary_place(finding, i)));
}

/* The sentences are made here so that they read as in the other formats. */
static json_t *make_data(struct report *report)
{
    kernel_sources_quote(report);
    json_t *data = json_from_report(report, true), *findings = json_object_get(data, "findings");
    neighbourhood_attach(report, findings);
    json_t *rules = json_object(), *gaps = json_array();
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        json_object_update_new(json_array_get(findings, i),
                               json_pack("{so so s{so so} sb}", "explanation",
                                         json_from_text(summary_explanation(report, finding)),
                                         "created", json_from_text(summary_origins(finding)),
                                         "missing_edge", "from",
                                         json_from_unsigned(finding->edge_from), "to",
                                         json_from_unsigned(finding->edge_to), "in_kernel",
                                         rule_scope(finding->rule) == SCOPE_KERNEL_CODE));
        name_places(finding, json_object_get(json_array_get(findings, i), "sites"));
        if (!json_object_get(rules, rule_name(finding->rule)))
            json_object_set_new(rules, rule_name(finding->rule),
                                json_from_text(manual_summary(finding->rule)));
    }
    ARRAY_FOREACH (gap, &report->gaps)
        json_array_append_new(gaps, json_from_text(summary_gap(gap)));
    json_t *withdrawals = json_array();
    ARRAY_FOREACH (finding, &report->withdrawn)
        json_array_append_new(withdrawals, json_from_text(proofs_withdrawal(finding)));
    json_object_set_new(data, "withdrawn", withdrawals);
    json_object_update_new(data, json_pack("{so so so}", "rules", rules, "gaps", gaps, "headline",
                                           json_from_text(summary_line(report))));
    return data;
}

/* With no < in it, nothing in the data can end its element or begin a comment. */
static int write_script_safe(const char *text, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(text[i], stream);
    }
    return 0;
}

static void write_part(const char *name, struct report *report, FILE *stream)
{
    if (strcmp(name, "data") == 0) {
        json_t *data = make_data(report);
        json_dump_callback(data, write_script_safe, stream, JSON_COMPACT);
        json_decref(data);
    } else if (strcmp(name, "summary") == 0) {
        char *line = summary_line(report), *escaped = g_markup_escape_text(line, -1);
        fputs(escaped, stream);
        g_free(escaped);
        free(line);
    } else {
        fputs(embedded_text(name), stream);
    }
}

void html_write(struct report *report, FILE *stream)
{
    /* The page names each part between two marks. */
    char **pieces = g_strsplit(embedded_text("page.html"), "@@", -1);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2)
            write_part(pieces[i], report, stream);
        else
            fputs(pieces[i], stream);
    }
    g_strfreev(pieces);
}
