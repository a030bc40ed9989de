#include "kernel/compile/compile.h"

#include "kernel/compile/places.h"
#include "kernel/compile/sandbox.h"

enum { MAX_NAME = 4096 };

static bool explain_missing_code(enum recipe_kind kind, struct obstacle *obstacle)
{
    switch (kind) {
    case RECIPE_FOREIGN_BINARY:
        return obstacle_set(
            obstacle,
            "empty the program's cache of binaries (an empty XDG_CACHE_HOME often "
            "does) and run it once under clrace run, which then remembers the source",
            "the program was loaded from a binary whose source clrace has not seen");
    case RECIPE_BUILT_IN:
        return obstacle_set(obstacle, "create the buffers that it only reads with CL_MEM_READ_ONLY",
                            "the kernel is built into the driver");
    case RECIPE_TOO_LARGE:
        return obstacle_set(obstacle, "split the program",
                            "the program is over %d MiB, or linked more than %d levels deep",
                            RECIPE_MAX_WEIGHT >> 20, RECIPE_MAX_DEPTH);
    default:
        return obstacle_set(obstacle, "record the process from its start",
                            "the trace does not show how the program was built");
    }
}

static bool gather(struct kernel_program *program, const struct kernel_options *options,
                   units *list, struct obstacle *obstacle)
{
    if (program->kind == RECIPE_BINARY || program->kind == RECIPE_LINKED) {
        ARRAY_FOREACH (input, &program->inputs)
            if (!gather(*input, options, list, obstacle))
                return false;
        return true;
    }
    if (program->kind != RECIPE_COMPILED)
        return explain_missing_code(program->kind, obstacle);
    const struct unit *unit = unit_of(program, options);
    ARRAY_PUSH(list, unit);
    if (!unit->obstacle.reason)
        return true;
    if (unit->obstacle.diagnostics)
        obstacle->diagnostics = alloc_string(unit->obstacle.diagnostics);
    return obstacle_set(obstacle, unit->obstacle.remedy, "%s", unit->obstacle.reason);
}

static struct text lower(const units *list, const char *name, bool is_reversed,
                         struct obstacle *obstacle)
{
    struct text output = {0};
    char *folder = tools_open(obstacle);
    if (!folder)
        return output;
    strings arguments = {0};
    strings_add(&arguments, "output");
    strings_add(&arguments, "%s", name);
    bool is_ready = true;
    ARRAY_FOREACH (unit, list) {
        strings_add(&arguments, "%zu.bc", arguments.count);
        bool differs = is_reversed && (*unit)->macros.doubtful.count;
        is_ready &= tools_write(folder, arguments.items[arguments.count - 1],
                                differs ? (*unit)->reversed_bitcode : (*unit)->bitcode, obstacle);
    }
    if (is_ready)
        output = tools_run(TOOL_LOWER, folder, &arguments, obstacle);
    strings_free(&arguments);
    sandbox_close(folder);
    return output;
}

/* The kernel must come out the same whether or not the driver defines its own macros. */
static bool is_portable(const units *list, const char *name, struct text lowered,
                        struct obstacle *obstacle)
{
    const strings *macros = NULL;
    ARRAY_FOREACH (unit, list)
        if ((*unit)->macros.doubtful.count)
            macros = &(*unit)->macros.doubtful;
    if (!macros)
        return true;
    struct obstacle ignored = {0};
    struct text other = lower(list, name, true, &ignored);
    bool is_same =
        other.data && other.size == lowered.size && !memcmp(other.data, lowered.data, other.size);
    free(other.data);
    obstacle_free(&ignored);
    return is_same ||
           obstacle_set(obstacle,
                        "choose the variant with -cl-std or with a -D option of the program's own",
                        "the kernel depends on a macro that the driver decides, such as %s",
                        macros->items[0]);
}

bool compile_kernel(struct kernel_program *program, const struct kernel_options *options,
                    const char *name, struct ir *ir, struct kernel_place **places,
                    struct obstacle *obstacle)
{
    if (!*name || strlen(name) > MAX_NAME)
        return obstacle_set(obstacle, "record the process from its start",
                            "the trace does not show the kernel's name");
    units list = {0};
    struct text lowered = {0};
    if (gather(program, options, &list, obstacle))
        lowered = lower(&list, name, false, obstacle);
    if (lowered.data && is_portable(&list, name, lowered, obstacle)) {
        if (ir_read(ir, lowered.data, lowered.size))
            *places = places_find(&list, ir);
        else
            obstacle_set(obstacle, "install clrace again", "clrace-lower is of another release");
    }
    free(lowered.data);
    ARRAY_FREE(&list);
    return !obstacle->reason;
}

bool compile_names(struct kernel_program *program, const struct kernel_options *options,
                   struct obstacle *obstacle)
{
    units list = {0};
    struct text names = {0};
    if (gather(program, options, &list, obstacle))
        names = lower(&list, "", false, obstacle);
    strings_free(&program->kernel_names);
    for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1)
        strings_add(&program->kernel_names, "%s", names.data + at);
    free(names.data);
    ARRAY_FREE(&list);
    return !obstacle->reason;
}
