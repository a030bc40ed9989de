#include "kernel/front/origins.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ENTRY_SIZE = ORIGINS_CACHE_SIZE / 4, FORMAT_VERSION = 1, DISK_BLOCK = 4096 };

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

static void put_word(FILE *stream, uint64_t word)
{
    fwrite(&word, sizeof word, 1, stream);
}

static void put_recipe(FILE *stream, const struct kernel_program *program)
{
    put_word(stream, program->kind);
    put_word(stream, program->made_ns);
    for (size_t i = 0; i < FIELD_EARLIER_RUN; i++) {
        put_word(stream, program->fields[i].size);
        fwrite(program->fields[i].data, 1, program->fields[i].size, stream);
    }
    put_word(stream, program->inputs.count);
    ARRAY_FOREACH (input, &program->inputs)
        put_recipe(stream, *input);
}

/* The recipe, then a checksum that also stands for the format's version. */
static struct text encode(const struct kernel_program *program)
{
    struct text entry;
    FILE *stream = open_memstream(&entry.data, &entry.size);
    if (!stream)
        alloc_failed();
    put_recipe(stream, program);
    fflush(stream);
    put_word(stream, XXH3_64bits_withSeed(entry.data, entry.size, FORMAT_VERSION));
    if (fclose(stream) != 0)
        alloc_failed();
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

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

/* A failure shows only later, as a binary of unknown origin. */
static void store(struct origins *origins, const struct kernel_program *program, uint64_t hash)
{
    char *folder = program->weight + DISK_BLOCK <= MAX_ENTRY_SIZE ? cache_folder() : NULL;
    if (!folder)
        return;
    struct text entry = encode(program);
    char *path = entry_path(folder, hash), *draft = alloc_format("%s.%d", path, (int)gettid());
    if (origins->room < entry.size + DISK_BLOCK) {
        make_folders(path);
        trim(folder);
        origins->room = MAX_ENTRY_SIZE;
    }
    origins->room -= entry.size + DISK_BLOCK;
    if (!text_save(draft, entry) || rename(draft, path) != 0)
        unlink(draft);
    free(draft);
    free(path);
    free(entry.data);
    free(folder);
}

static struct origin *origin_of(struct origins *origins, uint64_t hash)
{
    struct origin *origin;
    HASH_FIND(hh, origins->table, &hash, sizeof hash, origin);
    return origin;
}

static void add_origin(struct origins *origins, uint64_t hash, struct kernel_program *program)
{
    struct origin *origin = NEW(struct origin);
    *origin = (struct origin){.hash = hash, .program = program};
    HASH_ADD(hh, origins->table, hash, sizeof hash, origin);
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
    struct origin *origin = origins->table;
    HASH_CLEAR(hh, origins->table);
    while (origin) {
        struct origin *next = origin->hh.next;
        free(origin);
        origin = next;
    }
}
