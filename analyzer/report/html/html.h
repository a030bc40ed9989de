/* One page that holds its style, its scripts and the report as JSON; see page/. */
#ifndef CLRACE_REPORT_HTML_HTML_H
#define CLRACE_REPORT_HTML_HTML_H

#include "report/core/report.h"

report_writer html_write;

#endif
