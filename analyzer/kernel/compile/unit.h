/* One compilation, from source or SPIR-V to LLVM bitcode. */
#ifndef CLRACE_KERNEL_COMPILE_UNIT_H
#define CLRACE_KERNEL_COMPILE_UNIT_H

#include "kernel/compile/macros.h"
#include "kernel/compile/tools.h"

struct unit_file {
    char *name;  /* as the compiler knew it */
    char *title; /* for people */
    struct text text;
};

struct unit {
    struct obstacle obstacle;
    struct text bitcode;
    struct macros macros;
    struct text reversed_bitcode; /* with the other choice for each doubtful macro */
    ARRAY(struct unit_file) files;
};

typedef ARRAY(const struct unit *) units;

/* Compiles a RECIPE_COMPILED the first time that it is asked for. */
const struct unit *unit_of(struct kernel_program *build, const struct kernel_options *options);
void unit_free(struct unit *unit);

#endif
