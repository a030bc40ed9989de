/* This is no parser: it may take too many names for declared, which only spreads doubt further. */
#include "kernel/preprocess/dependence.h"

static bool is_tag_keyword(struct token token)
{
    return token_is_any(token, (const char *[]){"struct", "union", "enum", NULL});
}

/* Whether the token before `next` is a name that the declaration gives to others. */
static bool last_is_declared(const struct declaration_reader *reader, struct token next)
{
    struct token last = reader->last, before = reader->before_last;
    if (!last.identifier || next.kind != TOKEN_MARK || token_is(next, "*") ||
        token_is(last, "void") || is_tag_keyword(last))
        return false;
    if (token_is(next, "{") && is_tag_keyword(before))
        return true;
    if (reader->braces)
        return reader->braces == reader->enumeration &&
               (token_is(before, "{") || token_is(before, ","));
    if (reader->is_initialiser)
        return false;
    return !reader->brackets || reader->is_in_declarator;
}

/* Gives whether the mark ends the declaration. */
static bool read_mark(struct declaration_reader *reader, char mark)
{
    bool is_outermost = !reader->braces && !reader->brackets;
    if (mark == '(' || mark == '[') {
        reader->brackets++;
    } else if (mark == ')' || mark == ']') {
        reader->brackets -= reader->brackets > 0;
    } else if (mark == '{') {
        if (is_outermost)
            reader->is_function = token_is(reader->last, ")") && !reader->is_initialiser;
        reader->braces++;
        if (token_is(reader->last, "enum") || token_is(reader->before_last, "enum"))
            reader->enumeration = reader->braces;
    } else if (mark == '}') {
        if (reader->enumeration == reader->braces)
            reader->enumeration = 0;
        reader->braces -= reader->braces > 0;
        return !reader->braces && reader->is_function;
    } else if (is_outermost && (mark == '=' || mark == ',')) {
        reader->is_initialiser = mark == '=';
    }
    return is_outermost && mark == ';';
}

/* Gives the name that has turned out to be declared, or NULL. */
static const struct identifier *read_token(struct declaration_reader *reader, struct token token)
{
    reader->is_begun = true;
    if (reader->attribute) {
        reader->attribute = reader->attribute + token_is(token, "(") - token_is(token, ")");
        reader->attribute *= reader->attribute > 1;
        return NULL;
    }
    if (token_is(token, "__attribute__") || token_is(token, "__attribute")) {
        reader->attribute = 1;
        return NULL;
    }
    const struct identifier *declared =
        last_is_declared(reader, token) ? reader->last.identifier : NULL;
    if (token.kind == TOKEN_MARK)
        reader->is_in_declarator =
            token_is(token, "*") && (reader->is_in_declarator || token_is(reader->last, "("));
    if (token.kind == TOKEN_MARK && token.size == 1 && read_mark(reader, *token.text)) {
        *reader = (struct declaration_reader){0};
    } else {
        reader->before_last = reader->last;
        reader->last = token;
    }
    return declared;
}

static void note_user(struct dependence *dependence, const struct identifier *name, size_t user)
{
    while (dependence->users.count <= name->number)
        ARRAY_PUSH(&dependence->users, (declaration_numbers){0});
    declaration_numbers *users = &dependence->users.items[name->number];
    if (!users->count || users->items[users->count - 1] != user)
        ARRAY_PUSH(users, user);
}

static void begin_declaration(struct dependence *dependence)
{
    ARRAY_PUSH(&dependence->declarations,
               (struct outer_declaration){dependence->declared.count, NULL});
}

static struct outer_declaration *current(struct dependence *dependence)
{
    if (!dependence->declarations.count)
        begin_declaration(dependence);
    return &dependence->declarations.items[dependence->declarations.count - 1];
}

void dependence_take(struct dependence *dependence, struct token token, const char *doubt)
{
    struct outer_declaration *declaration = current(dependence);
    if (doubt)
        declaration->doubt = doubt;
    if (token.identifier)
        note_user(dependence, token.identifier, dependence->declarations.count - 1);
    const struct identifier *declared = read_token(&dependence->taken, token);
    if (declared)
        ARRAY_PUSH(&dependence->declared, declared);
    if (!dependence->taken.is_begun)
        begin_declaration(dependence);
    dependence->guessed_away = dependence->taken;
}

static GHashTable *doubts_of(struct dependence *dependence)
{
    if (!dependence->doubts)
        dependence->doubts = g_hash_table_new_full(g_str_hash, g_str_equal, free, free);
    return dependence->doubts;
}

/* False if the name had a doubt already. */
static bool doubt_name(struct dependence *dependence, const char *name, const char *doubt)
{
    return !g_hash_table_contains(doubts_of(dependence), name) &&
           g_hash_table_insert(dependence->doubts, alloc_string(name), alloc_string(doubt));
}

void dependence_skip(struct dependence *dependence, struct token token, const char *doubt)
{
    if (dependence->taken.is_begun)
        current(dependence)->doubt = doubt;
    const struct identifier *declared = read_token(&dependence->guessed_away, token);
    if (declared && doubt_name(dependence, declared->text, doubt))
        ARRAY_PUSH(&dependence->guessed_names, declared);
}

void dependence_end_skip(struct dependence *dependence, const char *doubt)
{
    /* What it left unfinished would have become part of the next declaration. */
    if (dependence->guessed_away.is_begun && !dependence->taken.is_begun)
        current(dependence)->doubt = doubt;
    dependence->guessed_away = dependence->taken;
}

static void doubt_users(struct dependence *dependence, const struct identifier *name,
                        declaration_numbers *pending)
{
    if (name->number >= dependence->users.count)
        return;
    ARRAY_FOREACH (user, &dependence->users.items[name->number]) {
        struct outer_declaration *declaration = &dependence->declarations.items[*user];
        if (!declaration->doubt) {
            declaration->doubt = g_hash_table_lookup(dependence->doubts, name->text);
            ARRAY_PUSH(pending, *user);
        }
    }
}

static void spread(struct dependence *dependence)
{
    size_t count = dependence->declarations.count;
    declaration_numbers pending = {0};
    for (size_t i = 0; i < count; i++)
        if (dependence->declarations.items[i].doubt)
            ARRAY_PUSH(&pending, i);
    ARRAY_FOREACH (name, &dependence->guessed_names)
        doubt_users(dependence, *name, &pending);
    begin_declaration(dependence);
    while (pending.count) {
        const struct outer_declaration *declaration =
            &dependence->declarations.items[pending.items[--pending.count]];
        for (size_t i = declaration->first_name; i < declaration[1].first_name; i++)
            if (doubt_name(dependence, dependence->declared.items[i]->text, declaration->doubt))
                doubt_users(dependence, dependence->declared.items[i], &pending);
    }
    ARRAY_FREE(&pending);
}

GHashTable *dependence_finish(struct dependence *dependence)
{
    spread(dependence);
    ARRAY_FOREACH (users, &dependence->users)
        ARRAY_FREE(users);
    ARRAY_FREE(&dependence->users);
    ARRAY_FREE(&dependence->declarations);
    ARRAY_FREE(&dependence->declared);
    ARRAY_FREE(&dependence->guessed_names);
    return doubts_of(dependence);
}
