/* From a recipe to the code of its kernels. A program that has been given to any of these must last
 * until compile_forget. */
#ifndef CLRACE_KERNEL_COMPILE_COMPILE_H
#define CLRACE_KERNEL_COMPILE_COMPILE_H

#include "kernel/compile/compiler.h"
#include "kernel/compile/obstacle.h"
#include "kernel/ir/ir.h"

typedef ARRAY(struct text) modules;

/* `*places` matches ir->places. The caller frees the array, and the program owns its texts. */
bool compile_kernel(struct compiler *compiler, struct kernel_program *program, const char *name,
                    struct ir *ir, struct kernel_place **places, struct obstacle *obstacle);
/* The unoptimised bitcode of each unit, which the program owns. False, as for compile_kernel, if
 * the code of the kernel `name` is out of reach or rests on a guess. */
bool compile_modules(struct compiler *compiler, struct kernel_program *program, const char *name,
                     modules *list, struct obstacle *obstacle);
/* Fills in program->kernel_names. */
bool compile_names(struct compiler *compiler, struct kernel_program *program,
                   struct obstacle *obstacle);

/* These two are for a program whose modules have been given. The first is a kernel's name in them,
 * and the second is the place that their debug information means. */
const char *compile_function(const struct kernel_program *program, const char *name);
const struct kernel_place *compile_place(struct kernel_program *program, const char *file,
                                         uint32_t line);

/* Asks the driver what a later compilation of this build will need, and compiles nothing. */
void compile_ask_ahead(struct compiler *compiler, const struct kernel_program *build);
void compile_forget(struct kernel_program *program);

#endif
