/* Sentences about a report that several formats share. The caller frees them. */
#ifndef CLRACE_REPORT_CORE_SUMMARY_H
#define CLRACE_REPORT_CORE_SUMMARY_H

#include "report/core/report.h"

/* "1 error, 0 warnings in 163 commands on 2 queues, 1 thread; all 40 launches analysed" */
char *summary_line(const struct report *report);
/* "3 launches: the reason; the remedy" */
char *summary_gap(const struct gap *gap);
/* "ranks 0-3, 6" or "process 12"; NULL for none. */
char *summary_processes(const struct report *report, const process_list *processes);
/* "Nothing orders the two queues. Seen 40 times in ranks 0-3, 6."; may be empty. */
char *summary_explanation(const struct report *report, const struct finding *finding);
/* "known.supp:3: deadlock:main" */
char *summary_unused(const struct unused_suppression *unused);
/* "buffer 3 was created at main.c:22; queue 1 at main.c:18"; NULL if no place is known. */
char *summary_origins(const struct finding *finding);
/* "filter.c:58": the one line that best tells a site from the finding's others. */
char *summary_place(const struct finding *finding, size_t site);
/* "write: kernel scale, argument 0" */
char *summary_site(const struct finding_site *site);
/* "clEnqueueTask failed with CL_INVALID_KERNEL_ARGS (-52); failed: kernel scale at main.c:9" */
char *summary_remark(const struct finding *remark);

#endif
