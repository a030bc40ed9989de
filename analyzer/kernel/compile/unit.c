#include "kernel/compile/unit.h"

#include "kernel/compile/options.h"
#include "kernel/compile/sandbox.h"
#include "kernel/compile/spirv.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

enum { MAX_INCLUDED_BYTES = 64 << 20 };

/* Deep enough for the name of an embedded header to start with a few "../". */
#define HEADER_FOLDER "embedded/a/b/c/d/"

struct job {
    const struct kernel_program *build;
    const struct kernel_options *options;
    struct unit *unit;
    char *folder;
    strings arguments;
};

static void add_words(strings *arguments, const char *words)
{
    for (; *(words += strspn(words, " ")); words += strcspn(words, " "))
        strings_add(arguments, "%.*s", (int)strcspn(words, " "), words);
}

static void add_file(struct unit *unit, const char *name, const char *title, struct text text)
{
    ARRAY_PUSH(&unit->files, (struct unit_file){alloc_string(name), alloc_string(title), text});
}

static bool write_headers(struct job *job)
{
    struct text names = job->build->fields[FIELD_HEADER_NAMES];
    const char *name = names.data;
    for (size_t i = 1; i < job->build->inputs.count && name < names.data + names.size;
         i++, name += strlen(name) + 1) {
        const struct kernel_program *header = job->build->inputs.items[i];
        struct text text = header->fields[FIELD_CODE];
        char *path = alloc_format(HEADER_FOLDER "%s", name);
        bool is_usable = header->kind == RECIPE_SOURCE && *name != '/';
        if (is_usable && sandbox_write(job->folder, path, text))
            add_file(job->unit, path, name, text_copy(text.data, text.size));
        else if (!is_usable || errno != EEXIST) /* of several with one name, the first counts */
            obstacle_set(&job->unit->obstacle, "give embedded headers plain relative names",
                         "the program's embedded header %.200s cannot be used", name);
        free(path);
    }
    return !job->unit->obstacle.reason;
}

/* A copy under a search path is as new as the copying, and the user vouches for it. */
static bool is_under_search_path(const struct kernel_options *options, const char *path)
{
    bool is_under = false;
    for (size_t i = 0; i < options->search_path_count && !is_under; i++) {
        char *root = realpath(options->search_paths[i], NULL);
        is_under = root && g_str_has_prefix(path, root) && path[strlen(root)] == '/';
        free(root);
    }
    return is_under;
}

static void check_unchanged(struct job *job, const char *path)
{
    struct stat status;
    if (!job->build->made_ns || stat(path, &status) != 0)
        return;
    uint64_t changed_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    if (changed_ns <= job->build->made_ns || is_under_search_path(job->options, path))
        return;
    obstacle_set(
        &job->unit->obstacle,
        job->build->fields[FIELD_EARLIER_RUN].size
            ? "empty the program's cache of binaries, so that it builds from source again"
            : "record again, or vouch for the file by naming its folder with --search-path",
        "the program includes %s, which has changed since it was built", path);
}

static void read_includes(struct job *job)
{
    struct text list = sandbox_read(job->folder, "includes");
    size_t room = MAX_INCLUDED_BYTES;
    char *rest = list.data;
    for (char *path; (path = strsep(&rest, "\n"));) {
        bool is_new = *path == '/' && !strstr(path, "/include/opencl-c");
        ARRAY_FOREACH (file, &job->unit->files)
            is_new = is_new && strcmp(file->name, path) != 0;
        if (!is_new)
            continue;
        struct text text = text_read(path, room);
        room -= text.size;
        add_file(job->unit, path, path, text);
        check_unchanged(job, path);
    }
    free(list.data);
}

static void prepare_arguments(struct job *job, const char *source)
{
    /* Without -O1 clang leaves out the bodies of inline functions, and with its passes it would
     * optimise. The compiler runs in the driver's process, which the limits then cover. */
    add_words(&job->arguments,
              "-x cl -O1 -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers "
              "-gline-tables-only -fdebug-compilation-dir=. -fno-discard-value-names "
              "-Wno-everything -fintegrated-cc1 -fno-crash-diagnostics "
              "-Xclang -disable-pragma-debug-crash -Xclang -header-include-file -Xclang includes "
              "-emit-llvm -c -o output -I" HEADER_FOLDER);
    strings_add(&job->arguments, "%s", source);
    const char *path = job->build->inputs.items[0]->fields[FIELD_PATH].data;
    char *real = *path ? realpath(path, NULL) : NULL;
    if (real)
        strings_add(&job->arguments, "-iquote%.*s/", (int)(strrchr(real, '/') - real), real);
    free(real);
}

/* Drivers accept more than the version that OpenCL makes the default, and declare functions that
 * clang knows only from its full header. */
