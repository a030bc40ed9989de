#include "kernel/compile/includes.h"

#include "base/words.h"

#include <clrace/build_variables.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

enum { MAX_INCLUDED_BYTES = 64 << 20 };

/* Deep enough for the name of an embedded header to start with a few "../". */
#define EMBEDDED_FOLDER "/a/b/c/d/e/f/g/h"

static struct build_file *add_file(struct includes *includes, const char *title, struct text text)
{
    /* Units that are linked together must not give different files one name. */
    uint64_t hash = XXH3_64bits_withSeed(text.data, text.size, XXH3_64bits(title, strlen(title)));
    struct build_file *file = NEW(struct build_file);
    file->file = (struct source_file){alloc_string(title), alloc_format("file-%016" PRIx64, hash),
                                      text.data, text.size};
    ARRAY_PUSH(&includes->files, file);
    return file;
}

static void add_embedded(struct includes *includes)
{
    const struct kernel_program *build = includes->build;
    struct text names = build->fields[FIELD_HEADER_NAMES];
    const char *name = names.data;
    for (size_t i = 1; i < build->inputs.count && name < names.data + names.size;
         i++, name += strlen(name) + 1) {
        char *path = g_canonicalize_filename(name, EMBEDDED_FOLDER);
        if (g_hash_table_contains(includes->embedded, path)) { /* the first of a name counts */
            free(path);
            continue;
        }
        if (build->inputs.items[i]->kind != RECIPE_SOURCE)
            includes->unusable_header = name;
        struct build_file *file =
            add_file(includes, name, build->inputs.items[i]->fields[FIELD_CODE]);
        file->is_embedded = true;
        file->source = &build->inputs.items[i]->source;
        file->folder = g_path_get_dirname(path);
        g_hash_table_insert(includes->embedded, path, file);
    }
}

static void add_if_folder(strings *folders, const char *root, const char *path)
{
    char *joined = alloc_format("%s/%s", root, path), *real = realpath(joined, NULL);
    if (real && g_file_test(real, G_FILE_TEST_IS_DIR))
        strings_add(folders, "%s", real);
    free(real);
    free(joined);
}

/* A folder that has moved is sought under each search path, by ever shorter endings. */
static void add_folder(const struct includes *includes, strings *folders, const char *path)
{
    const char *directory = includes->build->fields[FIELD_DIRECTORY].data;
    for (size_t i = 0; i < includes->settings->search_path_count && strlen(path) < PATH_MAX; i++)
        for (const char *ending = path; ending; ending = strchr(ending + 1, '/'))
            add_if_folder(folders, includes->settings->search_paths[i], ending);
    if (*path == '/' || *directory == '/')
        add_if_folder(folders, *path == '/' ? "" : directory, path);
}

void includes_start(struct includes *includes, const struct kernel_program *build,
                    const struct build_options *options, const struct kernel_options *settings)
{
    *includes =
        (struct includes){.build = build,
                          .settings = settings,
                          .embedded = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
                          .on_disk = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
                          .room = MAX_INCLUDED_BYTES};
    const struct text *source = build->inputs.items[0]->fields;
    const char *path = source[FIELD_PATH].data;
    struct build_file *file = add_file(includes, *path ? path : "<source>", source[FIELD_CODE]);
    file->source = &build->inputs.items[0]->source;
    if (*path)
        file->folder = g_path_get_dirname(path);
    add_embedded(includes);
    add_folder(includes, &includes->working_folders, ".");
    ARRAY_FOREACH (folder, &options->folders)
        if (**folder)
            add_folder(includes, &includes->named_folders, *folder);
}

void includes_free(struct includes *includes)
{
    ARRAY_FOREACH (item, &includes->files) {
        struct build_file *file = *item;
        if (file->is_on_disk)
            free((char *)file->file.text);
        free((char *)file->file.title);
        free((char *)file->file.alias);
        free(file->folder);
        free(file);
    }
    ARRAY_FREE(&includes->files);
    strings_free(&includes->working_folders);
    strings_free(&includes->named_folders);
    if (includes->embedded) {
        g_hash_table_destroy(includes->embedded);
        g_hash_table_destroy(includes->on_disk);
    }
    free(includes->too_large);
}

static struct build_file *find_embedded(const struct includes *includes, const char *folder,
                                        const char *name)
{
    char *path = g_canonicalize_filename(name, folder);
    struct build_file *file = g_hash_table_lookup(includes->embedded, path);
    free(path);
    return file;
}

static struct build_file *find_on_disk(struct includes *includes, const char *folder,
                                       const char *name)
{
    char *path = alloc_format("%s/%s", folder, name), *real = realpath(path, NULL);
    struct build_file *file = real ? g_hash_table_lookup(includes->on_disk, real) : NULL;
    struct text text = real && !file ? text_read(real, includes->room) : (struct text){0};
    if (text.data) {
        includes->room -= text.size;
        file = add_file(includes, real, text);
        file->is_on_disk = true;
        file->folder = g_path_get_dirname(path);
        g_hash_table_insert(includes->on_disk, alloc_string(real), file);
    } else if (real && !file && errno == EFBIG && !includes->too_large) {
        includes->too_large = alloc_string(real);
    }
    free(real);
    free(path);
    return file;
}

