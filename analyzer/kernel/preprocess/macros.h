/* The table of identifiers, and what each is defined as. */
#ifndef CLRACE_KERNEL_PREPROCESS_MACROS_H
#define CLRACE_KERNEL_PREPROCESS_MACROS_H

#include "base/arena.h"
#include "base/table.h"
#include "kernel/preprocess/lexer.h"
#include "kernel/preprocess/world.h"

enum macro_kind { MACRO_OBJECT, MACRO_FUNCTION, MACRO_LINE, MACRO_FILE, MACRO_COUNTER };

struct macro {
    enum macro_kind kind;
    bool is_variadic;
    size_t parameter_count;
    tokens body;
};

struct definition {
    const struct macro *macro; /* NULL if it is undefined */
    bool is_the_programs;      /* else the world decides */
    const char *doubt;
};

struct identifier {
    UT_hash_handle hh;
    struct definition definition;
    struct definition of_the_world[2]; /* outside conditions, and in them */
    bool is_asked[2];
    bool is_expanding;
    uint16_t parameter; /* of the macro that is being defined, from 1 */
    ARRAY(struct definition) pushed;
    size_t number; /* from 0, in order of appearance */
    char text[];
};

struct macros {
    const struct world *world;
    struct identifier *table;
    struct arena arena;
};

void macros_start(struct macros *macros, const struct world *world);
void macros_free(struct macros *macros);

struct identifier *macros_identifier(struct macros *macros, const char *text, size_t size);
/* Fills in the identifier of a name. */
struct token macros_look_up(struct macros *macros, struct token token);
struct definition macros_definition(struct macros *macros, struct identifier *identifier,
                                    bool is_in_condition);
/* The tokens of a text, which last as long as the table. The caller frees the array. */
tokens macros_lex(struct macros *macros, const char *text);
/* Reads what follows the name in a #define. NULL if that is malformed. */
const struct macro *macros_parse(struct macros *macros, const struct token *first, size_t count);
/* The bracket that closes a __VA_OPT__ at this token of the body; NULL for any other token. */
const struct token *macros_end_of_option(const struct macro *macro, const struct token *at);

#endif
