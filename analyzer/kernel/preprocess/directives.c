#include "kernel/preprocess/directives.h"

#include "kernel/preprocess/condition.h"
#include "kernel/preprocess/pragmas.h"

enum { MAX_INCLUDE_DEPTH = 200, MAX_LINE_TOKENS = 1 << 20 };

struct directive {
    struct token name;
    const struct token *operands; /* followed by a TOKEN_END */
    size_t count;
};

static const char *either(const char *doubt, const char *other)
{
    return doubt ? doubt : other;
}

static struct truth test(struct preprocessor *preprocessor, struct directive directive)
{
    if (token_is(directive.name, "else"))
        return (struct truth){.holds = true};
    if (token_is(directive.name, "if") || token_is(directive.name, "elif"))
        return condition_evaluate(&preprocessor->expander, current_file(preprocessor)->lexed->file,
                                  directive.operands, directive.count);
    struct truth truth = condition_is_defined(&preprocessor->expander, *directive.operands);
    truth.holds ^= token_is(directive.name, "ifndef") || token_is(directive.name, "elifndef");
    return truth;
}

static void foresee(const struct preprocessor *preprocessor, struct directive directive)
{
    const struct world *world = preprocessor->expander.macros.world;
    for (const struct token *token = directive.operands; token->kind != TOKEN_END; token++)
        if (token->identifier && !token->identifier->definition.is_the_programs)
            world->foresee(world->context, token->identifier->text);
}

/* Starts the branch after `branch`, which is not on the stack. */
static void enter_branch(struct preprocessor *preprocessor, struct branch branch,
                         struct directive directive)
{
    struct branch outer = current_branch(preprocessor);
    branch.is_taken = false;
    branch.doubt = NULL;
    if (branch.has_else) {
        expander_fail(&preprocessor->expander, "a branch follows #else");
    } else if (outer.is_taken && !branch.one_is_taken) {
        struct truth truth = test(preprocessor, directive);
        branch.is_taken = branch.one_is_taken = truth.holds;
        branch.one_is_sure = truth.holds && !truth.doubt;
        branch.earlier_doubt = either(branch.earlier_doubt, truth.doubt);
        if (truth.holds || truth.doubt)
            branch.doubt = either(branch.earlier_doubt, outer.doubt);
    } else if (!branch.one_is_sure) {
        branch.doubt = either(branch.earlier_doubt, outer.doubt);
        if (branch.doubt)
            foresee(preprocessor, directive);
    }
    branch.has_else = token_is(directive.name, "else");
    ARRAY_PUSH(&preprocessor->branches, branch);
}

static void on_if(struct preprocessor *preprocessor, struct directive directive)
{
    enter_branch(preprocessor, (struct branch){0}, directive);
}

static void on_branch_end(struct preprocessor *preprocessor, struct directive directive)
{
    if (preprocessor->branches.count == current_file(preprocessor)->outer_branches) {
        expander_fail(&preprocessor->expander, "#%s has no #if", directive.name.identifier->text);
        return;
    }
    struct branch branch = preprocessor->branches.items[--preprocessor->branches.count];
    if (!branch.is_taken && branch.doubt && current_branch(preprocessor).is_taken) {
        dependence_end_skip(&preprocessor->dependence, branch.doubt);
        preprocessor->gaps++;
    }
    if (!token_is(directive.name, "endif"))
        enter_branch(preprocessor, branch, directive);
}

static void on_define(struct preprocessor *preprocessor, struct directive directive)
{
    struct branch branch = current_branch(preprocessor);
    struct identifier *name = directive.operands->identifier;
    if (!branch.is_taken) {
        if (name)
            name->definition.doubt = branch.doubt;
        return;
    }
    bool defines = token_is(directive.name, "define");
    const struct macro *macro = name && defines
                                    ? macros_parse(&preprocessor->expander.macros,
                                                   directive.operands + 1, directive.count - 1)
                                    : NULL;
    if (!name || (defines && !macro)) {
        expander_fail(&preprocessor->expander, "the macro is malformed");
        return;
    }
    /* The compiler's header may define it too, and the name may now be used for something else. */
    if (!name->definition.is_the_programs && !defines)
        output_directive(&preprocessor->output, "undef", name->text);
    name->definition = (struct definition){macro, true, branch.doubt};
}

void directives_open_file(struct preprocessor *preprocessor, const struct source_file *file,
                          bool is_for_macros)
{
    struct lexed_file *lexed;
    HASH_FIND_PTR(preprocessor->lexed_files, &file, lexed);
    if (!lexed) {
        lexed = NEW(struct lexed_file);
        *lexed = (struct lexed_file){.file = file, .spliced = spliced_from(file->text, file->size)};
        HASH_ADD_PTR(preprocessor->lexed_files, file, lexed);
    }
    /* In text that is guessed away, no include guard stops a file from including itself. */
    size_t gap = current_branch(preprocessor).is_taken ? 0 : preprocessor->gaps + 1;
    if (lexed->is_once || (gap && lexed->last_gap == gap))
        return;
    lexed->last_gap = gap;
    if (preprocessor->files.count > MAX_INCLUDE_DEPTH)
        expander_fail(&preprocessor->expander, "includes are nested over %d deep",
                      MAX_INCLUDE_DEPTH);
    else if (expander_charge(&preprocessor->expander, file->size / 16))
        ARRAY_PUSH(&preprocessor->files,
                   (struct open_file){lexed, lexer_start(&lexed->spliced),
                                      preprocessor->branches.count, is_for_macros, file->title, 0});
}

