/* Compares the results of two orders. */
#ifndef CLRACE_CLI_PROVE_CONTRAST_H
#define CLRACE_CLI_PROVE_CONTRAST_H

#include "cli/prove/trial.h"

struct contrast {
    size_t bytes; /* how many differ */
    bool output, ending;
    bool is_steady; /* the other order's two agree on their change to the output */
};

/* Each order has two trials, which may be the same one. A difference counts only if the usual
 * order's two agree on it, and both of the other's differ. */
struct contrast contrast_trials(const struct trial *usual[2], const struct trial *other[2]);

static inline bool contrast_shows(struct contrast contrast)
{
    return contrast.bytes || contrast.output || contrast.ending;
}

/* "4096 bytes of the result differ and the program exits with 1". The caller frees it. */
char *contrast_phrase(struct contrast contrast, struct ending other);

#endif
