/* Applies suppressions to a report. */
#ifndef CLRACE_REPORT_SUPPRESS_HIDING_H
#define CLRACE_REPORT_SUPPRESS_HIDING_H

#include "report/core/report.h"
#include "report/suppress/suppressions.h"

/* Removes and counts the findings and gaps that match, and lists the lines that match none. */
void suppressions_apply(struct suppressions *list, struct report *report);
/* Whether a line of a baseline could hide the finding, which only the whole report settles. */
bool suppressions_may_know(const struct suppressions *list, const struct finding *finding);

#endif
