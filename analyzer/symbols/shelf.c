#include "symbols/shelf.h"

#include "base/files.h"
#include "base/words.h"
#include "finding/excerpt.h"

#include <fts.h>
#include <glib.h>

struct shelved_file {
    char *path;
    struct gist gist;
};

struct source_shelf {
    GHashTable *files;  /* struct shelved_file, by real path */
    GHashTable *places; /* a GPtrArray of those, by the name that was given */
    size_t bytes;
};

static void free_file(void *block)
{
    struct shelved_file *file = block;
    gist_free(&file->gist);
    free(file->path);
    free(file);
}

struct source_shelf *shelf_new(void)
{
    struct source_shelf *shelf = NEW(struct source_shelf);
    shelf->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file);
    shelf->places =
        g_hash_table_new_full(g_str_hash, g_str_equal, free, (GDestroyNotify)g_ptr_array_unref);
    return shelf;
}

void shelf_free(struct source_shelf *shelf)
{
    g_hash_table_destroy(shelf->places);
    g_hash_table_destroy(shelf->files);
    free(shelf);
}

static bool is_source(const char *name)
{
    static const char *const endings[] = {".cl",  ".clh", ".ocl", ".opencl", ".c",   ".cc",
                                          ".cpp", ".cxx", ".h",   ".hh",     ".hpp", ".hxx",
                                          ".inc", ".py",  ".rs",  NULL};
    const char *ending = strrchr(name, '.');
    return ending && g_strv_contains(endings, ending);
}

static void add_file(struct source_shelf *shelf, const char *name, GPtrArray *files)
{
    char *path = shelf->bytes < SHELF_MAX_BYTES ? realpath(name, NULL) : NULL;
    struct shelved_file *file = path ? g_hash_table_lookup(shelf->files, path) : NULL;
    size_t size;
    char *text =
        path && !file ? files_read(files_open_regular(path), EXCERPT_MAX_FILE_SIZE, &size) : NULL;
    if (text) {
        file = NEW(struct shelved_file);
        *file = (struct shelved_file){g_steal_pointer(&path), gist_of(text, size)};
        g_hash_table_insert(shelf->files, file->path, file);
        shelf->bytes += size;
    }
    if (file)
        g_ptr_array_add(files, file);
    free(text);
    free(path);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* pyopencl and drivers keep copies of whole programs in the cache folder. */
static bool is_not_the_users(const FTSENT *entry)
{
    return entry->fts_name[0] == '.' ||
           (entry->fts_info == FTS_D && files_are_same(entry->fts_path, g_get_user_cache_dir()));
}

static GPtrArray *files_at(struct source_shelf *shelf, const char *place)
{
    GPtrArray *files = g_hash_table_lookup(shelf->places, place);
    if (files)
        return files;
    char *roots[] = {alloc_string(place), NULL};
    g_hash_table_insert(shelf->places, roots[0], files = g_ptr_array_new());
    FTS *tree =
        fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, compare_names);
    FTSENT *entry;
    for (size_t seen = 0; tree && seen < SHELF_MAX_ENTRIES && (entry = fts_read(tree)); seen++) {
        if (entry->fts_level > 0 && is_not_the_users(entry))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
                 is_source(entry->fts_name))
            add_file(shelf, entry->fts_path, files);
    }
    if (tree)
        fts_close(tree);
    return files;
}

/* A build often copies a kernel's file, and either copy will do. */
static bool is_copy(const struct shelf_match *known, const struct shelf_match *other)
{
    return known->match.line == other->match.line &&
           strcmp(words_file_name(known->path), words_file_name(other->path)) == 0;
}

void shelf_search(struct source_shelf *shelf, const char *place, const struct gist *program,
                  uint32_t line, struct shelf_match *best)
{
    const GPtrArray *files = files_at(shelf, place);
    for (size_t i = 0; i < files->len; i++) {
        const struct shelved_file *file = files->pdata[i];
        struct shelf_match found = {file->path, gist_find(&file->gist, program, line)};
        if (found.match.letters > best->match.letters)
            *best = found;
        else if (found.match.letters && found.match.letters == best->match.letters &&
                 !is_copy(best, &found))
            best->match.line = 0;
    }
}
