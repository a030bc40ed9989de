/* What a recorded build's options mean. A trace is untrusted, so nothing is passed on as it stands:
 * each argument is made anew from a part that has been checked. */
#ifndef CLRACE_KERNEL_COMPILE_OPTIONS_H
#define CLRACE_KERNEL_COMPILE_OPTIONS_H

#include "kernel/compile/recipe.h"

struct build_options {
    strings definitions; /* "NAME=BODY", or "NAME" to undefine it, in order */
    strings forced;      /* the directives that -imacros and -include stand for */
    strings folders;     /* of -I, as written */
    const char *version; /* of the language, such as "CL1.2"; NULL for the driver's default */
    bool relaxes_math;
    strings for_clang;      /* the device and the dialect, but not the version */
    strings for_the_driver; /* those that may change its own macros */
    const char *unknown;    /* one that is not safe to give the driver, or NULL */
};

/* Its strings may point into the recipe. */
struct build_options build_options_read(const struct kernel_program *build);
void build_options_free(struct build_options *options);
bool build_options_are_cpp(const struct build_options *options);

#endif
