#include "kernel/preprocess/expander.h"

#include <glib.h>
#include <inttypes.h>

enum {
    MAX_STEPS = 128 << 20, /* tokens read or copied, and bytes made */
    MAX_TOKENS_AT_ONCE = 2 << 20,
    MAX_IDENTIFIERS = 1 << 20,
    MAX_ARGUMENT_DEPTH = 256
};

struct macro_argument {
    tokens written, expanded;
    bool is_expanded;
};

typedef ARRAY(struct macro_argument) macro_arguments;

struct token expander_fail(struct expander *expander, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!expander->error)
        expander->error = alloc_vformat(format, arguments);
    va_end(arguments);
    return (struct token){0};
}

bool expander_charge(struct expander *expander, uint64_t steps)
{
    expander->steps += steps;
    if (expander->steps > MAX_STEPS)
        expander_fail(expander, "the source expands to over %d million tokens", MAX_STEPS >> 20);
    if (HASH_COUNT(expander->macros.table) > MAX_IDENTIFIERS)
        expander_fail(expander, "the source has over %d million names", MAX_IDENTIFIERS >> 20);
    return !expander->error;
}

static void append(struct expander *expander, tokens *list, struct token token)
{
    if (list->count == MAX_TOKENS_AT_ONCE)
        expander_fail(expander, "a macro has over %d million tokens", MAX_TOKENS_AT_ONCE >> 20);
    if (expander_charge(expander, 1))
        ARRAY_PUSH(list, token);
}

static struct expander_frame *top_frame(const struct expander *expander)
{
    return expander->frames.count ? &expander->frames.items[expander->frames.count - 1] : NULL;
}

/* Gives whether it was a list that had been opened. */
static bool drop_frame(struct expander *expander)
{
    struct expander_frame *frame = &expander->frames.items[--expander->frames.count];
    ARRAY_FREE(&frame->list);
    if (frame->expanded)
        frame->expanded->is_expanding = false;
    return !frame->expanded;
}

/* The frame that the next token comes from, or NULL for the file. */
static struct expander_frame *live_frame(struct expander *expander)
{
    struct expander_frame *frame;
    while ((frame = top_frame(expander)) && frame->expanded && frame->next == frame->list.count)
        drop_frame(expander);
    return frame;
}

void expander_free(struct expander *expander)
{
    while (expander->frames.count)
        drop_frame(expander);
    ARRAY_FREE(&expander->frames);
    macros_free(&expander->macros);
    free(expander->error);
}

void expander_open(struct expander *expander, const struct token *first, size_t count)
{
    tokens list = {0};
    for (size_t i = 0; i < count; i++)
        append(expander, &list, first[i]);
    ARRAY_PUSH(&expander->frames, (struct expander_frame){.list = list});
}

void expander_close(struct expander *expander)
{
    while (!drop_frame(expander))
        continue;
}

struct token expander_next_unexpanded(struct expander *expander)
{
    struct expander_frame *frame = live_frame(expander);
    if (!expander_charge(expander, 1) || (frame && frame->next == frame->list.count))
        return (struct token){0};
    struct token token =
        frame ? frame->list.items[frame->next++] : expander->read(expander->reader);
    token.is_spent |= token.identifier && token.identifier->is_expanding;
    return token;
}

bool expander_bracket_follows(struct expander *expander)
{
    const struct expander_frame *frame = live_frame(expander);
    if (!frame)
        return expander->bracket_follows(expander->reader);
    return frame->next < frame->list.count && token_is(frame->list.items[frame->next], "(");
}

bool expander_is_within_macro(struct expander *expander)
{
    return live_frame(expander);
}

tokens expander_expand(struct expander *expander, const struct token *first, size_t count)
{
    tokens list = {0};
    if (++expander->argument_depth > MAX_ARGUMENT_DEPTH)
        expander_fail(expander, "macros are nested over %d deep", MAX_ARGUMENT_DEPTH);
    expander_open(expander, first, count);
    for (struct token token; (token = expander_next(expander)).kind != TOKEN_END;)
        append(expander, &list, token);
    expander_close(expander);
    expander->argument_depth--;
    return list;
}

