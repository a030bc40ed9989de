#include "kernel/compile/declarations.h"

#include "kernel/preprocess/lexer.h"

#include <glib.h>

static bool is_keyword(struct token token, const char *word)
{
    if (token.size > 2 && g_str_has_prefix(token.text, "__"))
        token = (struct token){.text = token.text + 2, .size = token.size - 2};
    return token_is(token, word);
}

static bool is_qualifier(struct token token)
{
    static const char *const words[] = {"global",   "local",  "private",    "restrict",  "volatile",
                                        "unsigned", "struct", "read_write", "restrict__"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (is_keyword(token, words[i]))
            return true;
    return false;
}

/* Reads up to the comma or bracket that ends a parameter, and leaves that in `token`. Apart from
 * keywords, a plain one has a type and a name and nothing else. */
static bool read_parameter(struct lexer *lexer, struct token *token,
                           struct kernel_parameter *parameter)
{
    unsigned stars = 0, names = 0, uses = KERNEL_READS | KERNEL_WRITES;
    bool is_image = false;
    struct token name = {0};
    while (*token = lexer_next(lexer), !token_is(*token, ",") && !token_is(*token, ")")) {
        if (token_is(*token, "*")) {
            stars++;
        } else if (token->kind != TOKEN_NAME) {
            return false;
        } else if (token_is(*token, "const") || is_keyword(*token, "constant")) {
            uses = stars || is_image ? uses : KERNEL_READS;
        } else if (is_keyword(*token, "read_only") || is_keyword(*token, "write_only")) {
            is_image = true;
            uses = is_keyword(*token, "read_only") ? KERNEL_READS : KERNEL_WRITES;
        } else if (!is_qualifier(*token)) {
            names++;
            name = *token;
        }
    }
    if (names != 2 || stars > 1)
        return false;
    *parameter = (struct kernel_parameter){alloc_format("%.*s", (int)name.size, name.text),
                                           stars || is_image, uses};
    return true;
}

struct kernel_parameter *declarations_read(const char *source, const char *kernel, size_t *count)
{
    struct spliced spliced = spliced_from(source, strlen(source));
    struct lexer lexer = lexer_start(&spliced), list = lexer;
    struct token token, last = {0}, before_last = {0};
    unsigned definitions = 0;
    for (; (token = lexer_next(&lexer)).kind != TOKEN_END; before_last = last, last = token) {
        if (!token_is(token, "(") || !last.size || !token_is(last, kernel))
            continue;
        definitions += token_is(before_last, "void") ? 1 : 2;
        list = lexer;
    }
    ARRAY(struct kernel_parameter) parameters = {0};
    struct kernel_parameter parameter;
    while (definitions == 1 && !token_is(token, ")") && read_parameter(&list, &token, &parameter))
        ARRAY_PUSH(&parameters, parameter);
    spliced_free(&spliced);
    *count = parameters.count;
    return parameters.items;
}
