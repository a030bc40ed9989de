/* What a baseline remembers of a finding. Files hold these hashes, so they must never change. */
#ifndef CLRACE_REPORT_SUPPRESS_SIGNATURE_H
#define CLRACE_REPORT_SUPPRESS_SIGNATURE_H

#include "finding/finding.h"

struct signature {
    uint64_t names;  /* its rule, calls, kernels, kernel lines, functions and files */
    uint32_t code;   /* the text of its lines on the host, as far as that could be read */
    uint32_t places; /* their numbers */
};

struct signature signature_of(const struct finding *finding);
/* Whether one finding may have had both, before and after its lines moved. */
bool signatures_agree(struct signature a, struct signature b);

/* "0123456789abcdef-01234567-01234567", for the caller to free; and back. */
char *signature_format(struct signature signature);
bool signature_parse(const char *text, struct signature *signature);

#endif
