/* Joins findings by what their sites resolve to, as addresses differ between processes. */
#ifndef CLRACE_REPORT_CORE_MERGE_H
#define CLRACE_REPORT_CORE_MERGE_H

#include "report/core/report.h"

/* Joins the findings of one rule at the same sites, and puts errors first. */
void report_merge_findings(struct report *report);

/* Remembers findings, which need not outlast it, as that would join them. */
struct likeness *likeness_new(void);
/* Whether none like it has been given before, or only a milder one. */
bool likeness_is_news(struct likeness *likeness, const struct finding *finding);
void likeness_free(struct likeness *likeness);

#endif