/* Takes `text`, which must be one token. */
static struct token make_token(struct expander *expander, char *text)
{
    expander_charge(expander, strlen(text) + sizeof(struct token));
    tokens list = macros_lex(&expander->macros, text);
    struct token token = list.count == 1
                             ? list.items[0]
                             : expander_fail(expander, "'%.100s' is not one token", text);
    ARRAY_FREE(&list);
    free(text);
    return token;
}

static void append_escaped(GString *text, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\')
            g_string_append_c(text, '\\');
        g_string_append_c(text, bytes[i]);
    }
}

static struct token stringify(struct expander *expander, const tokens *list)
{
    GString *text = g_string_new("\"");
    ARRAY_FOREACH (token, list) {
        if (!expander_charge(expander, token->size))
            break;
        if (token > list->items && token->follows_space)
            g_string_append_c(text, ' ');
        if (token->kind == TOKEN_QUOTED)
            append_escaped(text, token->text, token->size);
        else
            g_string_append_len(text, token->text, token->size);
    }
    return make_token(expander, g_string_free(g_string_append_c(text, '"'), false));
}

static struct token built_in_value(struct expander *expander, enum macro_kind kind)
{
    if (kind == MACRO_FILE) {
        struct token title = {.text = expander->file_title,
                              .size = (uint32_t)strlen(expander->file_title),
                              .kind = TOKEN_QUOTED};
        return stringify(expander, &(tokens){&title, 1, 1});
    }
    uint64_t number = kind == MACRO_LINE ? expander->line : expander->counter++;
    return make_token(expander, alloc_format("%" PRIu64, number));
}

static void read_arguments(struct expander *expander, const struct identifier *name,
                           const struct macro *macro, macro_arguments *arguments)
{
    expander_next_unexpanded(expander);
    ARRAY_PUSH(arguments, (struct macro_argument){0});
    for (size_t depth = 0; !expander->error;) {
        struct token token = expander_next_unexpanded(expander);
        bool takes_commas = macro->is_variadic && arguments->count == macro->parameter_count;
        if (token.kind == TOKEN_END)
            expander_fail(expander, "the arguments of macro %.100s do not end", name->text);
        if (!depth && token_is(token, ")"))
            break;
        depth = depth + token_is(token, "(") - token_is(token, ")");
        if (depth || takes_commas || !token_is(token, ","))
            append(expander, &arguments->items[arguments->count - 1].written, token);
        else if (arguments->count < macro->parameter_count)
            ARRAY_PUSH(arguments, (struct macro_argument){0});
        else
            expander_fail(expander, "macro %.100s has too many arguments", name->text);
    }
    if (macro->is_variadic && arguments->count + 1 == macro->parameter_count)
        ARRAY_PUSH(arguments, (struct macro_argument){0});
    if (macro->parameter_count ? arguments->count != macro->parameter_count
                               : arguments->items[0].written.count > 0)
        expander_fail(expander, "macro %.100s has the wrong number of arguments", name->text);
}

/* Adds one element of a body. With `pastes`, its first token joins the one before. */
static void append_piece(struct expander *expander, tokens *result, tokens piece, bool pastes,
                         bool follows_space)
{
    for (size_t i = 0; i < piece.count && !expander->error; i++) {
        struct token token = piece.items[i];
        if (!i && pastes) {
            struct token left = result->items[--result->count];
            token = make_token(expander, alloc_format("%.*s%.*s", (int)left.size, left.text,
                                                      (int)token.size, token.text));
            follows_space = left.follows_space;
        }
        if (!i)
            token.follows_space = follows_space;
        append(expander, result, token);
    }
}

static tokens argument_tokens(struct expander *expander, struct macro_argument *argument,
                              bool as_written)
{
    if (!as_written && !argument->is_expanded) {
        argument->is_expanded = true;
        argument->expanded =
            expander_expand(expander, argument->written.items, argument->written.count);
    }
    return as_written ? argument->written : argument->expanded;
}