static void compile_leniently(struct job *job)
{
    static const char *const attempts[] = {"-include opencl-c.h", "-cl-std=CL3.0", "-cl-std=CL2.0"};
    struct unit *unit = job->unit;
    unit->bitcode = tools_run(TOOL_CLANG, job->folder, &job->arguments, &unit->obstacle);
    for (size_t i = 0; i < (options_choose_version(job->build) ? 1 : COUNT_OF(attempts)); i++) {
        if (!unit->obstacle.diagnostics || strstr(unit->obstacle.diagnostics, "file not found"))
            return;
        add_words(&job->arguments, attempts[i]);
        unit->bitcode = tools_run(TOOL_CLANG, job->folder, &job->arguments, &unit->obstacle);
        if (unit->bitcode.data)
            obstacle_free(&unit->obstacle);
    }
}

/* An argument would be too early to undo what clang's header defines. */
static void compile_without_unsupported(struct job *job)
{
    struct unit *unit = job->unit;
    GString *header = g_string_new("");
    ARRAY_FOREACH (macro, &unit->macros.unsupported)
        g_string_append_printf(header, "#undef %s\n", *macro);
    free(unit->bitcode.data);
    unit->bitcode = (struct text){0};
    add_words(&job->arguments, "-include clrace-undefined.h");
    if (tools_write(job->folder, "clrace-undefined.h", (struct text){header->str, header->len},
                    &unit->obstacle))
        unit->bitcode = tools_run(TOOL_CLANG, job->folder, &job->arguments, &unit->obstacle);
    g_string_free(header, true);
}

static void compile_reversed(struct job *job)
{
    struct unit *unit = job->unit;
    ARRAY_FOREACH (macro, &unit->macros.doubtful)
        macros_reverse(*macro, &job->arguments);
    struct obstacle ignored = {0};
    unit->reversed_bitcode = tools_run(TOOL_CLANG, job->folder, &job->arguments, &ignored);
    obstacle_free(&ignored);
}

/* Which macros matter shows only once the includes are known. */
static void compile_as_the_driver(struct job *job)
{
    struct unit *unit = job->unit;
    read_includes(job);
    ARRAY_FOREACH (file, &unit->files)
        macros_find(job->build, file->text, &unit->macros);
    if (unit->macros.unsupported.count) {
        compile_without_unsupported(job);
        read_includes(job);
    }
    if (unit->macros.doubtful.count)
        compile_reversed(job);
}

static void retitle(char **message, const struct unit_file *source)
{
    if (!*message)
        return;
    GString *text = g_string_new(*message);
    g_string_replace(text, source->name, source->title, 0);
    g_string_replace(text, HEADER_FOLDER, "", 0);
    free(*message);
    *message = g_string_free(text, false);
}

static void compile_source(struct job *job)
{
    struct unit *unit = job->unit;
    const struct kernel_program *source = job->build->inputs.items[0];
    struct text code = source->fields[FIELD_CODE], path = source->fields[FIELD_PATH];
    /* Units that are linked together must differ in name. */
    char *name = alloc_format("source-%016" PRIx64 ".cl", (uint64_t)source->digest.low64);
    add_file(unit, name, path.size ? path.data : "<source>", text_copy(code.data, code.size));
    const char *option = options_adding_source(job->build);
    if (option) {
        obstacle_set(&unit->obstacle, "name the file with #include in the source instead",
                     "the program is built with %s, which clrace does not pass on", option);
    } else if (tools_write(job->folder, name, code, &unit->obstacle) && write_headers(job)) {
        prepare_arguments(job, name);
        options_translate(job->build, job->options, &job->arguments);
        compile_leniently(job);
    }
    if (unit->bitcode.data)
        compile_as_the_driver(job);
    retitle(&unit->obstacle.reason, unit->files.items);
    retitle(&unit->obstacle.diagnostics, unit->files.items);
    free(name);
}

static void translate_spirv(struct job *job)
{
    struct text code = spirv_specialized(job->build->inputs.items[0]);
    add_words(&job->arguments, "-r --spirv-target-env=CL2.0 -o output input");
    if (tools_write(job->folder, "input", code, &job->unit->obstacle))
        job->unit->bitcode =
            tools_run(TOOL_SPIRV, job->folder, &job->arguments, &job->unit->obstacle);
    free(code.data);
}

const struct unit *unit_of(struct kernel_program *build, const struct kernel_options *options)
{
    if (build->unit)
        return build->unit;
    build->unit = NEW(struct unit);
    struct job job = {build, options, build->unit, tools_open(&build->unit->obstacle), {0}};
    if (!job.folder)
        return build->unit;
    if (build->inputs.items[0]->kind == RECIPE_SOURCE)
        compile_source(&job);
    else
        translate_spirv(&job);
    strings_free(&job.arguments);
    sandbox_close(job.folder);
    return build->unit;
}

void unit_free(struct unit *unit)
{
    if (!unit)
        return;
    obstacle_free(&unit->obstacle);
    free(unit->bitcode.data);
    free(unit->reversed_bitcode.data);
    macros_free(&unit->macros);
    ARRAY_FOREACH (file, &unit->files) {
        free(file->name);
        free(file->title);
        free(file->text.data);
    }
    ARRAY_FREE(&unit->files);
    free(unit);
}
