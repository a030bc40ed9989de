/* The entries of the page's list: findings, then withdrawn findings, then notes with sites. */
#ifndef CLRACE_REPORT_HTML_ENTRIES_H
#define CLRACE_REPORT_HTML_ENTRIES_H

#include "report/formats/json.h"

struct page_entry {
    struct finding *finding;
    json_t *value; /* borrowed from the report's */
    bool is_note;
};

typedef ARRAY(struct page_entry) page_entries;

/* `data` is the result of json_from_report. The caller frees the array. */
page_entries entries_of(struct report *report, const json_t *data);
/* Adds to an entry's value what the page needs beyond the JSON report. */
void entry_describe(const struct report *report, const struct page_entry *entry);

#endif
