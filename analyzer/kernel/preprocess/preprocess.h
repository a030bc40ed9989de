/* The C preprocessor, with the driver's macros in place of clang's. clang could not say which names
 * it looked up, which is what the driver has to be asked, nor how far a guess reaches. */
#ifndef CLRACE_KERNEL_PREPROCESS_PREPROCESS_H
#define CLRACE_KERNEL_PREPROCESS_PREPROCESS_H

#include "kernel/preprocess/result.h"

/* Reads `options`, the build's options as directives, and then `source`. Beside C's directives
 * there is #imacros, which includes a file for its macros alone. */
struct preprocessed preprocess(const struct world *world, const struct source_file *options,
                               const struct source_file *source);
void preprocessed_free(struct preprocessed *result);

#endif
