#include "kernel/compile/compile.h"

#include "kernel/compile/batches.h"
#include "kernel/compile/places.h"

enum { MAX_NAME = 4096 };

struct compiled {
    units list;
    struct obstacle obstacle;
    struct batches batches;
    struct places places;
};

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
    case RECIPE_LEFT_OUT:
        return obstacle_set(obstacle, "split the program",
                            "the program's code is over %d MiB, so the trace does not hold it",
                            TRACE_MAX_CODE >> 20);
    default:
        return obstacle_set(obstacle, "record the process from its start",
                            "the trace does not show how the program was built");
    }
}

static bool copy_obstacle(struct obstacle *to, const struct obstacle *from)
{
    if (!from->reason)
        return true;
    if (from->diagnostics && !to->reason)
        to->diagnostics = alloc_string(from->diagnostics);
    return obstacle_set(to, from->remedy, "%s", from->reason);
}

static size_t weight_of(const struct unit *unit)
{
    size_t bytes = unit->bitcode.size;
    ARRAY_FOREACH (file, &unit->translation.includes.files)
        bytes += (*file)->file.size;
    return bytes;
}

static bool gather(struct compiler *compiler, struct kernel_program *program,
                   struct compiled *compiled)
{
    if (program->kind == RECIPE_BINARY || program->kind == RECIPE_LINKED) {
        ARRAY_FOREACH (input, &program->inputs)
            if (!gather(compiler, *input, compiled))
                return false;
        return true;
    }
    if (program->kind != RECIPE_COMPILED)
        return explain_missing_code(program->kind, &compiled->obstacle);
    bool is_new = !program->unit;
    const struct unit *unit = unit_of(compiler, program);
    compiler->kept_bytes += is_new ? weight_of(unit) : 0;
    ARRAY_PUSH(&compiled->list, unit);
    return copy_obstacle(&compiled->obstacle, &unit->obstacle);
}

static struct compiled *compiled_of(struct compiler *compiler, struct kernel_program *program)
{
    if (!program->compiled) {
        program->compiled = NEW(struct compiled);
        gather(compiler, program, program->compiled);
    }
    return program->compiled;
}

/* PoCL's header makes a macro of each built-in function, so a kernel "step" is "_cl_step" there. */
const char *compile_function(const struct kernel_program *program, const char *name)
{
    if (!g_str_has_prefix(name, "_cl_"))
        return name;
    ARRAY_FOREACH (unit, &program->compiled->list)
        if ((*unit)->bitcode.data &&
            memmem((*unit)->bitcode.data, (*unit)->bitcode.size, name, strlen(name)))
            return name;
    return name + strlen("_cl_");
}

static bool is_within_reach(struct compiler *compiler, struct kernel_program *program,
                            const char *name, struct obstacle *obstacle)
{
    if (!*name || strlen(name) > MAX_NAME)
        return obstacle_set(obstacle, "record the process from its start",
                            "the trace does not show the kernel's name");
    /* Format 1 shows code that was left out only by there being none. */
    if (program->kind == RECIPE_COMPILED && program->inputs.items[0]->kind <= RECIPE_IL &&
        !program->inputs.items[0]->fields[FIELD_CODE].size)
        return explain_missing_code(RECIPE_LEFT_OUT, obstacle);
    const struct compiled *compiled = compiled_of(compiler, program);
    /* A guess anywhere may be why it does not compile, and is not followed from unit to unit. */
    bool stands_alone = compiled->list.count == 1 && !compiled->obstacle.reason;
    ARRAY_FOREACH (unit, &compiled->list)
        if (!unit_is_sure(*unit, stands_alone ? compile_function(program, name) : NULL, obstacle))
            return false;
    return copy_obstacle(obstacle, &compiled->obstacle);
}

const struct kernel_place *compile_place(struct kernel_program *program, const char *file,
                                         uint32_t line)
{
    return places_find(&program->compiled->places, &program->compiled->list, file, line);
}

bool compile_kernel(struct compiler *compiler, struct kernel_program *program, const char *name,
                    struct ir *ir, struct kernel_place **places, struct obstacle *obstacle)
{
    if (compiler->kept_bytes > COMPILER_MAX_KEPT_BYTES)
        return obstacle_set(obstacle, "spread the programs over several runs",
                            "the process has already launched over %zu GiB of source and code",
                            COMPILER_MAX_KEPT_BYTES >> 30);
    if (!is_within_reach(compiler, program, name, obstacle))
        return false;
    struct tool_result result =
        batches_lower(&program->compiled->batches, &program->compiled->list,
                      compile_function(program, name), compiler->settings.caches);
    struct text lowered = tools_output(TOOL_LOWER, result, obstacle);
    if (lowered.data && !ir_read(ir, lowered.data, lowered.size))
        obstacle_set(obstacle, "install clrace again", "clrace-lower is of another release");
    compiler->kept_bytes += lowered.size;
    free(lowered.data);
    if (obstacle->reason)
        return false;
    *places = alloc_zeroed(ir->places.count, sizeof **places);
    for (size_t i = 1; i < ir->places.count; i++)
        (*places)[i] = *compile_place(program, ir->bytes.items + ir->places.items[i].file,
                                      ir->places.items[i].line);
    return true;
}

bool compile_modules(struct compiler *compiler, struct kernel_program *program, const char *name,
                     modules *list, struct obstacle *obstacle)
{
    if (!is_within_reach(compiler, program, name, obstacle))
        return false;
    ARRAY_FOREACH (unit, &program->compiled->list)
        ARRAY_PUSH(list, (*unit)->bitcode);
    return true;
}

bool compile_names(struct compiler *compiler, struct kernel_program *program,
                   struct obstacle *obstacle)
{
    const struct compiled *compiled = compiled_of(compiler, program);
    if (!copy_obstacle(obstacle, &compiled->obstacle))
        return false;
    struct text names = tools_output(
        TOOL_LOWER, batches_list_kernels(&compiled->list, compiler->settings.caches), obstacle);
    strings_free(&program->kernel_names);
    for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1)
        strings_add(&program->kernel_names, "%s", names.data + at);
    free(names.data);
    return !obstacle->reason;
}

void compile_ask_ahead(struct compiler *compiler, const struct kernel_program *build)
{
    if (build->kind != RECIPE_COMPILED || build->inputs.items[0]->kind != RECIPE_SOURCE)
        return;
    struct translation translation;
    translation_make(&translation, compiler, build);
    translation_free(&translation);
}

void compile_forget(struct kernel_program *program)
{
    unit_free(program->unit);
    struct compiled *compiled = program->compiled;
    if (!compiled)
        return;
    places_free(&compiled->places);
    batches_free(&compiled->batches);
    obstacle_free(&compiled->obstacle);
    ARRAY_FREE(&compiled->list);
    free(compiled);
}
