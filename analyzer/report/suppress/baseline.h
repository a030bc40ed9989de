/* Writes suppressions for today's findings. */
#ifndef CLRACE_REPORT_SUPPRESS_BASELINE_H
#define CLRACE_REPORT_SUPPRESS_BASELINE_H

#include "report/core/report.h"

report_writer baseline_write;

#endif
