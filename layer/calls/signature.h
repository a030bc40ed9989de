/* Calls whose parameters are known only from the signature in the table of functions. */
#ifndef CLRACE_CALLS_SIGNATURE_H
#define CLRACE_CALLS_SIGNATURE_H

#include "calls/call.h"

#include <stdarg.h>

enum { MAX_ARGUMENTS = 16 };

struct arguments {
    uint64_t words[MAX_ARGUMENTS];
    size_t count;
};

/* TRACE_OBJECT_COUNT if the letter stands for no handle. */
enum trace_object signature_type(char letter);

/* All arguments of a variadic handler. */
struct arguments signature_arguments(const char *signature, uint64_t first, va_list rest);
uint64_t signature_forward(const struct call *call, const struct arguments *arguments);

/* Fills in a TRACE_OTHER, from a word for each letter of its signature. */
void signature_describe(struct call *call, const uint64_t *words);

#endif
