/* The pages of docs/rules, for the terminal and for other formats. */
#ifndef CLRACE_REPORT_CORE_MANUAL_H
#define CLRACE_REPORT_CORE_MANUAL_H

#include "finding/rule.h"

#include <stdio.h>

const char *manual_markdown(enum rule rule);
/* The page's first paragraph as one plain line, and the whole page as plain text. The caller frees
 * them. */
char *manual_summary(enum rule rule);
char *manual_plain_text(enum rule rule);

void manual_print(enum rule rule, FILE *stream);
void manual_list(FILE *stream);

#endif
