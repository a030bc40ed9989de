/* Splits C source into preprocessing tokens. */
#ifndef CLRACE_KERNEL_PREPROCESS_LEXER_H
#define CLRACE_KERNEL_PREPROCESS_LEXER_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_QUOTED, TOKEN_MARK };

struct token {
    const char *text;
    struct identifier *identifier; /* of a name, once it has been looked up */
    uint32_t size, line, column;
    uint16_t parameter; /* in a macro's body: the parameter that it names, from 1 */
    uint8_t kind;
    bool starts_line : 1, follows_space : 1;
    bool is_spent : 1; /* met within its own expansion, so never to be expanded */
};

typedef ARRAY(struct token) tokens;

/* Source with its trigraphs replaced and its continued lines joined. */
struct spliced {
    char *text;
    size_t size;
    ARRAY(size_t) joints; /* where a line end was taken out */
};

/* A copy reads on from the same place, which is how to look ahead. */
struct lexer {
    const struct spliced *source;
    const char *at, *line_start;
    size_t joints_passed;
    uint32_t line;
    bool starts_line;
};

struct spliced spliced_from(const char *text, size_t size);
void spliced_free(struct spliced *source);

struct lexer lexer_start(const struct spliced *source);
struct token lexer_next(struct lexer *lexer);
/* Gives TOKEN_END, and stays put, at the end of the line. */
struct token lexer_next_in_line(struct lexer *lexer);

static inline bool token_is(struct token token, const char *text)
{
    return token.size == strlen(text) && !memcmp(token.text, text, token.size);
}

bool token_is_any(struct token token, const char *const *texts);
/* The tokens as text, with a blank wherever there was space. The caller frees it. */
char *tokens_spell(const struct token *first, size_t count);

#endif
