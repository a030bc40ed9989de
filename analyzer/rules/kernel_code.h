/* Hazards in a kernel's code as findings, for launches and for `clrace lint` alike. */
#ifndef CLRACE_RULES_KERNEL_CODE_H
#define CLRACE_RULES_KERNEL_CODE_H

#include "finding/verdict.h"
#include "kernel/kernel.h"

/* Fills a blank finding, all but its count, with a site per witness. */
void kernel_code_describe(struct finding *finding, const struct kernel_hazard *hazard,
                          const char *kernel);

#endif
