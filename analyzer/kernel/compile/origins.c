#include "kernel/compile/origins.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ENTRY_SIZE = ORIGINS_CACHE_SIZE / 4, FORMAT_VERSION = 2, DISK_BLOCK = 4096 };

struct origin {
    UT_hash_handle hh;
    uint64_t hash;
    struct kernel_program *program;
};

/* NULL if the user has no home. */
static char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache)
        return alloc_format("%s/clrace", cache);
    return home && *home ? alloc_format("%s/.cache/clrace", home) : NULL;
}

static char *entry_path(const char *folder, uint64_t hash)
{
    return alloc_format("%s/%016" PRIx64 ".origin", folder, hash);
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

/* The recipe, then a checksum that also stands for the format's version. */
static GString *encode(const struct kernel_program *program)
{
    GString *entry = g_string_new("");
    put_recipe(entry, program);
    put_word(entry, XXH3_64bits_withSeed(entry->str, entry->len, FORMAT_VERSION));
    return entry;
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

static struct kernel_program *decode(struct recipes *recipes, struct text entry)
{
    if (entry.size < sizeof(uint64_t))
        return NULL;
    struct trace_bytes body = {entry.data, entry.size - sizeof(uint64_t)};
    struct trace_bytes checksum = {entry.data + body.size, sizeof(uint64_t)};
    if (take_word(&checksum) != XXH3_64bits_withSeed(body.data, body.size, FORMAT_VERSION))
        return NULL;
    return take_recipe(recipes, &body, 0);
}

struct cached_file {
    char *name;
    struct stat status;
};

static int newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct cached_file *)left)->status.st_mtim;
    const struct timespec *b = &((const struct cached_file *)right)->status.st_mtim;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Leaves the files used most recently, and room for one more of the largest size. */
static void trim(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    ARRAY(struct cached_file) files = {0};
    struct stat status;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (strstr(entry->d_name, ".origin") && !fstatat(dirfd(folder), entry->d_name, &status, 0))
            ARRAY_PUSH(&files, (struct cached_file){alloc_string(entry->d_name), status});
    if (files.items)
        qsort(files.items, files.count, sizeof *files.items, newest_first);
    size_t total = 0;
    ARRAY_FOREACH (file, &files) {
        total += (size_t)file->status.st_size + DISK_BLOCK;
        if (total > ORIGINS_CACHE_SIZE - MAX_ENTRY_SIZE)
            unlinkat(dirfd(folder), file->name, 0);
        free(file->name);
    }
    ARRAY_FREE(&files);
    closedir(folder);
}

/* A failure shows only later, as a binary of unknown origin. */
static void store(struct origins *origins, const struct kernel_program *program, uint64_t hash)
{
    char *folder = program->weight + DISK_BLOCK <= MAX_ENTRY_SIZE ? cache_folder() : NULL;
    if (!folder)
        return;
    GString *entry = encode(program);
    if (origins->room < entry->len + DISK_BLOCK) {
        g_mkdir_with_parents(folder, 0700);
        trim(folder);
        origins->room = MAX_ENTRY_SIZE;
    }
    origins->room -= entry->len + DISK_BLOCK;
    char *path = entry_path(folder, hash);
    g_file_set_contents_full(path, entry->str, (gssize)entry->len,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
    free(path);
    g_string_free(entry, true);
    free(folder);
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
        store(origins, program, hash);
    if (known)
        known->program = program;
    else
        add_origin(origins, hash, program);
}

struct kernel_program *origins_find(struct origins *origins, struct recipes *recipes, uint64_t hash)
{
    struct origin *known = origin_of(origins, hash);
    char *folder = known ? NULL : cache_folder();
    if (!folder)
        return known ? known->program : NULL;
    char *path = entry_path(folder, hash);
    struct text entry = text_read(path, MAX_ENTRY_SIZE);
    struct kernel_program *program = decode(recipes, entry);
    if (program)
        add_origin(origins, hash, program);
    if (program && origins->remembers)
        utimensat(AT_FDCWD, path, NULL, 0);
    free(entry.data);
    free(path);
    free(folder);
    return program;
}

void origins_free(struct origins *origins)
{
    TABLE_CLEAR(origins->table, free);
}
