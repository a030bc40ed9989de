#include "kernel/compile/recipe.h"

#include "base/invariant.h"
#include "kernel/compile/command_line.h"

enum { NODE_WEIGHT = 1024, MAX_CONSTANTS = 1024 };

static XXH128_hash_t digest_of(const struct recipe_parts *parts)
{
    size_t count = FIELD_COUNT + parts->input_count;
    XXH128_hash_t *digests = alloc_zeroed(count, sizeof *digests);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        digests[i] = XXH3_128bits(parts->fields[i].data, parts->fields[i].size);
    for (size_t i = 0; i < parts->input_count; i++)
        digests[FIELD_COUNT + i] = parts->inputs[i]->digest;
    XXH128_hash_t digest = XXH3_128bits_withSeed(digests, count * sizeof *digests, parts->kind);
    free(digests);
    return digest;
}

struct kernel_program *recipe_intern(struct recipes *recipes, const struct recipe_parts *parts)
{
    size_t depth = 0, weight = NODE_WEIGHT;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        weight += parts->fields[i].size;
    for (size_t i = 0; i < parts->input_count; i++) {
        weight += parts->inputs[i]->weight;
        depth = parts->inputs[i]->depth >= depth ? parts->inputs[i]->depth + 1 : depth;
    }
    if (depth > RECIPE_MAX_DEPTH || weight > RECIPE_MAX_WEIGHT)
        return recipe_of_kind(recipes, RECIPE_TOO_LARGE);
    XXH128_hash_t digest = digest_of(parts);
    struct kernel_program *program;
    HASH_FIND(hh, recipes->table, &digest, sizeof digest, program);
    if (program)
        return recipe_share(program);
    program = NEW(struct kernel_program);
    *program = (struct kernel_program){.digest = digest,
                                       .references = 1,
                                       .kind = parts->kind,
                                       .depth = depth,
                                       .weight = weight,
                                       .made_ns = recipes->now_ns};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        program->fields[i] = text_copy(parts->fields[i].data, parts->fields[i].size);
    for (size_t i = 0; i < parts->input_count; i++)
        ARRAY_PUSH(&program->inputs, recipe_share(parts->inputs[i]));
    program->source.text =
        (struct trace_bytes){program->fields[FIELD_CODE].data, program->fields[FIELD_CODE].size};
    HASH_ADD(hh, recipes->table, digest, sizeof digest, program);
    return program;
}

struct kernel_program *recipe_of_kind(struct recipes *recipes, enum recipe_kind kind)
{
    return recipe_intern(recipes, &(struct recipe_parts){.kind = kind});
}

/* A program that is built again starts over from what it was created with. */
static struct kernel_program *unbuilt(struct recipes *recipes, struct kernel_program *program)
{
    if (!program)
        return recipe_of_kind(recipes, RECIPE_UNSEEN);
    return program->kind == RECIPE_COMPILED ? program->inputs.items[0] : program;
}

struct kernel_program *recipe_specialize(struct recipes *recipes, struct kernel_program *program,
                                         const struct trace_specialize *record)
{
    program = unbuilt(recipes, program);
    ARRAY(struct recipe_constant) constants = {0};
    if (program->kind == RECIPE_SPECIALIZED) {
        struct text earlier = program->fields[FIELD_CODE];
        const struct recipe_constant *items = (const void *)earlier.data;
        for (size_t i = 0; i < earlier.size / sizeof *items; i++)
            if (items[i].id != record->constant)
                ARRAY_PUSH(&constants, items[i]);
        program = program->inputs.items[0];
    }
    struct recipe_constant constant = {record->constant, 0};
    if (record->value.size && record->value.size <= sizeof constant.value)
        memcpy(&constant.value, record->value.data, record->value.size);
    ARRAY_PUSH(&constants, constant);
    struct recipe_parts parts = {
        RECIPE_SPECIALIZED, {{constants.items, constants.count * sizeof constant}}, &program, 1};
    if (constants.count > MAX_CONSTANTS)
        program = recipe_of_kind(recipes, RECIPE_TOO_LARGE);
    else if (program->kind == RECIPE_IL)
        program = recipe_intern(recipes, &parts);
    else
        recipe_share(program);
    ARRAY_FREE(&constants);
    return program;
}

static struct kernel_program *compile(struct recipes *recipes, struct recipe_parts *parts,
                                      const struct trace_build *record,
                                      const struct trace_device *device)
{
    struct command_line line =
        command_line_of(record, device ? device->platform : (struct trace_bytes){0});
    parts->fields[FIELD_OPTIONS] = (struct trace_bytes){line.words->str, line.words->len};
    parts->fields[FIELD_SETTINGS] = (struct trace_bytes){line.settings->str, line.settings->len};
    parts->fields[FIELD_DIRECTORY] = record->directory;
    parts->fields[FIELD_HEADER_NAMES] = record->header_names;
    if (device) {
        parts->fields[FIELD_PLATFORM] = device->platform;
        parts->fields[FIELD_DEVICE_NAME] = device->name;
        parts->fields[FIELD_DRIVER] = device->driver;
        parts->fields[FIELD_VERSION] = device->version;
        parts->fields[FIELD_EXTENSIONS] = device->extensions;
        parts->fields[FIELD_FEATURES] = device->features;
        parts->fields[FIELD_ADDRESS_BITS] =
            (struct trace_bytes){device->address_bits == 32 ? "32" : "64", 2};
        parts->fields[FIELD_LACKS_IMAGES] = (struct trace_bytes){"1", !device->has_images};
    }
    struct kernel_program *program = recipe_intern(recipes, parts);
    command_line_free(&line);
    return program;
}

struct kernel_program *recipe_build(struct recipes *recipes, struct kernel_program *program,
                                    const struct trace_build *record,
                                    struct kernel_program *const *inputs,
                                    const struct trace_device *device)
{
    bool links = record->step == TRACE_LINK;
    ARRAY(struct kernel_program *) list = {0};
    if (!links) {
        program = unbuilt(recipes, program);
        if (program->kind > RECIPE_SPECIALIZED)
            return recipe_share(program);
        ARRAY_PUSH(&list, program);
    }
    for (size_t i = 0; i < record->inputs.count; i++)
        ARRAY_PUSH(&list, links && inputs[i] ? inputs[i] : unbuilt(recipes, inputs[i]));
    struct recipe_parts parts = {.kind = links ? RECIPE_LINKED : RECIPE_COMPILED,
                                 .inputs = list.items,
                                 .input_count = list.count};
    if (!list.count)
        program = recipe_of_kind(recipes, RECIPE_UNSEEN);
    else
        program = links ? recipe_intern(recipes, &parts) : compile(recipes, &parts, record, device);
    ARRAY_FREE(&list);
    return program;
}

struct kernel_program *recipe_share(struct kernel_program *program)
{
    program->references++;
    return program;
}

void recipe_drop(struct recipes *recipes, struct kernel_program *program)
{
    INVARIANT(!program || program->references > 0);
    if (!program || --program->references > 0)
        return;
    INVARIANT(!program->unit && !program->compiled && !program->codes);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the table holds every recipe */
    HASH_DEL(recipes->table, program);
    ARRAY_FOREACH (input, &program->inputs)
        recipe_drop(recipes, *input);
    recipe_free(program);
}

void recipe_free(struct kernel_program *program)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        free(program->fields[i].data);
    free((void *)program->source.files_read.data);
    ARRAY_FREE(&program->inputs);
    strings_free(&program->kernel_names);
    free(program);
}