static void on_include(struct preprocessor *preprocessor, struct directive directive)
{
    struct expander *expander = &preprocessor->expander;
    const struct world *world = expander->macros.world;
    const char *earlier_doubt = expander->doubt, *doubt = current_branch(preprocessor).doubt;
    expander->doubt = NULL;
    expander_open(expander, directive.operands, directive.count);
    struct inclusion inclusion =
        condition_read_inclusion(expander, current_file(preprocessor)->lexed->file);
    expander_close(expander);
    inclusion.is_next = token_is(directive.name, "include_next");
    struct world_file found = {0};
    if (inclusion.name)
        found = world->include(world->context, inclusion);
    /* There is no telling what is in a file that was not read. */
    doubt_everything(preprocessor, found.is_doubtful ? inclusion.name : expander->doubt);
    if (found.file)
        directives_open_file(preprocessor, found.file,
                             current_file(preprocessor)->is_for_macros ||
                                 token_is(directive.name, "imacros"));
    else if (doubt || expander->doubt)
        doubt_everything(preprocessor, doubt);
    else if (inclusion.name)
        expander_fail(expander, "'%.200s' file not found", inclusion.name);
    else
        expander_fail(expander, "#include names no file");
    expander->doubt = earlier_doubt;
}

static void on_line(struct preprocessor *preprocessor, struct directive directive)
{
    if (!current_branch(preprocessor).is_taken)
        return;
    const char *earlier_doubt = preprocessor->expander.doubt;
    tokens list = expander_expand(&preprocessor->expander, directive.operands, directive.count);
    preprocessor->expander.doubt = earlier_doubt;
    struct open_file *file = current_file(preprocessor);
    if (list.count && list.items[0].kind == TOKEN_NUMBER) {
        struct renumbering renumbering = {file->lexed->file, file->lexer.line + 1,
                                          (uint32_t)strtoul(list.items[0].text, NULL, 10), NULL};
        renumbering.title = list.count > 1 && list.items[1].size > 2
                                ? alloc_format("%.*s", (int)MIN(list.items[1].size - 2, PATH_MAX),
                                               list.items[1].text + 1)
                                : alloc_string(file->title);
        file->title = renumbering.title;
        file->line_shift = renumbering.to - renumbering.from;
        expander_charge(&preprocessor->expander, strlen(renumbering.title));
        ARRAY_PUSH(&preprocessor->result->renumberings, renumbering);
    } else {
        expander_fail(&preprocessor->expander, "#line gives no number");
    }
    ARRAY_FREE(&list);
}

static void on_pragma(struct preprocessor *preprocessor, struct directive directive)
{
    pragmas_apply(preprocessor, directive.operands, directive.count);
}

/* In a doubtful branch it shows that the guess is wrong, which changes nothing that is sure. */
static void on_error(struct preprocessor *preprocessor, struct directive directive)
{
    if (current_branch(preprocessor).doubt)
        return;
    char *message = tokens_spell(directive.operands, directive.count);
    expander_fail(&preprocessor->expander, "%.300s", message);
    free(message);
}

static void on_remark(struct preprocessor *preprocessor, struct directive directive)
{
    (void)preprocessor, (void)directive;
}

static void on_unknown(struct preprocessor *preprocessor, struct directive directive)
{
    doubt_everything(preprocessor, current_branch(preprocessor).doubt);
    if (!current_branch(preprocessor).doubt)
        expander_fail(&preprocessor->expander, "#%.*s is no directive of OpenCL C",
                      (int)MIN(directive.name.size, 100), directive.name.text);
}

static const struct directive_handler {
    const char *names[6];
    void (*handle)(struct preprocessor *preprocessor, struct directive directive);
    bool is_always_read; /* also in a branch that is surely not taken */
} handlers[] = {
    {{"if", "ifdef", "ifndef"}, on_if, true},
    {{"elif", "elifdef", "elifndef", "else", "endif"}, on_branch_end, true},
    {{"define", "undef"}, on_define, false},
    {{"include", "include_next", "imacros"}, on_include, false},
    {{"line"}, on_line, false},
    {{"pragma"}, on_pragma, false},
    {{"error"}, on_error, false},
    {{"", "warning", "ident"}, on_remark, false},
    {{NULL}, on_unknown, false},
};

void directives_read(struct preprocessor *preprocessor)
{
    struct expander *expander = &preprocessor->expander;
    struct lexer *lexer = &current_file(preprocessor)->lexer;
    tokens line = {0};
    do
        ARRAY_PUSH(&line, macros_look_up(&expander->macros, lexer_next_in_line(lexer)));
    while (line.items[line.count - 1].kind != TOKEN_END && line.count < MAX_LINE_TOKENS);
    if (line.count == MAX_LINE_TOKENS)
        expander_fail(expander, "a directive has over %d million tokens", MAX_LINE_TOKENS >> 20);
    struct directive directive = {line.items[0], line.items, line.count - 1};
    if (directive.name.kind == TOKEN_NUMBER)
        directive.name = (struct token){.text = "line", .size = strlen("line")};
    else if (directive.count)
        directive.operands++, directive.count--;
    preprocessor->position = *directive.operands;
    const struct directive_handler *handler = handlers;
    while (*handler->names && !token_is_any(directive.name, handler->names))
        handler++;
    struct branch branch = current_branch(preprocessor);
    if (expander_charge(expander, line.count) &&
        (handler->is_always_read || branch.is_taken || branch.doubt))
        handler->handle(preprocessor, directive);
    ARRAY_FREE(&line);
}
