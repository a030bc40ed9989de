#include "kernel/kernel.h"

#include "kernel/compile/compile.h"
#include "kernel/compile/origins.h"
#include "kernel/summary.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_FILE_SIZE = 64 << 20 };

struct kernel_analyzer {
    struct compiler compiler;
    struct recipes recipes;
    struct origins origins;
    struct interpreter interpreter;
};

struct kernel_analyzer *kernel_analyzer_new(const struct kernel_options *options)
{
    struct kernel_analyzer *analyzer = NEW(struct kernel_analyzer);
    analyzer->compiler.settings = *options;
    analyzer->origins.remembers = options->follows_the_run;
    return analyzer;
}

static void free_code(struct kernel_code *code)
{
    footprints_forget_code(code);
    checks_free(code->checks);
    summary_free(&code->summary);
    free(code->places);
    ir_free(&code->ir);
    obstacle_free(&code->obstacle);
    free(code->name);
    free(code);
}

static void free_program(struct kernel_program *program)
{
    TABLE_CLEAR(program->codes, free_code);
    compile_forget(program);
    recipe_free(program);
}

void kernel_analyzer_free(struct kernel_analyzer *analyzer)
{
    if (!analyzer)
        return;
    TABLE_CLEAR(analyzer->recipes.table, free_program);
    drivers_free(&analyzer->compiler.drivers);
    origins_free(&analyzer->origins);
    footprints_free(analyzer->interpreter.footprints);
    machine_free(&analyzer->interpreter.machine);
    free(analyzer);
}

void kernel_analyzer_set_time(struct kernel_analyzer *analyzer, uint64_t unix_ns)
{
    analyzer->recipes.now_ns = unix_ns;
}

void kernel_analyzer_recall_answers(struct kernel_analyzer *analyzer, struct trace_bytes answers)
{
    drivers_import(&analyzer->compiler.drivers, answers);
}

struct trace_bytes kernel_analyzer_answers(const struct kernel_analyzer *analyzer)
{
    struct text answers = drivers_export(&analyzer->compiler.drivers);
    return (struct trace_bytes){answers.data, answers.size};
}

struct kernel_program *kernel_program_create(struct kernel_analyzer *analyzer,
                                             const struct trace_program *record)
{
    struct recipes *recipes = &analyzer->recipes;
    if (record->origin == TRACE_FROM_BUILT_IN)
        return recipe_of_kind(recipes, RECIPE_BUILT_IN);
    if (record->is_left_out)
        return recipe_of_kind(recipes, RECIPE_LEFT_OUT);
    if (record->origin != TRACE_FROM_BINARY) {
        enum recipe_kind kind = record->origin == TRACE_FROM_IL ? RECIPE_IL : RECIPE_SOURCE;
        return recipe_intern(recipes,
                             &(struct recipe_parts){.kind = kind, .fields = {record->code}});
    }
    struct kernel_program *origin = NULL;
    for (size_t i = 0; i < record->hashes.count; i++) {
        struct kernel_program *found =
            origins_find(&analyzer->origins, recipes, record->hashes.items[i]);
        /* The binaries for several devices need not come from one program. */
        if (!found || (origin && found != origin))
            return recipe_of_kind(recipes, RECIPE_FOREIGN_BINARY);
        origin = found;
    }
    return origin ? recipe_intern(recipes, &(struct recipe_parts){RECIPE_BINARY, {{0}}, &origin, 1})
                  : recipe_of_kind(recipes, RECIPE_FOREIGN_BINARY);
}

struct kernel_program *kernel_program_specialize(struct kernel_analyzer *analyzer,
                                                 struct kernel_program *program,
                                                 const struct trace_specialize *record)
{
    return recipe_specialize(&analyzer->recipes, program, record);
}

struct kernel_program *kernel_program_build(struct kernel_analyzer *analyzer,
                                            struct kernel_program *program,
                                            const struct trace_build *record,
                                            struct kernel_program *const *inputs,
                                            const struct trace_device *device)
{
    program = recipe_build(&analyzer->recipes, program, record, inputs, device);
    if (analyzer->compiler.settings.asks_ahead)
        compile_ask_ahead(&analyzer->compiler, program);
    return program;
}

void kernel_program_note_creation(struct kernel_analyzer *analyzer, struct kernel_program *program,
                                  struct trace_bytes files_read, uint32_t stack)
{
    if (program->kind == RECIPE_SOURCE && !program->source.locator) {
        struct text files = text_copy(files_read.data, files_read.size);
        program->source.files_read = (struct trace_bytes){files.data, files.size};
        program->source.stack = stack;
        program->source.locator = &analyzer->compiler.settings.locator;
    }
    ARRAY_FOREACH (input, &program->inputs)
        kernel_program_note_creation(analyzer, *input, files_read, stack);
}

