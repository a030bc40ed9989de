#include "cli/traces.h"

#include "report/files.h"

#include <clrace/format.h>
#include <dirent.h>
#include <glib.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uthash.h>

struct known_file {
    uint64_t identity[2];
    UT_hash_handle hh;
};

/* False unless the file has that many bytes and begins with the magic. */
static bool read_start(const char *path, struct format_header *header, size_t size)
{
    int file = files_open_regular(path);
    if (file < 0)
        return false;
    bool is_trace = read(file, header, size) == (ssize_t)size &&
                    memcmp(header->magic, FORMAT_MAGIC, sizeof header->magic) == 0;
    close(file);
    return is_trace;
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

bool traces_add(struct traces *traces, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0) {
        add_file(traces, path);
        return true;
    }
    bool has_any = false;
    for (int i = 0; i < count; i++) {
        char *file = g_build_filename(path, entries[i]->d_name, NULL);
        /* One that is only named like a trace is taken too, so that its damage is reported. */
        if (traces_is_trace(file) ||
            (g_str_has_suffix(file, ".clrace") && !g_file_test(file, G_FILE_TEST_IS_DIR))) {
            add_file(traces, file);
            has_any = true;
        }
        g_free(file);
        free(entries[i]);
    }
    free(entries);
    return has_any;
}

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

/* 0 if it is no trace. */
static uint64_t read_run_id(const char *path)
{
    struct format_header header;
    return read_start(path, &header, sizeof header) ? header.run_id : 0;
}

static void add_matches(struct traces *traces, const char *destination, const char *ending,
                        uint64_t run_id)
{
    char *pattern = glob_pattern(destination, ending);
    glob_t found = {0};
    if (glob(pattern, GLOB_PERIOD, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (read_run_id(found.gl_pathv[i]) == run_id)
                add_file(traces, found.gl_pathv[i]);
    globfree(&found);
    g_free(pattern);
}

void traces_add_run(struct traces *traces, const char *destination, uint64_t run_id)
{
    /* The star covers the names in a folder and the .PID of further processes. */
    add_matches(traces, destination, "*", run_id);
}

size_t traces_count_left_out(const struct traces *traces)
{
    struct traces siblings = {0};
    ARRAY_FOREACH (path, &traces->paths) {
        uint64_t run_id = read_run_id(*path);
        if (run_id)
            add_matches(&siblings, *path, ".[0-9]*", run_id);
    }
    size_t count = 0;
    ARRAY_FOREACH (path, &siblings.paths)
        count += !find_file(traces, *path, &(struct known_file){0});
    traces_free(&siblings);
    return count;
}

void traces_free(struct traces *traces)
{
    struct known_file *file = traces->files, *next;
    HASH_CLEAR(hh, traces->files);
    for (; file; file = next) {
        next = file->hh.next;
        free(file);
    }
    ARRAY_FOREACH (path, &traces->paths)
        free(*path);
    ARRAY_FREE(&traces->paths);
}
