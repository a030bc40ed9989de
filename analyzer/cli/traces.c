#include "cli/traces.h"

#include "report/files.h"
#include "trace/trace.h"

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

bool traces_is_trace(const char *path)
{
    int file = files_open_regular(path);
    if (file < 0)
        return false;
    char magic[sizeof FORMAT_MAGIC - 1];
    bool has_magic = read(file, magic, sizeof magic) == sizeof magic &&
                     memcmp(magic, FORMAT_MAGIC, sizeof magic) == 0;
    close(file);
    return has_magic;
}

static void add_file(struct traces *traces, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        struct known_file *file = NEW(struct known_file), *known;
        file->identity[0] = status.st_dev;
        file->identity[1] = status.st_ino;
        HASH_FIND(hh, traces->files, file->identity, sizeof file->identity, known);
        if (known) {
            free(file);
            return;
        }
        HASH_ADD(hh, traces->files, identity, sizeof file->identity, file);
    }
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

/* The final star covers the names in a folder and the .PID of further processes. */
static char *glob_pattern(const char *destination)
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
    return g_string_free(g_string_append_c(pattern, '*'), FALSE);
}

static bool is_of_run(const char *path, uint64_t run_id)
{
    char *error = NULL;
    struct trace *trace = traces_is_trace(path) ? trace_open(path, &error) : NULL;
    free(error);
    if (!trace)
        return false;
    bool matches = trace_info(trace)->run_id == run_id;
    trace_close(trace);
    return matches;
}

void traces_add_run(struct traces *traces, const char *destination, uint64_t run_id)
{
    char *pattern = glob_pattern(destination);
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (is_of_run(found.gl_pathv[i], run_id))
                add_file(traces, found.gl_pathv[i]);
    globfree(&found);
    g_free(pattern);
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
