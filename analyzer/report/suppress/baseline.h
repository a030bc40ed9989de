/* Writes suppressions for today's findings. */
#ifndef CLRACE_REPORT_SUPPRESS_BASELINE_H
#define CLRACE_REPORT_SUPPRESS_BASELINE_H

#include "report/core/report.h"

report_writer baseline_write;

/* The line that hides it, for the caller to free. A gap that the user asked for has none: NULL. */
char *baseline_line_of_finding(const struct finding *finding);
char *baseline_line_of_gap(const struct gap *gap);

#endif
