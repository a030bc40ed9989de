/* What clrace says about its own troubles. */
#ifndef CLRACE_CLI_PROCESS_COMPLAIN_H
#define CLRACE_CLI_PROCESS_COMPLAIN_H

#include <stdbool.h>

/* One inert line on stderr, after "clrace: ". */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
/* Prints and frees `error`, and tells whether there was one. */
bool complain_of(char *error);

#endif
