/* Carries out directives. */
#ifndef CLRACE_KERNEL_PREPROCESS_DIRECTIVES_H
#define CLRACE_KERNEL_PREPROCESS_DIRECTIVES_H

#include "kernel/preprocess/state.h"

/* Reads the line after a "#". */
void directives_read(struct preprocessor *preprocessor);
void directives_open_file(struct preprocessor *preprocessor, const struct source_file *file,
                          bool is_for_macros);

#endif
