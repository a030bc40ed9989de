#include "kernel/compile/unit.h"

#include "kernel/compile/spirv.h"
#include "kernel/compile/tools.h"

static void add_words(strings *arguments, const char *words)
{
    for (; *(words += strspn(words, " ")); words += strcspn(words, " "))
        strings_add(arguments, "%.*s", (int)strcspn(words, " "), words);
}

static strings clang_arguments(const struct build_options *options)
{
    strings arguments = {0};
    /* Without -O1 clang leaves out the bodies of inline functions, and with its passes it would
     * optimise. The compiler runs in the driver's process, which the limits then cover. */
    add_words(&arguments,
              "-x cl -O1 -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers "
              "-gline-tables-only -fdebug-compilation-dir=. -fno-discard-value-names "
              "-Wno-everything -fintegrated-cc1 -fno-crash-diagnostics -fno-trigraphs "
              "-emit-llvm -c -o - -");
    ARRAY_FOREACH (argument, &options->for_clang)
        strings_add(&arguments, "%s", *argument);
    /* No clang that clrace takes knows 3.1, whose language is 3.0's with more features required. */
    if (options->version)
        strings_add(&arguments, "-cl-std=%s",
                    strcmp(options->version, "CL3.1") ? options->version : "CL3.0");
    return arguments;
}

static void retitle(struct text *diagnostics, const struct includes *includes)
{
    GString *text = g_string_new(diagnostics->data);
    ARRAY_FOREACH (file, &includes->files)
        g_string_replace(text, (*file)->file.alias, (*file)->file.title, 0);
    free(diagnostics->data);
    *diagnostics = text_take(text);
}

/* Drivers accept more than the version that OpenCL makes the default, and declare functions that
 * clang knows only from its full header. The macros are settled, so no attempt changes the code. */
static void compile_leniently(struct unit *unit, bool caches)
{
    static const char *const attempts[] = {"-include opencl-c.h", "-cl-std=CL3.0", "-cl-std=CL2.0"};
    const struct translation *translation = &unit->translation;
    struct text source = {translation->result.text->str, translation->result.text->len};
    strings arguments = clang_arguments(&translation->options);
    struct tool_result result = tools_run_once(TOOL_CLANG, &arguments, source, caches);
    size_t count = translation->options.version ? 1 : COUNT_OF(attempts);
    for (size_t i = 0; i < count && result.outcome == SANDBOX_FAILED; i++) {
        add_words(&arguments, attempts[i]);
        struct tool_result other = tools_run_once(TOOL_CLANG, &arguments, source, caches);
        bool is_better = other.outcome == SANDBOX_DONE;
        free(is_better ? result.text.data : other.text.data);
        result = is_better ? other : result;
    }
    if (result.outcome != SANDBOX_DONE)
        retitle(&result.text, &translation->includes);
    unit->bitcode = tools_output(TOOL_CLANG, result, &unit->obstacle);
    strings_free(&arguments);
}

static void compile_source(struct unit *unit, struct compiler *compiler,
                           const struct kernel_program *build)
{
    translation_make(&unit->translation, compiler, build);
    struct preprocessed *result = &unit->translation.result;
    bool is_sound = includes_are_sound(&unit->translation.includes, &unit->obstacle);
    if (result->error)
        obstacle_quote(&unit->obstacle,
                       strstr(result->error, "file not found")
                           ? "name the folder that holds the file with --search-path"
                           : "keep the program to standard OpenCL C",
                       "the program cannot be preprocessed", result->error);
    else if (is_sound)
        compile_leniently(unit, compiler->settings.caches);
    g_string_free(result->text, true);
    result->text = NULL;
}

static void translate_spirv(struct unit *unit, const struct kernel_program *il, bool caches)
{
    struct text code = spirv_specialized(il);
    strings arguments = {0};
    add_words(&arguments, "-r --spirv-target-env=CL2.0 -o - /proc/self/fd/0");
    unit->bitcode = tools_output(TOOL_SPIRV, tools_run_once(TOOL_SPIRV, &arguments, code, caches),
                                 &unit->obstacle);
    strings_free(&arguments);
    free(code.data);
}

const struct unit *unit_of(struct compiler *compiler, struct kernel_program *build)
{
    if (build->unit)
        return build->unit;
    build->unit = NEW(struct unit);
    if (build->inputs.items[0]->kind == RECIPE_SOURCE)
        compile_source(build->unit, compiler, build);
    else
        translate_spirv(build->unit, build->inputs.items[0], compiler->settings.caches);
    return build->unit;
}

void unit_free(struct unit *unit)
{
    if (!unit)
        return;
    obstacle_free(&unit->obstacle);
    free(unit->bitcode.data);
    translation_free(&unit->translation);
    free(unit);
}

static const char *doubt_about(const struct translation *translation, const char *name)
{
    const struct preprocessed *result = &translation->result;
    if (!result->doubts || result->general_doubt)
        return result->general_doubt;
    /* In C++ a declaration can take effect without being named. */
    if (name && !build_options_are_cpp(&translation->options))
        return g_hash_table_lookup(result->doubts, name);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, result->doubts);
    void *doubt = NULL;
    g_hash_table_iter_next(&iterator, NULL, &doubt);
    return doubt;
}

bool unit_is_sure(const struct unit *unit, const char *name, struct obstacle *obstacle)
{
    const struct includes *includes = &unit->translation.includes;
    /* A file by itself is compiled for no driver in particular. */
    if (!includes->build || includes->build->inputs.items[0]->fields[FIELD_PATH].size)
        return true;
    const char *doubt = doubt_about(&unit->translation, name);
    return !doubt ||
           obstacle_set(obstacle,
                        "use clrace run or clrace record, with the same drivers and variables as "
                        "the program, so that it can ask the driver",
                        "the kernel depends on what the driver made of %.200s, and %s", doubt,
                        driver_excuse(unit->translation.driver));
}
