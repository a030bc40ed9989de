/* The operands of #if and #include. */
#ifndef CLRACE_KERNEL_PREPROCESS_CONDITION_H
#define CLRACE_KERNEL_PREPROCESS_CONDITION_H

#include "kernel/preprocess/expander.h"

struct truth {
    bool holds;
    const char *doubt;
};

struct truth condition_evaluate(struct expander *expander, const struct source_file *file,
                                const struct token *first, size_t count);
struct truth condition_is_defined(struct expander *expander, struct token name);
/* Reads "name" or <name>, which a macro may give. Without either, the name is NULL. */
struct inclusion condition_read_inclusion(struct expander *expander,
                                          const struct source_file *includer);

#endif
