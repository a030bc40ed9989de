/* What the live check prints. */
#ifndef CLRACE_LIVE_FINDING_H
#define CLRACE_LIVE_FINDING_H

#include "objects/kernels.h"

enum finding_kind { FINDING_OVERLAP, FINDING_UNORDERED, FINDING_CLOBBER };

struct finding {
    enum finding_kind kind;
    struct use first, second;
    struct use launch; /* of a clobber */
};

enum { FINDINGS_PER_CALL = 4 };

/* Gathered under the kernel's lock and printed after it. Any more are left for a later call. */
struct findings {
    struct finding items[FINDINGS_PER_CALL];
    size_t count;
};

/* Skips one that has been seen at the same sites. */
void findings_add(struct findings *findings, const struct finding *finding);
/* Aborts on an error if the options say so. Hold no other lock: this asks the dynamic linker. */
void findings_unlock_and_print(struct live_kernel *kernel, const struct findings *findings);
void finding_after_fork(void);

#endif
