/* Joins findings by what their sites resolve to, as addresses differ between processes. */
#ifndef CLRACE_REPORT_CORE_MERGE_H
#define CLRACE_REPORT_CORE_MERGE_H

#include "report/core/report.h"

/* Joins the findings of one rule at the same sites, and puts errors first. */
void report_merge_findings(struct report *report);
/* Equal for findings whose sites have equal stacks. The caller frees it. */
char *merge_key(const struct finding *finding);

#endif
