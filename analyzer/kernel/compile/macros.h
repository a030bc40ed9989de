/* Macros on which clang and the driver may disagree. */
#ifndef CLRACE_KERNEL_COMPILE_MACROS_H
#define CLRACE_KERNEL_COMPILE_MACROS_H

#include "kernel/compile/recipe.h"

struct macros {
    strings doubtful;    /* only the driver knows whether it defines them */
    strings unsupported; /* clang's header defines them, though the device lacks the feature */
};

/* Adds those that the source's conditional directives test. */
void macros_find(const struct kernel_program *build, struct text source, struct macros *macros);
/* Adds the argument that reverses clang's choice for a doubtful macro. */
void macros_reverse(const char *macro, strings *arguments);
void macros_free(struct macros *macros);

#endif
