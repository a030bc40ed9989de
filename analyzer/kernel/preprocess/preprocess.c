#include "kernel/preprocess/preprocess.h"

#include "kernel/preprocess/directives.h"
#include "kernel/preprocess/pragmas.h"

/* A file ends the arguments of a macro, so its end is a token too. */
static struct token read_token(void *reader)
{
    struct preprocessor *preprocessor = reader;
    struct expander *expander = &preprocessor->expander;
    while (expander_charge(expander, 1)) {
        struct open_file *file = current_file(preprocessor);
        struct token token = preprocessor->position = lexer_next(&file->lexer);
        struct branch branch = current_branch(preprocessor);
        expander->file_title = file->title;
        expander->line = token.line + file->line_shift;
        if (token.kind == TOKEN_END)
            return token;
        if (token.starts_line && token_is(token, "#")) {
            directives_read(preprocessor);
        } else if (branch.is_taken && !file->is_for_macros) {
            if (branch.doubt)
                expander->doubt = branch.doubt;
            return macros_look_up(&expander->macros, token);
        } else if (branch.doubt && !file->is_for_macros) {
            dependence_skip(&preprocessor->dependence, macros_look_up(&expander->macros, token),
                            branch.doubt);
        }
    }
    return (struct token){0};
}

static bool bracket_follows(void *reader)
{
    struct lexer ahead = current_file(reader)->lexer;
    return token_is(lexer_next(&ahead), "(");
}

static void close_file(struct preprocessor *preprocessor)
{
    if (preprocessor->branches.count > current_file(preprocessor)->outer_branches)
        expander_fail(&preprocessor->expander, "an #if has no #endif");
    if (!preprocessor->expander.error)
        preprocessor->files.count--;
}

static void pass_on(struct preprocessor *preprocessor, struct token token)
{
    struct expander *expander = &preprocessor->expander;
    /* At the start of a line the compiler would take it for a directive. */
    if (token_is(token, "#") && !expander->doubt)
        expander_fail(expander, "a '#' is outside any directive");
    if (token_is(token, "#") || !expander_charge(expander, token.size / 2))
        return;
    dependence_take(&preprocessor->dependence, token, expander->doubt);
    output_token(&preprocessor->output, token, current_file(preprocessor)->lexed->file,
                 expander->origin);
    if (!expander_is_within_macro(expander))
        expander->doubt = NULL;
}

static void read_file(struct preprocessor *preprocessor, const struct source_file *file)
{
    struct expander *expander = &preprocessor->expander;
    directives_open_file(preprocessor, file, false);
    while (preprocessor->files.count && !expander->error) {
        struct token token = expander_next(expander);
        if (token.kind == TOKEN_END)
            close_file(preprocessor);
        else if (token_is(token, "_Pragma"))
            pragmas_read_operator(preprocessor);
        else
            pass_on(preprocessor, token);
    }
}

static void free_lexed_file(struct lexed_file *lexed)
{
    spliced_free(&lexed->spliced);
    free(lexed);
}

struct preprocessed preprocess(const struct world *world, const struct source_file *options,
                               const struct source_file *source)
{
    struct preprocessed result = {.text = g_string_new("")};
    struct preprocessor preprocessor = {.output.text = result.text, .result = &result};
    struct expander *expander = &preprocessor.expander;
    *expander = (struct expander){
        .reader = &preprocessor, .read = read_token, .bracket_follows = bracket_follows};
    macros_start(&expander->macros, world);
    read_file(&preprocessor, options);
    read_file(&preprocessor, source);
    g_string_append_c(result.text, '\n');
    if (expander->error) {
        const struct source_file *file =
            preprocessor.files.count ? current_file(&preprocessor)->lexed->file : source;
        result.error = alloc_format("%s:%u:%u: error: %s", file->title, preprocessor.position.line,
                                    preprocessor.position.column + 1, expander->error);
    }
    result.doubts = dependence_finish(&preprocessor.dependence);
    TABLE_CLEAR(preprocessor.lexed_files, free_lexed_file);
    ARRAY_FREE(&preprocessor.files);
    ARRAY_FREE(&preprocessor.branches);
    expander_free(expander);
    return result;
}

void preprocessed_free(struct preprocessed *result)
{
    free(result->error);
    if (result->text)
        g_string_free(result->text, true);
    ARRAY_FOREACH (renumbering, &result->renumberings)
        free(renumbering->title);
    ARRAY_FREE(&result->renumberings);
    if (result->doubts)
        g_hash_table_destroy(result->doubts);
    free(result->general_doubt);
    *result = (struct preprocessed){0};
}
