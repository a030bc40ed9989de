/* Finds the user's file for each line of a kernel that the program passed as a string. */
#ifndef CLRACE_REPORT_CORE_HOMES_H
#define CLRACE_REPORT_CORE_HOMES_H

#include "report/core/report.h"

enum { HOMES_MAX_LINES = 256 };

/* Moves a site there only if the match is certain. It reads the traces again. */
void homes_find(struct report *report);

#endif
