/* One compilation, from source or SPIR-V to LLVM bitcode. */
#ifndef CLRACE_KERNEL_COMPILE_UNIT_H
#define CLRACE_KERNEL_COMPILE_UNIT_H

#include "kernel/compile/translation.h"

struct unit {
    struct obstacle obstacle;
    struct text bitcode;
    struct translation translation; /* zeroed for SPIR-V */
};

typedef ARRAY(const struct unit *) units;

/* Compiles a RECIPE_COMPILED the first time that it is asked for. */
const struct unit *unit_of(struct compiler *compiler, struct kernel_program *build);
void unit_free(struct unit *unit);
/* False if a guess could change the function of this name or, with NULL, anything in the unit. */
bool unit_is_sure(const struct unit *unit, const char *name, struct obstacle *obstacle);

#endif
