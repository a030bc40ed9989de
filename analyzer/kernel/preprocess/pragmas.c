#include "kernel/preprocess/pragmas.h"

static void move_definition(struct preprocessor *preprocessor, struct token quoted, bool pushes)
{
    struct identifier *name =
        macros_identifier(&preprocessor->expander.macros, quoted.text + 1, quoted.size - 2);
    if (pushes)
        ARRAY_PUSH(&name->pushed, name->definition);
    else if (name->pushed.count)
        name->definition = name->pushed.items[--name->pushed.count];
}

static void pass_on(struct preprocessor *preprocessor, const struct token *first, size_t count)
{
    char *text = tokens_spell(first, count);
    output_directive(&preprocessor->output, "pragma", text);
    free(text);
}

static void pass_on_expanded(struct preprocessor *preprocessor, const struct token *first,
                             size_t count)
{
    tokens list = expander_expand(&preprocessor->expander, first, count);
    doubt_everything(preprocessor, preprocessor->expander.doubt);
    pass_on(preprocessor, list.items, list.count);
    ARRAY_FREE(&list);
}

void pragmas_apply(struct preprocessor *preprocessor, const struct token *first, size_t count)
{
    if (!count)
        return;
    struct branch branch = current_branch(preprocessor);
    bool moves = token_is_any(*first, (const char *[]){"push_macro", "pop_macro", NULL}) &&
                 count == 4 && first[2].kind == TOKEN_QUOTED && first[2].size > 2;
    bool changes_declarations =
        token_is(*first, "pack") ||
        (token_is(*first, "clang") && count > 1 && token_is(first[1], "attribute"));
    if (moves || changes_declarations)
        doubt_everything(preprocessor, branch.doubt);
    if (!branch.is_taken)
        return;
    if (token_is(*first, "once")) {
        current_file(preprocessor)->lexed->is_once = true;
    } else if (moves) {
        move_definition(preprocessor, first[2], token_is(*first, "push_macro"));
    } else if (changes_declarations) {
        pass_on_expanded(preprocessor, first, count);
    } else if (token_is(*first, "OPENCL") || token_is(*first, "STDC")) {
        pass_on(preprocessor, first, count);
    }
}

void pragmas_read_operator(struct preprocessor *preprocessor)
{
    struct expander *expander = &preprocessor->expander;
    bool opens = token_is(expander_next(expander), "(");
    struct token quoted = expander_next(expander);
    if (!opens || quoted.kind != TOKEN_QUOTED || !token_is(expander_next(expander), ")")) {
        expander_fail(expander, "_Pragma takes one string");
        return;
    }
    GString *text = g_string_new("");
    for (size_t i = 1; i + 1 < quoted.size; i++) {
        i += quoted.text[i] == '\\' && strchr("\"\\", quoted.text[i + 1]);
        g_string_append_c(text, quoted.text[i]);
    }
    tokens list = macros_lex(&expander->macros, text->str);
    if (expander_charge(expander, text->len))
        pragmas_apply(preprocessor, list.items, list.count);
    ARRAY_FREE(&list);
    g_string_free(text, true);
}
