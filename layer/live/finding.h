/* What the live check prints. */
#ifndef CLRACE_LIVE_FINDING_H
#define CLRACE_LIVE_FINDING_H

#include "live/kernels.h"

enum finding_kind { FINDING_OVERLAP, FINDING_UNORDERED, FINDING_CLOBBER };

struct finding {
    enum finding_kind kind;
    struct use first, second;
    struct use launch; /* of a clobber */
};

/* Whether it is the first of its kind at these sites, which it then no longer is. */
bool finding_claim(const struct finding *finding);
/* Aborts on an error if the options say so. Hold no lock: this asks the dynamic linker. */
void finding_print(const struct finding *finding, const char *kernel_name);
void finding_after_fork(void);

#endif
