/* What identifies a finding from one revision of a project to the next. */
#ifndef CLRACE_REPORT_CORE_FINGERPRINT_H
#define CLRACE_REPORT_CORE_FINGERPRINT_H

#include "report/core/report.h"

/* A hexadecimal hash of names and code, with no line number, folder or order of sites. The caller
 * frees it. */
char *fingerprint_of(const struct finding *finding);

#endif
