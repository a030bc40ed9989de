#include "symbols/search.h"

#include "base/array.h"
#include "base/files.h"
#include "base/words.h"

#include <elfutils/libdwelf.h>
#include <fts.h>
#include <gelf.h>
#include <glib.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { MOST_ENTRIES_SCANNED = 200000, LONGEST_BUILD_ID = 64 };

static const char system_debug_folder[] = "/usr/lib/debug";

struct binary {
    char *path;
    char build_id[2 * LONGEST_BUILD_ID + 1]; /* hexadecimal; empty if it has none */
    bool has_debug_info;
    GElf_Word link_checksum; /* of its separate debug file */
};

struct file_search {
    const char *const *paths;
    size_t count;
    pthread_mutex_t lock;
    bool is_scanned;
    ARRAY(struct binary) scanned;
    struct debug_pool *pool;
};

struct file_search *search_new(const char *const *paths, size_t count)
{
    elf_version(EV_CURRENT);
    struct file_search *search = NEW(struct file_search);
    search->paths = paths;
    search->count = count;
    search->pool = debug_pool_new();
    pthread_mutex_init(&search->lock, NULL);
    return search;
}

void search_free(struct file_search *search)
{
    ARRAY_FOREACH (binary, &search->scanned)
        free(binary->path);
    ARRAY_FREE(&search->scanned);
    pthread_mutex_destroy(&search->lock);
    debug_pool_free(search->pool);
    free(search);
}

struct debug_pool *search_debug_pool(const struct file_search *search)
{
    return search->pool;
}

static void set_build_id(struct binary *binary, const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size && i < LONGEST_BUILD_ID; i++)
        g_snprintf(binary->build_id + 2 * i, 3, "%02x", bytes[i]);
}

static bool has_debug_info(Elf *elf)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && g_str_has_suffix(name, "debug_info"))
            return true;
    }
    return false;
}

/* False if it is no ELF file. `link`, if not NULL, gets the name of its separate debug file. */
static bool inspect(const char *path, struct binary *binary, char **link)
{
    int file = files_open_regular(path);
    if (file < 0)
        return false;
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    bool is_elf = elf_kind(elf) == ELF_K_ELF;
    if (is_elf) {
        const void *id;
        ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
        if (size > 0)
            set_build_id(binary, id, (size_t)size);
        binary->has_debug_info = has_debug_info(elf);
        const char *name = link ? dwelf_elf_gnu_debuglink(elf, &binary->link_checksum) : NULL;
        if (name)
            *link = alloc_string(name);
    }
    elf_end(elf);
    close(file);
    return is_elf;
}

static bool satisfies(const struct binary *binary, const struct binary *wanted)
{
    return strcmp(binary->build_id, wanted->build_id) == 0 &&
           (binary->has_debug_info || !wanted->has_debug_info);
}

static bool has_checksum(const char *path, GElf_Word checksum)
{
    GMappedFile *file = g_mapped_file_new(path, FALSE, NULL);
    if (!file)
        return false;
    const Bytef *bytes = (const Bytef *)g_mapped_file_get_contents(file);
    bool is_same = crc32_z(0, bytes, g_mapped_file_get_length(file)) == checksum;
    g_mapped_file_unref(file);
    return is_same;
}

/* Takes over `path`, and makes it the result if there is none yet and it fits. */
static void consider(char **result, const struct binary *wanted, char *path)
{
    struct binary binary = {0};
    if (!*result && inspect(path, &binary, NULL) && satisfies(&binary, wanted) &&
        (!wanted->link_checksum || has_checksum(path, wanted->link_checksum)))
        *result = path;
    else
        free(path);
}

/* Without a build id, only the checksum in its link tells the right debug file. */
static void consider_debug_files(char **result, const struct file_search *search,
                                 struct binary wanted, const char *path)
{
    struct binary original = {0};
    char *link = NULL;
    inspect(path, &original, &link);
    if (!*wanted.build_id && !link)
        return;
    if (!*wanted.build_id)
        wanted.link_checksum = original.link_checksum;
    if (!link)
        link = alloc_format("%s.debug", words_file_name(path));
    int folder = (int)(words_file_name(path) - path);
    consider(result, &wanted, alloc_format("%.*s%s", folder, path, link));
    consider(result, &wanted, alloc_format("%.*s.debug/%s", folder, path, link));
    consider(result, &wanted, alloc_format("%s/%.*s%s", system_debug_folder, folder, path, link));
    for (size_t i = 0; i < search->count; i++)
        consider(result, &wanted, alloc_format("%s/%s", search->paths[i], link));
    free(link);
}

static void consider_folder(char **result, const struct binary *wanted, const char *folder,
                            const char *path)
{
    const char *id = wanted->build_id;
    consider(result, wanted, alloc_format("%s/%s", folder, words_file_name(path)));
    consider(result, wanted, alloc_format("%s/%s", folder, path));
    if (*id)
        consider(result, wanted, alloc_format("%s/.build-id/%.2s/%s.debug", folder, id, id + 2));
}

static void scan(struct file_search *search)
{
    char **roots = alloc_zeroed(search->count + 1, sizeof *roots);
    memcpy(roots, search->paths, search->count * sizeof *roots);
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    FTSENT *entry;
    for (size_t seen = 0; tree && seen < MOST_ENTRIES_SCANNED && (entry = fts_read(tree)); seen++) {
        struct binary binary = {0};
        if (entry->fts_info == FTS_F && inspect(entry->fts_path, &binary, NULL)) {
            binary.path = alloc_string(entry->fts_path);
            ARRAY_PUSH(&search->scanned, binary);
        }
    }
    if (tree)
        fts_close(tree);
    free(roots);
}

/* A renamed or deeply nested file is found by its build id alone. */
static char *find_by_scanning(struct file_search *search, const struct binary *wanted)
{
    pthread_mutex_lock(&search->lock);
    if (!search->is_scanned)
        scan(search);
    search->is_scanned = true;
    pthread_mutex_unlock(&search->lock);
    ARRAY_FOREACH (binary, &search->scanned)
        if (satisfies(binary, wanted))
            return alloc_string(binary->path);
    return NULL;
}

char *search_binary(struct file_search *search, const char *path, struct trace_bytes build_id,
                    bool needs_debug_info)
{
    struct binary wanted = {.has_debug_info = needs_debug_info};
    set_build_id(&wanted, build_id.data, build_id.size);
    char *result = NULL;
    consider(&result, &wanted, alloc_string(path));
    if (!result)
        consider_debug_files(&result, search, wanted, path);
    if (result || build_id.size == 0)
        return result;
    consider_folder(&result, &wanted, system_debug_folder, path);
    for (size_t i = 0; i < search->count; i++)
        consider_folder(&result, &wanted, search->paths[i], path);
    return result || search->count == 0 ? result : find_by_scanning(search, &wanted);
}

char *search_source(const struct file_search *search, const char *path)
{
    if (access(path, R_OK) == 0)
        return alloc_string(path);
    for (const char *ending = path; ending; ending = strchr(ending + 1, '/')) {
        for (size_t i = 0; i < search->count; i++) {
            char *candidate = alloc_format("%s/%s", search->paths[i], ending);
            if (access(candidate, R_OK) == 0)
                return candidate;
            free(candidate);
        }
        if (!*ending)
            break;
    }
    return NULL;
}
