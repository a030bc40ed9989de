#include "kernel/preprocess/macros.h"

enum { MAX_PARAMETERS = 4096 };

typedef ARRAY(struct identifier *) identifiers;

static struct macro *new_macro(struct macros *macros, enum macro_kind kind)
{
    struct macro *macro = arena_keep(&macros->arena, NEW(struct macro));
    macro->kind = kind;
    return macro;
}

void macros_start(struct macros *macros, const struct world *world)
{
    static const char *const built_in[] = {
        [MACRO_LINE] = "__LINE__", [MACRO_FILE] = "__FILE__", [MACRO_COUNTER] = "__COUNTER__"};
    *macros = (struct macros){.world = world};
    for (enum macro_kind kind = MACRO_LINE; kind <= MACRO_COUNTER; kind++)
        macros_identifier(macros, built_in[kind], strlen(built_in[kind]))->definition =
            (struct definition){new_macro(macros, kind), .is_the_programs = true};
}

static void free_identifier(struct identifier *identifier)
{
    ARRAY_FREE(&identifier->pushed);
    free(identifier);
}

void macros_free(struct macros *macros)
{
    TABLE_CLEAR(macros->table, free_identifier);
    arena_free(&macros->arena);
}

struct identifier *macros_identifier(struct macros *macros, const char *text, size_t size)
{
    struct identifier *identifier;
    HASH_FIND(hh, macros->table, text, size, identifier);
    if (identifier)
        return identifier;
    identifier = alloc_zeroed(1, sizeof *identifier + size + 1);
    memcpy(identifier->text, text, size);
    identifier->number = HASH_COUNT(macros->table);
    HASH_ADD_KEYPTR(hh, macros->table, identifier->text, size, identifier);
    return identifier;
}

struct token macros_look_up(struct macros *macros, struct token token)
{
    if (token.kind == TOKEN_NAME)
        token.identifier = macros_identifier(macros, token.text, token.size);
    return token;
}

tokens macros_lex(struct macros *macros, const char *text)
{
    struct spliced source = {.text = arena_keep(&macros->arena, alloc_string(text))};
    struct lexer lexer = lexer_start(&source);
    tokens list = {0};
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        ARRAY_PUSH(&list, macros_look_up(macros, token));
    return list;
}

static void keep_body(struct macros *macros, struct macro *macro)
{
    if (macro->body.items)
        arena_keep(&macros->arena, macro->body.items);
}

static struct definition ask_the_world(struct macros *macros, const struct identifier *identifier,
                                       bool is_in_condition)
{
    struct world_macro answer =
        macros->world->macro(macros->world->context, identifier->text, is_in_condition);
    struct macro *macro = answer.expansion ? new_macro(macros, MACRO_OBJECT) : NULL;
    if (macro) {
        macro->body = macros_lex(macros, answer.expansion);
        keep_body(macros, macro);
    }
    return (struct definition){macro, .doubt = answer.is_doubtful ? identifier->text : NULL};
}

struct definition macros_definition(struct macros *macros, struct identifier *identifier,
                                    bool is_in_condition)
{
    if (identifier->definition.is_the_programs)
        return identifier->definition;
    if (!identifier->is_asked[is_in_condition]) {
        identifier->is_asked[is_in_condition] = true;
        identifier->of_the_world[is_in_condition] =
            ask_the_world(macros, identifier, is_in_condition);
    }
    struct definition definition = identifier->of_the_world[is_in_condition];
    if (identifier->definition.doubt) /* a branch that was guessed away defines it */
        definition.doubt = identifier->definition.doubt;
    return definition;
}

/* Reads from the opening bracket. Gives the token after the closing one, or NULL. */
static const struct token *read_parameters(struct macros *macros, struct macro *macro,
                                           const struct token *at, const struct token *end,
                                           identifiers *parameters)
{
    if (at + 1 < end && token_is(at[1], ")"))
        return at + 2;
    do {
        if (++at == end || macro->is_variadic || parameters->count == MAX_PARAMETERS)
            return NULL;
        struct identifier *parameter = at->identifier;
        at += parameter != NULL;
        macro->is_variadic = at < end && token_is(*at, "...");
        at += macro->is_variadic;
        if (!parameter && macro->is_variadic)
            parameter = macros_identifier(macros, "__VA_ARGS__", strlen("__VA_ARGS__"));
        if (!parameter || at == end)
            return NULL;
        ARRAY_PUSH(parameters, parameter);
        parameter->parameter = (uint16_t)parameters->count;
    } while (token_is(*at, ","));
    return token_is(*at, ")") ? at + 1 : NULL;
}

static bool is_option(const struct macro *macro, struct token token)
{
    return macro->is_variadic && token_is(token, "__VA_OPT__");
}

const struct token *macros_end_of_option(const struct macro *macro, const struct token *at)
{
    const struct token *end = macro->body.items + macro->body.count;
    if (!is_option(macro, *at) || ++at == end || !token_is(*at, "("))
        return NULL;
    for (size_t depth = 0; at < end && !is_option(macro, *at); at++)
        if (!(depth = depth + token_is(*at, "(") - token_is(*at, ")")))
            return at;
    return NULL;
}

static bool is_well_formed(const struct macro *macro)
{
    const tokens *body = &macro->body;
    for (size_t i = 0; i < body->count; i++) {
        bool is_last = i + 1 == body->count;
        if (token_is(body->items[i], "##") && (!i || is_last || token_is(body->items[i + 1], "##")))
            return false;
        const struct token *closing = macros_end_of_option(macro, &body->items[i]);
        if (is_option(macro, body->items[i]) &&
            (!closing || token_is(body->items[i + 2], "##") || token_is(closing[-1], "##")))
            return false;
        if (macro->kind == MACRO_FUNCTION && token_is(body->items[i], "#") &&
            (is_last || !body->items[i + 1].parameter))
            return false;
    }
    return true;
}

const struct macro *macros_parse(struct macros *macros, const struct token *first, size_t count)
{
    const struct token *end = first + count;
    bool is_function = count && token_is(*first, "(") && !first->follows_space;
    struct macro *macro = new_macro(macros, is_function ? MACRO_FUNCTION : MACRO_OBJECT);
    identifiers parameters = {0};
    if (is_function)
        first = read_parameters(macros, macro, first, end, &parameters);
    macro->parameter_count = parameters.count;
    for (const struct token *at = first; at && at < end; at++) {
        struct token token = *at;
        token.parameter = token.identifier ? token.identifier->parameter : 0;
        ARRAY_PUSH(&macro->body, token);
    }
    keep_body(macros, macro);
    ARRAY_FOREACH (parameter, &parameters)
        (*parameter)->parameter = 0;
    ARRAY_FREE(&parameters);
    return first && is_well_formed(macro) ? macro : NULL;
}
