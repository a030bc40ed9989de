#include "report/html/html.h"

#include "report/core/embedded.h"
#include "report/core/manual.h"
#include "report/core/summary.h"
#include "report/html/graphs.h"
#include "report/html/kernel_sources.h"
#include "report/suppress/baseline.h"

#include <glib.h>
#include <string.h>

static json_t *describe_rules(const page_entries *entries)
{
    json_t *rules = json_object();
    ARRAY_FOREACH (entry, entries) {
        enum rule rule = entry->finding->rule;
        if (!entry->is_note && !json_object_get(rules, rule_name(rule)))
            json_object_set_new(rules, rule_name(rule), json_from_text(manual_summary(rule)));
    }
    return rules;
}

static void describe_gaps(const struct report *report, json_t *values)
{
    for (size_t i = 0; i < report->gaps.count; i++) {
        const struct gap *gap = &report->gaps.items[i];
        json_object_update_new(json_array_get(values, i),
                               json_pack("{so so so}", "text", json_from_text(summary_gap(gap)),
                                         "processes",
                                         json_from_text(summary_processes(report, &gap->processes)),
                                         "suppression", json_from_text(baseline_line_of_gap(gap))));
    }
}

static json_t *make_data(struct report *report)
{
    kernel_sources_quote(report);
    json_t *data = json_from_report(report, true), *summary = json_object_get(data, "summary");
    page_entries entries = entries_of(report, data);
    ARRAY_FOREACH (entry, &entries)
        entry_describe(report, entry);
    graphs_attach(report, &entries);
    describe_gaps(report, json_object_get(summary, "not_checked"));
    /* Notes with sites are entries, and reading the traces again may have added others. */
    json_object_set_new(summary, "notes",
                        json_from_texts(report->notes.items, report->notes.count));
    json_object_update_new(data, json_pack("{so so}", "rules", describe_rules(&entries), "headline",
                                           json_from_text(summary_line(report))));
    ARRAY_FREE(&entries);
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
