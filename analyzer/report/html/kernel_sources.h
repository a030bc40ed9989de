/* The lines around the sites in files that kernels include, of which a verdict holds only the one.
 */
#ifndef CLRACE_REPORT_HTML_KERNEL_SOURCES_H
#define CLRACE_REPORT_HTML_KERNEL_SOURCES_H

#include "report/core/report.h"

/* Takes them from the named file, if the site's own line agrees. */
void kernel_sources_quote(struct report *report);

#endif
