/* One kernel, and the interpreter that all the kernels of an analyzer share. */
#ifndef CLRACE_KERNEL_ABSTRACT_CODE_H
#define CLRACE_KERNEL_ABSTRACT_CODE_H

#include "base/table.h"
#include "kernel/abstract/machine.h"
#include "kernel/compile/tools.h"

/* A zeroed one is ready. */
struct interpreter {
    struct machine machine;
    int64_t debt; /* steps */
    struct footprints *footprints;
};

struct kernel_code {
    UT_hash_handle hh;
    char *name;
    struct kernel_program *program;
    struct compiler *compiler;
    struct interpreter *interpreter;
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
/* The same for a question that can go unanswered, which leaves half the savings to the others. */
int64_t code_borrow_spare_steps(struct kernel_code *code, int64_t wanted);
void code_return_steps(struct kernel_code *code, int64_t steps);

/* NULL if the line is unknown. */
static inline const struct kernel_place *code_place(const struct kernel_code *code,
                                                    const struct ir_op *op)
{
    return op->place ? &code->places[op->place] : NULL;
}

/* footprint.c */
void footprints_free(struct footprints *footprints);
void footprints_forget_code(struct kernel_code *code);

#endif