static struct build_file *find_in_any(struct includes *includes, const strings *folders,
                                      size_t first, const char *name)
{
    for (size_t i = first; i < folders->count; i++) {
        struct build_file *file = find_on_disk(includes, folders->items[i], name);
        if (file && folders == &includes->named_folders)
            file->next_folder = i + 1;
        if (file)
            return file;
    }
    return NULL;
}

static bool are_alike(const struct build_file *a, const struct build_file *b)
{
    return a->file.size == b->file.size && !memcmp(a->file.text, b->file.text, a->file.size);
}

/* Between the working directory and the folders of -I, each driver has its own order. */
static struct build_file *find_in_folders(struct includes *includes, struct inclusion inclusion,
                                          bool *is_doubtful)
{
    struct build_file *working =
        find_in_any(includes, &includes->working_folders, 0, inclusion.name);
    struct build_file *named = find_in_any(includes, &includes->named_folders, 0, inclusion.name);
    if (!working || !named)
        return working ? working : named;
    const char *platform = includes->build->fields[FIELD_PLATFORM].data;
    bool is_a_file = includes->build->inputs.items[0]->fields[FIELD_PATH].size;
    bool is_beside_source =
        inclusion.is_quoted && !((const struct build_file *)inclusion.includer)->folder;
    if (is_a_file || (!strcmp(platform, PLATFORM_INTEL_CPU) && !is_beside_source))
        return named;
    bool is_known = !strcmp(platform, PLATFORM_POCL) || !strcmp(platform, PLATFORM_NVIDIA);
    *is_doubtful = !is_known && !is_beside_source && !are_alike(working, named);
    return working;
}

static struct build_file *find_first(struct includes *includes, struct inclusion inclusion,
                                     bool *is_doubtful)
{
    const struct build_file *includer = (const struct build_file *)inclusion.includer;
    struct build_file *file = NULL;
    if (inclusion.is_quoted && includer->folder && *inclusion.name != '/')
        file = includer->is_embedded ? find_embedded(includes, includer->folder, inclusion.name)
                                     : find_on_disk(includes, includer->folder, inclusion.name);
    if (!file)
        file = find_embedded(includes, EMBEDDED_FOLDER, inclusion.name);
    if (!file)
        file = *inclusion.name == '/' ? find_on_disk(includes, "", inclusion.name)
                                      : find_in_folders(includes, inclusion, is_doubtful);
    return file;
}

/* Only after a folder of -I do all drivers go on alike. */
struct world_file includes_find(struct includes *includes, struct inclusion inclusion)
{
    const struct build_file *includer = (const struct build_file *)inclusion.includer;
    struct build_file *file = NULL;
    bool is_doubtful = false;
    if (!inclusion.is_next || includer == includes->files.items[0])
        file = find_first(includes, inclusion, &is_doubtful);
    else if (includer->next_folder)
        file =
            find_in_any(includes, &includes->named_folders, includer->next_folder, inclusion.name);
    if (file)
        file->is_used = true;
    return (struct world_file){file ? &file->file : NULL, is_doubtful};
}

void includes_forget_uses(struct includes *includes)
{
    ARRAY_FOREACH (file, &includes->files)
        (*file)->is_used = false;
}

/* A copy under a search path is as new as the copying, and the user vouches for it. */
static bool is_under_search_path(const struct kernel_options *settings, const char *path)
{
    bool is_under = false;
    for (size_t i = 0; i < settings->search_path_count && !is_under; i++) {
        char *root = realpath(settings->search_paths[i], NULL);
        is_under = root && words_path_below(path, root);
        free(root);
    }
    return is_under;
}

static bool has_changed(const struct includes *includes, const char *path)
{
    struct stat status;
    if (!includes->build->made_ns || stat(path, &status) != 0)
        return false;
    uint64_t changed_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    return changed_ns > includes->build->made_ns && !is_under_search_path(includes->settings, path);
}

bool includes_are_sound(const struct includes *includes, struct obstacle *obstacle)
{
    if (includes->unusable_header)
        return obstacle_set(obstacle, "record the process from its start",
                            "the trace does not hold the program's embedded header %.200s",
                            includes->unusable_header);
    if (includes->too_large)
        return obstacle_set(obstacle, "split the program",
                            "with %s the program includes over %d MiB", includes->too_large,
                            MAX_INCLUDED_BYTES >> 20);
    ARRAY_FOREACH (file, &includes->files)
        if ((*file)->is_used && (*file)->is_on_disk && has_changed(includes, (*file)->file.title))
            return obstacle_set(
                obstacle,
                includes->build->fields[FIELD_EARLIER_RUN].size
                    ? "empty the program's cache of binaries, so that it builds from source again"
                    : "record again, or vouch for the file by naming its folder with --search-path",
                "the program includes %s, which has changed since it was built",
                (*file)->file.title);
    return true;
}
