#ifndef CLRACE_KERNEL_PREPROCESS_PRAGMAS_H
#define CLRACE_KERNEL_PREPROCESS_PRAGMAS_H

#include "kernel/preprocess/state.h"

/* Carries out a pragma, passes it to the compiler if it changes what code means, or drops it. */
void pragmas_apply(struct preprocessor *preprocessor, const struct token *first, size_t count);
/* Reads what follows _Pragma, and applies it. */
void pragmas_read_operator(struct preprocessor *preprocessor);

#endif
