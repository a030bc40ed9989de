/* Hazards in a kernel's code as findings, for launches and for `clrace lint` alike. */
#ifndef CLRACE_RULES_KERNEL_FINDINGS_H
#define CLRACE_RULES_KERNEL_FINDINGS_H

#include "history/unwritten.h"
#include "rules/findings.h"

/* The memory that a hazard is about. Each may be NULL. */
struct blamed_memory {
    struct memory *memory;
    struct unwritten_origin origin; /* of unwritten bytes that a copy brought there */
};

/* Fills a blank finding, all but its count, with a site per witness. */
void kernel_finding_describe(struct finding *finding, const struct kernel_hazard *hazard,
                             const char *kernel);
void kernel_finding_add(struct findings *findings, const struct command *command,
                        const struct kernel_hazard *hazard, const struct blamed_memory *blamed);

#endif
