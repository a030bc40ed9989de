/* Replaces macros in a stream of tokens. */
#ifndef CLRACE_KERNEL_PREPROCESS_EXPANDER_H
#define CLRACE_KERNEL_PREPROCESS_EXPANDER_H

#include "kernel/preprocess/macros.h"

struct expander_frame {
    tokens list;
    size_t next;
    struct identifier *expanded; /* NULL for a list at whose end reading stops */
};

struct expander {
    struct macros macros;
    /* The file that is read when no frame is left. */
    void *reader;
    struct token (*read)(void *reader);
    bool (*bracket_follows)(void *reader);
    const char *file_title; /* these two are for __FILE__ and __LINE__ */
    uint32_t line;

    ARRAY(struct expander_frame) frames;
    /* The token in the file that the last result was expanded from. */
    struct token origin;
    bool is_in_condition;
    unsigned argument_depth;
    uint64_t counter, steps;
    const char *doubt; /* the last that was met; its user clears it */
    char *error;       /* from then on there is only TOKEN_END */
};

void expander_free(struct expander *expander);
/* Keeps an earlier error. Gives TOKEN_END. */
__attribute__((format(printf, 2, 3))) struct token expander_fail(struct expander *expander,
                                                                 const char *format, ...);
/* Counts work against the limit. False once there is an error. */
bool expander_charge(struct expander *expander, uint64_t steps);

struct token expander_next(struct expander *expander);
struct token expander_next_unexpanded(struct expander *expander);
bool expander_bracket_follows(struct expander *expander);
/* Whether a macro has tokens left to give. */
bool expander_is_within_macro(struct expander *expander);

/* Reading takes from these tokens, and stops at their end, until they are closed. */
void expander_open(struct expander *expander, const struct token *first, size_t count);
void expander_close(struct expander *expander);
/* The caller frees the result. */
tokens expander_expand(struct expander *expander, const struct token *first, size_t count);

#endif
