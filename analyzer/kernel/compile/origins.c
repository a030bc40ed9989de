#include "kernel/compile/origins.h"

#include "kernel/compile/cache.h"

enum { FORMAT_VERSION = 3 };

struct origin {
    UT_hash_handle hh;
    uint64_t hash;
    struct kernel_program *program;
};

static struct cache_key key_of(uint64_t hash)
{
    GChecksum *digest = g_checksum_new(CACHE_DIGEST);
    cache_digest(digest, (uint64_t[]){FORMAT_VERSION, hash}, 2 * sizeof hash);
    return cache_key_of(digest);
}

static void put_word(GString *entry, uint64_t word)
{
    g_string_append_len(entry, (const char *)&word, sizeof word);
}

static void put_recipe(GString *entry, const struct kernel_program *program)
{
    put_word(entry, program->kind);
    put_word(entry, program->made_ns);
    for (size_t i = 0; i < FIELD_EARLIER_RUN; i++) {
        put_word(entry, program->fields[i].size);
        g_string_append_len(entry, program->fields[i].data, (gssize)program->fields[i].size);
    }
    put_word(entry, program->inputs.count);
    ARRAY_FOREACH (input, &program->inputs)
        put_recipe(entry, *input);
}

/* Once an entry has proved bad, `rest` has no data. */
static const char *take(struct trace_bytes *rest, uint64_t size)
{
    const char *start = rest->data;
    *rest = start && size <= rest->size ? (struct trace_bytes){start + size, rest->size - size}
                                        : (struct trace_bytes){0};
    return rest->data ? start : NULL;
}

static uint64_t take_word(struct trace_bytes *rest)
{
    uint64_t word = 0;
    const char *bytes = take(rest, sizeof word);
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

static struct kernel_program *take_recipe(struct recipes *recipes, struct trace_bytes *rest,
                                          unsigned depth)
{
    uint64_t kind = take_word(rest), made_ns = take_word(rest);
    struct recipe_parts parts = {.kind = (enum recipe_kind)kind};
    for (size_t i = 0; i < FIELD_EARLIER_RUN; i++) {
        parts.fields[i].size = take_word(rest);
        parts.fields[i].data = take(rest, parts.fields[i].size);
    }
    parts.fields[FIELD_EARLIER_RUN] = (struct trace_bytes){&made_ns, sizeof made_ns};
    uint64_t count = take_word(rest);
    bool needs_input = kind >= RECIPE_SPECIALIZED && kind <= RECIPE_LINKED;
    if (kind >= RECIPE_KIND_COUNT || needs_input != (count > 0) || depth > RECIPE_MAX_DEPTH)
        *rest = (struct trace_bytes){0};
    ARRAY(struct kernel_program *) inputs = {0};
    while (inputs.count < count && rest->data)
        ARRAY_PUSH(&inputs, take_recipe(recipes, rest, depth + 1));
    parts.inputs = inputs.items;
    parts.input_count = inputs.count;
    struct kernel_program *program = rest->data ? recipe_intern(recipes, &parts) : NULL;
    if (program)
        program->made_ns = made_ns;
    ARRAY_FREE(&inputs);
    return program;
}

/* A failure shows only later, as a binary of unknown origin. */
static void store(const struct kernel_program *program, uint64_t hash)
{
    if (program->weight > CACHE_MAX_ENTRY)
        return;
    GString *entry = g_string_new("");
    put_recipe(entry, program);
    cache_put(CACHE_ORIGINS, key_of(hash), (struct text){entry->str, entry->len});
    g_string_free(entry, true);
}

static struct origin *origin_of(struct origins *origins, uint64_t hash)
{
    struct origin *origin;
    TABLE_FIND(origins->table, &hash, origin);
    return origin;
}

static void add_origin(struct origins *origins, uint64_t hash, struct kernel_program *program)
{
    struct origin *origin = NEW(struct origin);
    *origin = (struct origin){.hash = hash, .program = program};
    TABLE_ADD(origins->table, hash, origin);
}

void origins_note(struct origins *origins, struct kernel_program *program, uint64_t hash)
{
    if (program->kind == RECIPE_BINARY)
        program = program->inputs.items[0];
    struct origin *known = origin_of(origins, hash);
    if ((program->kind != RECIPE_COMPILED && program->kind != RECIPE_LINKED) ||
        (known && known->program == program))
        return;
    if (origins->remembers)
        store(program, hash);
    recipe_share(program);
    if (known)
        known->program = program;
    else
        add_origin(origins, hash, program);
}

struct kernel_program *origins_find(struct origins *origins, struct recipes *recipes, uint64_t hash)
{
    struct origin *known = origin_of(origins, hash);
    if (known)
        return known->program;
    struct text entry = cache_get(CACHE_ORIGINS, key_of(hash));
    struct kernel_program *program =
        take_recipe(recipes, &(struct trace_bytes){entry.data, entry.size}, 0);
    if (program)
        add_origin(origins, hash, program);
    free(entry.data);
    return program;
}

void origins_free(struct origins *origins)
{
    TABLE_CLEAR(origins->table, free);
}
