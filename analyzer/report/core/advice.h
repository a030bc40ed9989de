/* Puts the fix of a finding into words, the same for every format. */
#ifndef CLRACE_REPORT_CORE_ADVICE_H
#define CLRACE_REPORT_CORE_ADVICE_H

#include "finding/finding.h"

/* "call clFlush on queue 1 after the launch at main.c:31.", for the caller to free; NULL if the
 * finding has no fix. */
char *advice_for(const struct finding *finding);

#endif
