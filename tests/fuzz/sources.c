/* The parsers of what surrounds a kernel's source. The first byte chooses one, and it gets the
 * rest. Nothing that they pass on may lead the compiler or the driver to a file. */
#include "kernel/compile/declarations.h"
#include "kernel/compile/options.h"
#include "kernel/compile/probe.h"
#include "kernel/compile/spirv.h"
#include "kernel/execute/protocol/messages.h"
#include "kernel/preprocess/lexer.h"
#include "kernel/preprocess/preprocess.h"
#include "symbols/gist.h"
#include "target.h"

size_t fuzz_finding_count; /* here, the inputs that were accepted */

static struct world_macro macro_of(void *context, const char *name, bool is_in_condition)
{
    (void)context, (void)is_in_condition;
    return (struct world_macro){*name == '_' ? "1" : NULL, *name == 'U'};
}

static void foresee(void *context, const char *name)
{
    (void)context, (void)name;
}

static struct world_file include(void *header, struct inclusion inclusion)
{
    return (struct world_file){*inclusion.name == 'h' ? header : NULL, *inclusion.name == 'U'};
}

static struct world_macro has_include(void *header, struct inclusion inclusion)
{
    return (struct world_macro){include(header, inclusion).file ? "1" : NULL, false};
}

static void check_directives(const GString *output)
{
    struct spliced source = spliced_from(output->str, output->len);
    struct lexer lexer = lexer_start(&source);
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        if (token.starts_line && token_is(token, "#") &&
            !token_is_any(lexer_next(&lexer), (const char *[]){"line", "undef", "pragma", NULL}))
            abort();
    spliced_free(&source);
}

static bool try_preprocessing(struct text text)
{
    static const char guarded[] = "#ifndef H\n#define H(x) x ## x\nint h;\n#endif\n";
    struct source_file header = {"h", "h", guarded, sizeof guarded - 1};
    struct world world = {&header, macro_of, foresee, include, has_include};
    struct preprocessed result =
        preprocess(&world, &(struct source_file){"options", "options", "", 0},
                   &(struct source_file){"main", "main", text.data, text.size});
    bool is_accepted = !result.error;
    if (is_accepted)
        check_directives(result.text);
    preprocessed_free(&result);
    return is_accepted;
}

static bool try_options(struct text text)
{
    static char nothing[1];
    struct kernel_program build = {0};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        build.fields[i].data = nothing;
    build.fields[FIELD_OPTIONS] = build.fields[FIELD_VERSION] = text;
    build.fields[FIELD_EXTENSIONS] = text;
    struct build_options options = build_options_read(&build);
    ARRAY_FOREACH (argument, &options.for_clang)
        if (**argument != '-' || g_str_has_prefix(*argument, "-I") ||
            g_str_has_prefix(*argument, "-include"))
            abort();
    bool is_accepted = options.definitions.count;
    build_options_free(&options);
    return is_accepted;
}

static bool try_probe(struct text text)
{
    if (probe_is_fit(text.data) && strpbrk(text.data, "\n\r\\#\""))
        abort();
    strings answers = probe_read(text.data, 2);
    size_t count = answers.count;
    if (count != 0 && count != 2)
        abort();
    strings_free(&answers);
    return count;
}

static bool try_declarations(struct text text)
{
    size_t count;
    struct kernel_parameter *parameters = declarations_read(text.data, "k", &count);
    for (size_t i = 0; i < count; i++)
        free((char *)parameters[i].name);
    free(parameters);
    return count;
}

static bool try_spirv(struct text text)
{
    struct recipe_constant constant = {1, UINT64_MAX};
    struct kernel_program il = {.kind = RECIPE_IL, .fields[FIELD_CODE] = text}, *input = &il;
    struct text code = spirv_specialized(
        &(struct kernel_program){.kind = RECIPE_SPECIALIZED,
                                 .fields[FIELD_CODE] = {(char *)&constant, sizeof constant},
                                 .inputs = {&input, 1, 1}});
    bool has_changed = memcmp(code.data, text.data, text.size) != 0;
    free(code.data);
    return has_changed;
}

static bool try_gist(struct text text)
{
    struct gist file = gist_of(text.data, text.size), program = gist_of(text.data, text.size / 2);
    struct gist_match match = gist_find(&file, &program, 1);
    if (match.line >= file.line_starts.count && match.line)
        abort();
    gist_free(&file);
    gist_free(&program);
    return match.line;
}

static bool try_reply(struct text text)
{
    struct wire wire = {.bytes = {text.data, text.size, text.size}, .is_reading = true};
    messages_reply(&wire, &(struct execute_result){0}, 1);
    if (wire.read_so_far > text.size && !wire.is_broken)
        abort();
    return !wire.is_broken;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        char letter;
        bool (*parse)(struct text);
    } parsers[] = {{'o', try_options}, {'p', try_probe}, {'d', try_declarations},
                   {'s', try_spirv},   {'g', try_gist},  {'r', try_reply}};
    if (!size)
        return 0;
    bool (*parse)(struct text) = try_preprocessing;
    for (size_t i = 0; i < COUNT_OF(parsers); i++)
        if (parsers[i].letter == (char)*data)
            parse = parsers[i].parse;
    struct text text = text_copy(data + 1, size - 1);
    fuzz_finding_count += parse(text);
    free(text.data);
    return 0;
}
