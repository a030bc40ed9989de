/* Turns the stacks of one trace into names and lines. */
#ifndef CLRACE_REPORT_CORE_SYMBOLS_H
#define CLRACE_REPORT_CORE_SYMBOLS_H

#include "report/core/report.h"
#include "symbols/search.h"
#include "trace/trace.h"

struct symbols;

/* Stacks are kept by `report`, which also gets a note on each binary that gave no lines. */
struct symbols *symbols_new(struct trace *trace, struct file_search *search, struct report *report);
void symbols_free(struct symbols *symbols);
/* Equal ids give one object. */
const struct stack *symbols_resolve(struct symbols *symbols, uint32_t id);
/* Without the C library's frames, whose debug file is slow to unpack. */
const struct stack *symbols_resolve_above_libc(struct symbols *symbols, uint32_t id);
/* See stack_short_name; NULL if the stack is empty. */
char *symbols_locate(struct symbols *symbols, uint32_t id);

#endif