static tokens substitute(struct expander *expander, const struct macro *macro,
                         struct macro_argument *arguments)
{
    tokens result = {0};
    if (!macro->body.count)
        return result;
    const struct token *end = macro->body.items + macro->body.count;
    const struct token *option_end = NULL; /* of a __VA_OPT__ whose tokens are being taken */
    bool has_left_operand = false, follows_space = false, option_is_pasted = false;
    for (const struct token *at = macro->body.items; at < end && expander_charge(expander, 1);
         at++) {
        if (at == option_end)
            continue;
        bool is_right_operand = token_is(*at, "##");
        at += is_right_operand;
        follows_space |= at->follows_space && !is_right_operand;
        struct token single = *at;
        tokens piece = {&single, 1, 1};
        const struct token *closing = macros_end_of_option(macro, at);
        if (closing && closing > at + 2 &&
            argument_tokens(expander, &arguments[macro->parameter_count - 1], false).count) {
            option_end = closing;
            option_is_pasted = is_right_operand;
            at++;
            continue;
        }
        if (closing) {
            piece.count = 0;
            at = closing;
        } else if (macro->kind == MACRO_FUNCTION && token_is(*at, "#")) {
            single = stringify(expander, &arguments[(++at)->parameter - 1].written);
        } else if (at->parameter) {
            piece = argument_tokens(expander, &arguments[at->parameter - 1],
                                    is_right_operand || (at + 1 < end && token_is(at[1], "##")));
        }
        bool pastes = (is_right_operand || option_is_pasted) && has_left_operand;
        option_is_pasted = false;
        /* GNU's ", ## __VA_ARGS__" pastes nothing, and drops the comma before nothing. */
        if (pastes && macro->is_variadic && single.parameter == macro->parameter_count &&
            token_is(at[-2], ",")) {
            pastes = false;
            result.count -= !piece.count;
        }
        append_piece(expander, &result, piece, pastes, follows_space);
        has_left_operand = piece.count || pastes;
        follows_space &= !has_left_operand;
    }
    return result;
}

static void enter(struct expander *expander, struct token name, const struct macro *macro)
{
    macro_arguments arguments = {0};
    if (macro->kind == MACRO_FUNCTION)
        read_arguments(expander, name.identifier, macro, &arguments);
    tokens result = substitute(expander, macro, arguments.items);
    if (macro->kind > MACRO_FUNCTION)
        append(expander, &result, built_in_value(expander, macro->kind));
    ARRAY_FOREACH (argument, &arguments) {
        ARRAY_FREE(&argument->written);
        ARRAY_FREE(&argument->expanded);
    }
    ARRAY_FREE(&arguments);
    if (result.count)
        result.items[0].follows_space = false;
    name.identifier->is_expanding = true;
    ARRAY_PUSH(&expander->frames, (struct expander_frame){result, 0, name.identifier});
}

/* NULL if the token stays as it is. */
static const struct macro *macro_to_expand(struct expander *expander, struct token token)
{
    if (!token.identifier || token.is_spent)
        return NULL;
    struct definition definition =
        macros_definition(&expander->macros, token.identifier, expander->is_in_condition);
    /* The world's macro is one value, which may turn out not to matter to a condition. */
    if (definition.doubt && !definition.is_the_programs && !token.identifier->definition.doubt &&
        expander->is_in_condition && !expander->argument_depth)
        return NULL;
    if (definition.doubt)
        expander->doubt = definition.doubt;
    const struct macro *macro = definition.macro;
    return macro && (macro->kind != MACRO_FUNCTION || expander_bracket_follows(expander)) ? macro
                                                                                          : NULL;
}

struct token expander_next(struct expander *expander)
{
    for (bool follows_space = false;;) {
        bool is_from_file = !live_frame(expander);
        struct token token = expander_next_unexpanded(expander);
        if (is_from_file)
            expander->origin = token;
        follows_space |= token.follows_space;
        const struct macro *macro = macro_to_expand(expander, token);
        if (!macro) {
            token.follows_space = follows_space;
            return token;
        }
        enter(expander, token, macro);
    }
}
