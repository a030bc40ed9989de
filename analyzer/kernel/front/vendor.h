/* Macros that a driver may define and clang does not, or the other way round. */
#ifndef CLRACE_KERNEL_FRONT_VENDOR_H
#define CLRACE_KERNEL_FRONT_VENDOR_H

#include "kernel/front/text.h"

/* Adds those of the platform's macros that the source's conditional directives test. */
void vendor_find_macros(struct text source, const char *platform, strings *macros);
/* Adds the argument that reverses clang's choice for such a macro. */
void vendor_reverse(const char *macro, strings *arguments);

#endif
