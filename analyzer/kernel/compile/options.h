/* From a recorded build to clang's arguments. A trace is untrusted, so nothing is passed on as it
 * stands: each argument is made anew from a part that has been checked. */
#ifndef CLRACE_KERNEL_COMPILE_OPTIONS_H
#define CLRACE_KERNEL_COMPILE_OPTIONS_H

#include "kernel/compile/recipe.h"

/* Splits at blanks outside quotes, and ends each word with a NUL. */
struct text options_split(struct trace_bytes options);
/* Whether the build names a version of the language. */
bool options_choose_version(const struct kernel_program *build);
/* The first option that would bring in further source, which clrace does not follow; or NULL. */
const char *options_adding_source(const struct kernel_program *build);
/* Adds the target, the device's extensions, and the build's macros, folders and dialect. */
void options_translate(const struct kernel_program *build, const struct kernel_options *options,
                       strings *arguments);

#endif
