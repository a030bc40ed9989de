/* A record as text, for people and for line-based tools. */
#ifndef CLRACE_TRACE_DESCRIBE_H
#define CLRACE_TRACE_DESCRIBE_H

#include <clrace/records.h>
#include <stdio.h>

/* Prints one line of printable ASCII, with its newline: the entry in seconds, the thread, the
 * function with its arguments, the result and the duration. A note's name stands in brackets. */
void trace_describe(FILE *out, const struct trace_record *record);

#endif