void kernel_program_visit_sources(const struct kernel_program *program,
                                  void (*visit)(void *context, const struct kernel_source *source),
                                  void *context)
{
    if (program && program->kind == RECIPE_SOURCE)
        visit(context, &program->source);
    for (size_t i = 0; program && i < program->inputs.count; i++)
        kernel_program_visit_sources(program->inputs.items[i], visit, context);
}

struct kernel_program *kernel_program_share(struct kernel_program *program)
{
    return program ? recipe_share(program) : NULL;
}

void kernel_program_drop(struct kernel_analyzer *analyzer, struct kernel_program *program)
{
    recipe_drop(&analyzer->recipes, program);
}

void kernel_program_note_binary(struct kernel_analyzer *analyzer, struct kernel_program *program,
                                uint64_t hash)
{
    if (program)
        origins_note(&analyzer->origins, program, hash);
}

static struct kernel_program *recipe_of_file(struct recipes *recipes, const char *path,
                                             struct text code, const char *const *options,
                                             size_t option_count)
{
    struct recipe_parts parts = {.kind = RECIPE_SOURCE,
                                 .fields = {{code.data, code.size}, {path, strlen(path)}}};
    struct kernel_program *source = recipe_intern(recipes, &parts);
    ARRAY(char) words = {0};
    for (size_t i = 0; i < option_count; i++)
        for (size_t at = 0, size = strlen(options[i]); at <= size; at++)
            ARRAY_PUSH(&words, options[i][at]);
    char *directory = getcwd(NULL, 0);
    parts = (struct recipe_parts){.kind = RECIPE_COMPILED, .inputs = &source, .input_count = 1};
    parts.fields[FIELD_OPTIONS] = (struct trace_bytes){words.items, words.count};
    parts.fields[FIELD_DIRECTORY] =
        (struct trace_bytes){directory, directory ? strlen(directory) : 0};
    struct kernel_program *program = recipe_intern(recipes, &parts);
    free(directory);
    ARRAY_FREE(&words);
    return program;
}

struct kernel_program *kernel_program_from_file(struct kernel_analyzer *analyzer, const char *path,
                                                const char *const *options, size_t option_count,
                                                char **error)
{
    struct text code = text_read(path, MAX_FILE_SIZE);
    if (!code.data) {
        *error = errno == EFBIG
                     ? alloc_format("%s: larger than %d MiB", path, MAX_FILE_SIZE >> 20)
                     : alloc_format("%s: %s", path,
                                    errno == ESPIPE ? "not a regular file" : strerror(errno));
        return NULL;
    }
    struct kernel_program *program =
        recipe_of_file(&analyzer->recipes, path, code, options, option_count);
    free(code.data);
    struct obstacle obstacle = {0};
    if (compile_names(&analyzer->compiler, program, &obstacle))
        return program;
    *error = obstacle.diagnostics
                 ? alloc_format("%s does not compile\n%s", path, obstacle.diagnostics)
                 : alloc_format("%s: %s; %s", path, obstacle.reason, obstacle.remedy);
    obstacle_free(&obstacle);
    return NULL;
}

const char *kernel_program_kernel(const struct kernel_program *program, size_t index)
{
    return index < program->kernel_names.count ? program->kernel_names.items[index] : NULL;
}

struct kernel_code *kernel_code_find(struct kernel_analyzer *analyzer,
                                     struct kernel_program *program, const char *name)
{
    if (!program)
        program = recipe_of_kind(&analyzer->recipes, RECIPE_UNSEEN);
    if (program->kind == RECIPE_BINARY)
        program = program->inputs.items[0];
    struct kernel_code *code;
    HASH_FIND_STR(program->codes, name, code);
    if (code)
        return code;
    recipe_share(program); /* its code lasts as long as the analyzer */
    code = NEW(struct kernel_code);
    code->name = alloc_string(name);
    code->program = program;
    code->compiler = &analyzer->compiler;
    code->interpreter = &analyzer->interpreter;
    HASH_ADD_KEYPTR(hh, program->codes, code->name, strlen(name), code);
    if (compile_kernel(&analyzer->compiler, program, name, &code->ir, &code->places,
                       &code->obstacle))
        summary_from_ir(code);
    else
        summary_from_declaration(code, program);
    return code;
}

const struct kernel_summary *kernel_summary(const struct kernel_code *code)
{
    return &code->summary;
}
