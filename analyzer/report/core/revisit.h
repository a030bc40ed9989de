/* A further pass over a trace of the report, for the formats that draw it. */
#ifndef CLRACE_REPORT_CORE_REVISIT_H
#define CLRACE_REPORT_CORE_REVISIT_H

#include "report/core/symbols.h"

struct revisit {
    struct trace *trace;
    struct file_search *search;
    struct symbols *symbols;
    struct report scratch; /* keeps the stacks, and notes that nobody asked for */
};

/* A trace that can no longer be read gets a note in the report, and needs no closing. */
bool revisit_open(struct revisit *revisit, struct report *report, size_t process);
void revisit_close(struct revisit *revisit);

#endif
