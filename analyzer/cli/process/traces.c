#include "cli/process/traces.h"

#include "base/files.h"
#include "base/table.h"

#include <clrace/format.h>
#include <dirent.h>
#include <errno.h>
#include <glib.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct known_file {
    uint64_t identity[2];
    UT_hash_handle hh;
};

/* False unless the file has that many bytes and begins with the magic. */
static bool read_start(const char *path, struct format_header *header, size_t size)
{
    return files_read_start(path, header, size) &&
           memcmp(header->magic, FORMAT_MAGIC, sizeof header->magic) == 0;
}

bool traces_is_trace(const char *path)
{
    struct format_header header;
    return read_start(path, &header, sizeof header.magic);
}

/* Gives the file's record if it is known, and else NULL with its identity in `probe`. */
static struct known_file *find_file(const struct traces *traces, const char *path,
                                    struct known_file *probe)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    probe->identity[0] = status.st_dev;
    probe->identity[1] = status.st_ino;
    struct known_file *known;
    HASH_FIND(hh, traces->files, probe->identity, sizeof probe->identity, known);
    return known;
}

static void add_file(struct traces *traces, const char *path)
{
    struct known_file probe = {0};
    if (find_file(traces, path, &probe))
        return;
    struct known_file *file = alloc_copy(&probe, sizeof probe);
    HASH_ADD(hh, traces->files, identity, sizeof file->identity, file);
    ARRAY_PUSH(&traces->paths, alloc_string(path));
}

/* One that is only named like a trace, or cannot be read, is taken too, so that it gets an error.
 */
static bool may_be_trace(const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return false;
    return traces_is_trace(path) || (access(path, R_OK) != 0 && errno == EACCES) ||
           g_regex_match_simple("\\.clrace(\\.[0-9]+)*$", path, G_REGEX_RAW, 0);
}

char *traces_add(struct traces *traces, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0) {
        add_file(traces, path);
        return NULL;
    }
    bool has_any = false;
    for (int i = 0; i < count; i++) {
        char *file = g_build_filename(path, entries[i]->d_name, NULL);
        if (may_be_trace(file)) {
            add_file(traces, file);
            has_any = true;
        }
        g_free(file);
        free(entries[i]);
    }
    free(entries);
    return has_any ? NULL : alloc_format("%s: the folder holds no trace", path);
}

/* Turns the fields of a destination, such as %p, into stars. */
static char *glob_pattern(const char *destination, const char *ending)
{
    GString *pattern = g_string_new(NULL);
    for (const char *next = destination; *next; next++) {
        if (*next == '%') {
            g_string_append_c(pattern, '*');
            next += next[1] && strchr("phr%", next[1]);
        } else {
            g_string_append_printf(pattern, "%s%c", strchr("*?[\\", *next) ? "\\" : "", *next);
        }
    }
    return g_string_free(g_string_append(pattern, ending), FALSE);
}

/* Ranks that each have a clrace of their own have different run ids. */
static bool are_of_one_run(const struct format_header *first, const struct format_header *other)
{
    return (first->run_id && other->run_id == first->run_id) ||
           (first->rank == 0 && other->rank > 0);
}

static void add_matches(struct traces *traces, const char *destination, const char *ending,
                        const struct format_header *first)
{
    char *pattern = glob_pattern(destination, ending);
    glob_t found = {0};
    glob(pattern, GLOB_PERIOD, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct format_header header;
        if (read_start(found.gl_pathv[i], &header, sizeof header) && are_of_one_run(first, &header))
            add_file(traces, found.gl_pathv[i]);
    }
    globfree(&found);
    g_free(pattern);
}

void traces_add_run(struct traces *traces, const char *destination, uint64_t run_id)
{
    /* The star covers the names in a folder and the .PID of further processes. */
    add_matches(traces, destination, "*", &(struct format_header){.run_id = run_id, .rank = -1});
}

size_t traces_count_left_out(const struct traces *traces)
{
    struct traces siblings = {0};
    ARRAY_FOREACH (path, &traces->paths) {
        struct format_header header;
        if (read_start(*path, &header, sizeof header))
            add_matches(&siblings, *path, ".[0-9]*", &header);
    }
    size_t count = 0;
    ARRAY_FOREACH (path, &siblings.paths)
        count += !find_file(traces, *path, &(struct known_file){0});
    traces_free(&siblings);
    return count;
}

bool traces_have_exited(const struct traces *traces)
{
    struct format_header header;
    ARRAY_FOREACH (path, &traces->paths)
        if (read_start(*path, &header, sizeof header) && !header.exited)
            return false;
    return true;
}

void traces_free(struct traces *traces)
{
    TABLE_CLEAR(traces->files, free);
    ARRAY_FOREACH (path, &traces->paths)
        free(*path);
    ARRAY_FREE(&traces->paths);
}
