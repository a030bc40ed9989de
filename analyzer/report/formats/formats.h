/* The ways to write a report; each has a file of its own. */
#ifndef CLRACE_REPORT_FORMATS_FORMATS_H
#define CLRACE_REPORT_FORMATS_FORMATS_H

#include "report/core/report.h"

report_writer text_write, json_write, sarif_write, timeline_write;

/* The end of the text report alone: what was not checked, and the summary. */
report_writer text_write_summary;
/* One finding of the text report, on its own and in one piece. */
void text_write_finding(const struct finding *finding, const struct process *process, FILE *stream);

#endif
