/* Tools that run with no shell and limited means. They read and write files that have no name, so
 * nothing is left behind however clrace ends. */
#ifndef CLRACE_KERNEL_COMPILE_SANDBOX_H
#define CLRACE_KERNEL_COMPILE_SANDBOX_H

#include "kernel/compile/text.h"

enum sandbox_outcome {
    SANDBOX_DONE,
    SANDBOX_FAILED,
    SANDBOX_CRASHED, /* which is also how running out of memory ends */
    SANDBOX_STOPPED, /* it took too long */
    SANDBOX_NO_TOOL
};

struct sandbox_job {
    const char *tool; /* its path; NULL if it is missing */
    const strings *arguments;
    struct text input;
    /* NULL for a bare one and the root folder. Else it stays in this folder, as variables may hold
     * relative paths. */
    char **environment;
    size_t max_memory;
    int max_seconds;
};

/* Both texts have data, whatever the outcome. */
struct sandbox_result {
    enum sandbox_outcome outcome;
    struct text output, messages; /* the latter is the start of its standard error */
};

struct sandbox_result sandbox_run(const struct sandbox_job *job);
void sandbox_result_free(struct sandbox_result *result);
enum sandbox_outcome sandbox_outcome_of(int wait_status);

#endif
