/* Which declarations a doubt can change: those that it falls in, and all that name one of those. */
#ifndef CLRACE_KERNEL_PREPROCESS_DEPENDENCE_H
#define CLRACE_KERNEL_PREPROCESS_DEPENDENCE_H

#include "kernel/preprocess/macros.h"

#include <glib.h>

/* How far a declaration at file scope has been read. */
struct declaration_reader {
    struct token last, before_last;
    size_t braces, brackets;
    size_t attribute;   /* 1 more than the brackets open in an attribute, or 0 */
    size_t enumeration; /* the braces around enumerators, or 0 */
    bool is_begun, is_initialiser, is_function;
    bool is_in_declarator; /* after the star of a bracket such as (*rows)[4] */
};

struct outer_declaration {
    size_t first_name; /* in `declared`; the next declaration's ends the range */
    const char *doubt;
};

typedef ARRAY(size_t) declaration_numbers;

/* A zeroed one is ready. */
struct dependence {
    struct declaration_reader taken, guessed_away;
    ARRAY(struct outer_declaration) declarations;
    ARRAY(const struct identifier *) declared, guessed_names;
    ARRAY(declaration_numbers) users; /* by an identifier's number */
    GHashTable *doubts;
};

/* Each token that goes to the compiler, with the doubt in it or before it, if any. */
void dependence_take(struct dependence *dependence, struct token token, const char *doubt);
/* Each token of a branch that a guess leaves out, and then the end of the branch. */
void dependence_skip(struct dependence *dependence, struct token token, const char *doubt);
void dependence_end_skip(struct dependence *dependence, const char *doubt);
/* Gives the doubt of each declared name that has one, and frees the rest. */
GHashTable *dependence_finish(struct dependence *dependence);

#endif
