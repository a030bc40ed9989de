/* The "not checked" lines for launches that stay open. A loop may have millions, so each line is
 * worded once and then only counted. */
#ifndef CLRACE_RULES_KERNEL_GAPS_H
#define CLRACE_RULES_KERNEL_GAPS_H

#include "history/executions.h"
#include "history/unwritten.h"
#include "rules/findings.h"

/* NULL is the empty table. */
struct open_tally;

/* `execution` has the shortfall, which says why no run answered the question. */
void kernel_gaps_add(struct open_tally **tallies, struct open_question question,
                     struct execution execution);
void kernel_gaps_add_read(struct open_tally **tallies, const struct launch *launch,
                          struct unwritten_read read, struct execution execution);
/* Hands the lines over, and empties the table. */
void kernel_gaps_finish(struct open_tally **tallies, struct findings *findings);

#endif
