/* Shows for a whole launch that all local memory is written before it is read. */
#ifndef CLRACE_KERNEL_CHECKS_FILLED_H
#define CLRACE_KERNEL_CHECKS_FILLED_H

#include "kernel/checks/ledger.h"

/* The first read for which it cannot, or NULL. Takes its steps from `steps`. It rests on the launch
 * having no race. */
const struct ledger_entry *filled_check(const struct ledger *ledger, int64_t *steps);

#endif
