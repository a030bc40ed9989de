/* The sentences about proofs that the formats share. The caller frees each. */
#ifndef CLRACE_REPORT_CORE_PROOFS_H
#define CLRACE_REPORT_CORE_PROOFS_H

#include "report/core/report.h"

/* "reproduced: with the launch held, ..."; NULL if no proof was sought. */
char *proofs_line(const struct finding *finding);
/* "memory-race: a.c:10, a.c:20: delaying one side ...". */
char *proofs_withdrawal(const struct finding *finding);
/* Points to clrace prove; NULL unless that could settle a warning. */
char *proofs_hint(const struct report *report);

#endif
