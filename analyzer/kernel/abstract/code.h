/* The analyzer and its kernels, as the parts behind kernel.h see them. */
#ifndef CLRACE_KERNEL_ABSTRACT_CODE_H
#define CLRACE_KERNEL_ABSTRACT_CODE_H

#include "kernel/abstract/machine.h"
#include "kernel/compile/origins.h"
#include "kernel/compile/tools.h"

struct kernel_analyzer {
    struct kernel_options options;
    struct recipes recipes;
    struct origins origins;
    struct machine machine;
    int64_t credit; /* steps */
    struct footprints *footprints;
};

struct kernel_code {
    UT_hash_handle hh;
    char *name;
    struct kernel_analyzer *analyzer;
    struct kernel_summary summary;
    struct obstacle obstacle;
    struct ir ir;
    struct kernel_place *places;
    struct slice **footprint_slices; /* by argument, then by enum footprint_part */
    struct shift *shifts;            /* by argument */
    struct slice *all_accesses;
    struct checks *checks;
};

/* How many steps a question may take, at most `wanted`. Each question earns some, and savings are
 * capped, so even a trace of hard launches takes time linear in its length. */
int64_t code_borrow_steps(struct kernel_code *code, int64_t wanted);
void code_return_steps(struct kernel_code *code, int64_t steps);

/* NULL if the line is unknown. */
static inline const struct kernel_place *code_place(const struct kernel_code *code,
                                                    const struct ir_op *op)
{
    return op->place ? &code->places[op->place] : NULL;
}

/* summary.c. The declaration is for a kernel with an obstacle. */
void summary_from_ir(struct kernel_code *code);
void summary_from_declaration(struct kernel_code *code, const struct kernel_program *program);
void summary_free(struct kernel_summary *summary);

/* footprint.c and checks/check.c */
void footprints_free(struct footprints *footprints);
void footprints_forget_code(struct kernel_code *code);
void checks_free(struct checks *checks);

#endif
