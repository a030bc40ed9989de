#include "kernel/compile/declarations.h"

#include "kernel/compile/text.h"

#include <ctype.h>
#include <string.h>

struct token {
    const char *start;
    size_t size; /* 0 at the end */
};

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *past(const char *at, const char *terminator)
{
    const char *found = strstr(at, terminator);
    return found ? found + strlen(terminator) : at + strlen(at);
}

static struct token next(struct token token)
{
    const char *at = token.start + token.size;
    for (;;) {
        at += strspn(at, " \t\r\n\f\v\\");
        if (g_str_has_prefix(at, "//"))
            at = past(at, "\n");
        else if (g_str_has_prefix(at, "/*"))
            at = past(at + 2, "*/");
        else
            break;
    }
    size_t size = *at != '\0';
    while (is_name_letter(*at) && is_name_letter(at[size]))
        size++;
    return (struct token){at, size};
}

static bool is(struct token token, const char *word)
{
    return token.size == strlen(word) && !memcmp(token.start, word, token.size);
}

static bool is_keyword(struct token token, const char *word)
{
    return is(token, word) || (token.size > 2 && g_str_has_prefix(token.start, "__") &&
                               is((struct token){token.start + 2, token.size - 2}, word));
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

/* Reads up to the comma or bracket that ends a parameter. Apart from keywords, a plain one has a
 * type and a name and nothing else. */
static bool read_parameter(struct token *token, struct kernel_parameter *parameter)
{
    unsigned stars = 0, names = 0, uses = KERNEL_READS | KERNEL_WRITES;
    bool is_image = false;
    struct token name = {"", 0};
    for (*token = next(*token); !is(*token, ",") && !is(*token, ")"); *token = next(*token)) {
        if (is(*token, "*")) {
            stars++;
        } else if (!is_name_letter(*token->start)) {
            return false;
        } else if (is(*token, "const") || is_keyword(*token, "constant")) {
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
    *parameter = (struct kernel_parameter){alloc_format("%.*s", (int)name.size, name.start),
                                           stars || is_image, uses};
    return true;
}

struct kernel_parameter *declarations_read(const char *source, const char *kernel, size_t *count)
{
    struct token before = {source, 0}, opening = before;
    unsigned definitions = 0;
    for (struct token token = next(before); token.size; before = token, token = next(token)) {
        if (!is(token, kernel) || !is(next(token), "("))
            continue;
        definitions += is(before, "void") ? 1 : 2;
        opening = next(token);
    }
    ARRAY(struct kernel_parameter) parameters = {0};
    struct kernel_parameter parameter;
    while (definitions == 1 && !is(opening, ")") && read_parameter(&opening, &parameter))
        ARRAY_PUSH(&parameters, parameter);
    *count = parameters.count;
    return parameters.items;
}
