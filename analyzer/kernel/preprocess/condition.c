#include "kernel/preprocess/condition.h"

#include <glib.h>

enum { MAX_DEPTH = 1024, MAX_CALL_TOKENS = 256, BITS = 128 };

/* OpenCL C's intmax_t has 128 bits. */
typedef unsigned __int128 uwide;
typedef __int128 swide;

struct integer {
    uwide bits;
    bool is_unsigned;
    const char *doubt;
};

struct condition {
    struct expander *expander;
    const struct source_file *file;
    struct token token; /* the next one */
    unsigned depth;
    const char *doubt; /* any that was met */
    bool is_malformed;
};

static struct integer read_choice(struct condition *condition);

static void advance(struct condition *condition)
{
    condition->token =
        condition->is_malformed ? (struct token){0} : expander_next(condition->expander);
}

static bool accept(struct condition *condition, const char *text)
{
    bool is_there = token_is(condition->token, text);
    if (is_there)
        advance(condition);
    return is_there;
}

static struct integer malformed(struct condition *condition)
{
    condition->is_malformed = true;
    condition->token = (struct token){0};
    return (struct integer){0};
}

static struct integer number_of(struct condition *condition, struct token token)
{
    const char *at = token.text, *end = at + token.size;
    int base = *at == '0' ? 8 : 10;
    if (base == 8 && token.size > 2 && strchr("xXbB", at[1])) {
        base = g_ascii_tolower(at[1]) == 'x' ? 16 : 2;
        at += 2;
    }
    struct integer term = {0};
    for (int digit; at < end && (digit = g_ascii_xdigit_value(*at)) >= 0 && digit < base; at++)
        term.bits = term.bits * (unsigned)base + (unsigned)digit;
    for (; at < end && strchr("uUlL", *at); at++)
        term.is_unsigned |= g_ascii_tolower(*at) == 'u';
    return at == end ? term : malformed(condition);
}

static struct integer character_of(struct condition *condition, struct token token)
{
    static const char escapes[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    if (token.size < 3 || *token.text != '\'')
        return malformed(condition);
    const char *at = token.text + 1;
    char *end = (char *)at + 1;
    long code = (unsigned char)*at;
    if (*at == '\\' && (at[1] == 'x' || g_ascii_isdigit(at[1]))) {
        code = at[1] == 'x' ? strtol(at + 2, &end, 16) : strtol(at + 1, &end, 8);
    } else if (*at == '\\') {
        const char *escape = strchr(escapes, *end++);
        code = escape ? meanings[escape - escapes] : at[1];
    }
    return end == token.text + token.size - 1 ? (struct integer){.bits = (uwide)(signed char)code}
                                              : malformed(condition);
}

struct truth condition_is_defined(struct expander *expander, struct token name)
{
    if (!name.identifier) {
        expander_fail(expander, "a macro's name is missing");
        return (struct truth){0};
    }
    struct definition definition = macros_definition(&expander->macros, name.identifier, true);
    return (struct truth){definition.macro, definition.doubt};
}

static struct integer read_defined(struct condition *condition)
{
    struct token name = expander_next_unexpanded(condition->expander);
    if (token_is(name, "(")) {
        name = expander_next_unexpanded(condition->expander);
        if (!token_is(expander_next_unexpanded(condition->expander), ")"))
            return malformed(condition);
    }
    if (!name.identifier)
        return malformed(condition);
    struct truth truth = condition_is_defined(condition->expander, name);
    return (struct integer){.bits = truth.holds, .doubt = truth.doubt};
}

static const char *keep(struct expander *expander, char *text)
{
    return arena_keep(&expander->macros.arena, text);
}

struct inclusion condition_read_inclusion(struct expander *expander,
                                          const struct source_file *includer)
{
    struct inclusion inclusion = {.includer = includer};
    size_t frames = expander->frames.count;
    struct token token = expander_next(expander);
    if (token.size > 2 && token.text[0] == '"' && token.text[token.size - 1] == '"') {
        inclusion.is_quoted = true;
        inclusion.name = keep(expander, alloc_format("%.*s", (int)token.size - 2, token.text + 1));
    } else if (token_is(token, "<")) {
        bool is_computed = expander->frames.count > frames;
        tokens list = {0};
        while (list.count < MAX_CALL_TOKENS && token.kind != TOKEN_END && !token_is(token, ">")) {
            token = is_computed ? expander_next(expander) : expander_next_unexpanded(expander);
            ARRAY_PUSH(&list, token);
        }
        if (token_is(token, ">") && list.count > 1)
            inclusion.name = keep(expander, tokens_spell(list.items, list.count - 1));
        ARRAY_FREE(&list);
    }
    return inclusion;
}

static struct integer term_of(struct world_macro answer, const char *question)
{
    return (struct integer){.bits =
                                (uwide)(answer.expansion ? strtoll(answer.expansion, NULL, 0) : 0),
                            .doubt = answer.is_doubtful ? question : NULL};
}

static struct integer read_has_include(struct condition *condition)
{
    struct expander *expander = condition->expander;
    const struct world *world = expander->macros.world;
    expander_next_unexpanded(expander);
    expander->is_in_condition = false;
    struct inclusion inclusion = condition_read_inclusion(expander, condition->file);
    expander->is_in_condition = true;
    if (!inclusion.name || !token_is(expander_next(expander), ")"))
        return malformed(condition);
    return term_of(world->has_include(world->context, inclusion),
                   keep(expander, alloc_format("__has_include(%s)", inclusion.name)));
}

/* Only the driver can expand its own function-like macro, and it knows none of the program's. */
static struct integer read_call(struct condition *condition, struct token name)
{
    struct expander *expander = condition->expander;
    tokens call = {0};
    ARRAY_PUSH(&call, name);
    bool names_own_macro = false;
    size_t depth = 0;
    do {
        struct token token = expander_next_unexpanded(expander);
        depth = depth + token_is(token, "(") - token_is(token, ")");
        names_own_macro |= token.identifier && token.identifier->definition.macro;
        token.follows_space = token.kind != TOKEN_MARK && call.count > 2;
        ARRAY_PUSH(&call, token);
    } while (depth && call.count < MAX_CALL_TOKENS);
    const char *question = depth ? NULL : keep(expander, tokens_spell(call.items, call.count));
    ARRAY_FREE(&call);
    if (!question)
        return malformed(condition);
    const struct world *world = expander->macros.world;
    struct world_macro answer = world->macro(world->context, question, true);
    answer.is_doubtful |= names_own_macro;
    return term_of(answer, question);
}

static struct integer read_name(struct condition *condition, struct token name)
{
    if (token_is(name, "defined"))
        return read_defined(condition);
    if (token_is(name, "true") || token_is(name, "false"))
        return (struct integer){.bits = token_is(name, "true")};
    struct definition definition =
        macros_definition(&condition->expander->macros, name.identifier, true);
    if (definition.is_the_programs || (!definition.macro && !definition.doubt))
        return (struct integer){0};
    if (expander_bracket_follows(condition->expander))
        return token_is(name, "__has_include") ? read_has_include(condition)
                                               : read_call(condition, name);
    const tokens *guess = definition.macro ? &definition.macro->body : NULL;
    struct integer term = {0};
    if (guess && guess->count == 1 && guess->items->kind == TOKEN_NUMBER)
        term = number_of(condition, *guess->items);
    term.doubt = definition.doubt;
    return term;
}

static struct integer read_atom(struct condition *condition)
{
    struct token token = condition->token;
    struct integer term = token.kind == TOKEN_NAME     ? read_name(condition, token)
                          : token.kind == TOKEN_NUMBER ? number_of(condition, token)
                                                       : character_of(condition, token);
    if (term.doubt)
        condition->doubt = term.doubt;
    advance(condition);
    return term;
}

static struct integer read_unary(struct condition *condition)
{
    if (condition->token.kind != TOKEN_MARK)
        return read_atom(condition);
    char mark = *condition->token.text;
    if (condition->token.size > 1 || !strchr("(+-~!", mark) || condition->depth >= MAX_DEPTH)
        return malformed(condition);
    advance(condition);
    condition->depth++;
    struct integer term = mark == '(' ? read_choice(condition) : read_unary(condition);
    condition->depth--;
    if (mark == '(' && !accept(condition, ")"))
        return malformed(condition);
    if (mark == '!')
        return (struct integer){.bits = !term.bits, .doubt = term.doubt};
    term.bits = mark == '-' ? -term.bits : mark == '~' ? ~term.bits : term.bits;
    return term;
}

/* 0 for what is no binary operator. */
static size_t precedence_of(struct token token)
{
    static const char *const levels[][5] = {{"||"},
                                            {"&&"},
                                            {"|"},
                                            {"^"},
                                            {"&"},
                                            {"==", "!="},
                                            {"<", ">", "<=", ">="},
                                            {"<<", ">>"},
                                            {"+", "-"},
                                            {"*", "/", "%"}};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (token_is_any(token, levels[i]))
            return i + 1;
    return 0;
}

/* One sure operand can settle it, whatever the other is. */
static struct integer apply_logic(bool settling, struct integer a, struct integer b)
{
    bool a_settles = (a.bits != 0) == settling, b_settles = (b.bits != 0) == settling;
    bool is_sure = (a_settles && !a.doubt) || (b_settles && !b.doubt);
    return (struct integer){.bits = a_settles || b_settles ? settling : !settling,
                            .doubt = is_sure   ? NULL
                                     : a.doubt ? a.doubt
                                               : b.doubt};
}

/* A program that was built divides by zero only where the result is not used. */
static uwide divide(char mark, uwide a, uwide b, bool is_unsigned)
{
    if (!b || (!is_unsigned && (swide)b == -1))
        return b && mark == '/' ? -a : 0;
    if (is_unsigned)
        return mark == '/' ? a / b : a % b;
    return (uwide)(mark == '/' ? (swide)a / (swide)b : (swide)a % (swide)b);
}

static struct integer apply(struct token mark, struct integer a, struct integer b)
{
    if (token_is(mark, "&&") || token_is(mark, "||"))
        return apply_logic(token_is(mark, "||"), a, b);
    struct integer term = {0, a.is_unsigned || b.is_unsigned, a.doubt ? a.doubt : b.doubt};
    char first = *mark.text;
    if (token_is(mark, "<<") || token_is(mark, ">>")) {
        unsigned distance = b.bits < BITS ? (unsigned)b.bits : BITS - 1;
        uwide right = a.is_unsigned ? a.bits >> distance : (uwide)((swide)a.bits >> distance);
        return (struct integer){first == '<' ? a.bits << distance : right, a.is_unsigned,
                                term.doubt};
    }
    if (strchr("=!<>", first)) {
        bool is_equal = a.bits == b.bits;
        bool is_less = term.is_unsigned ? a.bits < b.bits : (swide)a.bits < (swide)b.bits;
        bool holds = is_equal ? mark.size == 2 && first != '!'
                              : first == '!' || first == (is_less ? '<' : '>');
        return (struct integer){.bits = holds, .doubt = term.doubt};
    }
    term.bits = first == '|'   ? a.bits | b.bits
                : first == '^' ? a.bits ^ b.bits
                : first == '&' ? a.bits & b.bits
                : first == '+' ? a.bits + b.bits
                : first == '-' ? a.bits - b.bits
                : first == '*' ? a.bits * b.bits
                               : divide(first, a.bits, b.bits, term.is_unsigned);
    return term;
}

static struct integer read_binary(struct condition *condition, size_t above)
{
    struct integer left = read_unary(condition);
    for (size_t precedence; (precedence = precedence_of(condition->token)) > above;) {
        struct token mark = condition->token;
        advance(condition);
        left = apply(mark, left, read_binary(condition, precedence));
    }
    return left;
}

static struct integer read_choice(struct condition *condition)
{
    struct integer test = read_binary(condition, 0);
    if (!accept(condition, "?"))
        return test;
    if (++condition->depth > MAX_DEPTH)
        return malformed(condition);
    struct integer yes = read_choice(condition);
    struct integer no = accept(condition, ":") ? read_choice(condition) : malformed(condition);
    condition->depth--;
    struct integer chosen = test.bits ? yes : no;
    return (struct integer){chosen.bits, yes.is_unsigned || no.is_unsigned,
                            test.doubt ? test.doubt : chosen.doubt};
}

struct truth condition_evaluate(struct expander *expander, const struct source_file *file,
                                const struct token *first, size_t count)
{
    const char *earlier_doubt = expander->doubt;
    expander->doubt = NULL;
    expander->is_in_condition = true;
    expander_open(expander, first, count);
    struct condition condition = {.expander = expander, .file = file};
    advance(&condition);
    struct integer term = read_choice(&condition);
    if (condition.is_malformed || condition.token.kind != TOKEN_END) {
        term = (struct integer){.doubt = condition.doubt};
        if (!condition.doubt && !expander->doubt)
            expander_fail(expander, "the condition is malformed");
    }
    struct truth truth = {term.bits != 0, expander->doubt ? expander->doubt : term.doubt};
    expander_close(expander);
    expander->is_in_condition = false;
    expander->doubt = earlier_doubt;
    return truth;
}
