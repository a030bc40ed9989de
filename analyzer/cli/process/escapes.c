#include "cli/process/escapes.h"

#include "base/files.h"
#include "base/words.h"
#include "cli/process/executable.h"

#include <clrace/format.h>
#include <glib.h>
#include <inttypes.h>
#include <sys/stat.h>

static void add(struct escapes *escapes, uint32_t pid, const char *program, const char *cause)
{
    ARRAY_PUSH(&escapes->list,
               (struct escape){pid, UINT64_MAX,
                               alloc_format("process %" PRIu32 " (%s): %s", pid, program, cause),
                               true});
}

void escapes_note_trace(struct escapes *escapes, const struct launcher_message *from,
                        const char *path)
{
    ARRAY_PUSH(&escapes->traces, (struct announced_trace){from->pid, alloc_string(from->program),
                                                          alloc_string(path)});
}

void escapes_note_trouble(struct escapes *escapes, const struct launcher_message *from,
                          const char *cause)
{
    add(escapes, from->pid, from->program, cause);
}

/* A script may start the same large helper a thousand times. */
static bool uses_opencl(struct escapes *escapes, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !(status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        return false;
    if (!escapes->harmless)
        escapes->harmless = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    char *key = alloc_format("%ju %ju %jd %ld", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                             (intmax_t)status.st_ctime, status.st_ctim.tv_nsec);
    bool uses = !g_hash_table_contains(escapes->harmless, key) && executable_uses_opencl(path);
    if (uses)
        free(key);
    else
        g_hash_table_add(escapes->harmless, key);
    return uses;
}

/* As with "sudo ./app" or "sh -c './app -v'". Gives the word, for the caller to free, or NULL. */
static char *find_opencl_operand(struct escapes *escapes, const char *arguments, size_t size)
{
    char *line = alloc_copy(arguments, size + 1), *found = NULL;
    for (size_t i = 0; i < size; i++)
        if (!line[i])
            line[i] = ' ';
    for (char *rest = line, *word; !found && (word = strsep(&rest, " \t\n;&|()'\""));) {
        char *path = g_find_program_in_path(word);
        if (path && uses_opencl(escapes, path))
            found = alloc_string(words_file_name(word));
        g_free(path);
    }
    free(line);
    return found;
}

static char *name_untraced(bool is_user, const char *operand, bool hides_children)
{
    if (is_user)
        return alloc_string("it");
    if (operand)
        return alloc_format("it and %s, which it is given,", operand);
    /* Any other hides a child only by giving it a new environment, which cannot be seen. */
    return alloc_string(hides_children ? "it and what it starts"
                                       : "it and what it starts with a new environment");
}

void escapes_note_program(struct escapes *escapes, const struct launcher_message *from, int file,
                          const char *arguments, size_t size)
{
    char *path = alloc_format("/proc/%d/fd/%d", getpid(), file);
    struct preload_obstacle obstacle = executable_obstacle(path, from);
    if (obstacle.cause) {
        bool is_user = uses_opencl(escapes, path);
        char *operand = !is_user && obstacle.hides_children
                            ? find_opencl_operand(escapes, arguments, size)
                            : NULL;
        char *target = g_file_read_link(path, NULL);
        char *untraced = name_untraced(is_user, operand, obstacle.hides_children);
        char *cause = alloc_format("%s cannot be traced, as %s", untraced, obstacle.cause);
        add(escapes, from->pid, words_file_name(target ? target : arguments), cause);
        struct escape *escape = &escapes->list.items[escapes->list.count - 1];
        escape->unix_ns = from->unix_ns;
        escape->uses_opencl = is_user || operand;
        free(cause);
        free(untraced);
        g_free(target);
        free(operand);
    }
    free(path);
}

static bool has_escaped(const struct escapes *escapes, uint32_t pid)
{
    ARRAY_FOREACH (escape, &escapes->list)
        if (escape->pid == pid && escape->unix_ns == UINT64_MAX)
            return true;
    return false;
}

static void check_trace(struct escapes *escapes, const char *path)
{
    struct format_header header;
    if (!files_read_start(path, &header, sizeof header))
        return;
    size_t kept = 0;
    ARRAY_FOREACH (escape, &escapes->list) {
        if (escape->pid == header.pid && escape->unix_ns <= header.created_unix_ns)
            free(escape->text);
        else
            escapes->list.items[kept++] = *escape;
    }
    escapes->list.count = kept;
    /* The process could not reach the launcher to say so. */
    if (header.stop == FORMAT_NO_ROOM && !has_escaped(escapes, header.pid)) {
        add(escapes, header.pid, words_file_name(header.command),
            "its recording stopped early, for the cause that it printed");
    }
}

bool escapes_settle(struct escapes *escapes, struct traces *traces)
{
    ARRAY_FOREACH (trace, &escapes->traces) {
        if (traces_is_trace(trace->path))
            free(traces_add(traces, trace->path));
        else if (!has_escaped(escapes, trace->pid))
            add(escapes, trace->pid, trace->program, "its trace was removed during the run");
    }
    ARRAY_FOREACH (path, &traces->paths)
        check_trace(escapes, *path);
    ARRAY_FOREACH (escape, &escapes->list)
        if (escape->uses_opencl)
            return true;
    return false;
}

void escapes_free(struct escapes *escapes)
{
    ARRAY_FOREACH (escape, &escapes->list)
        free(escape->text);
    ARRAY_FOREACH (trace, &escapes->traces) {
        free(trace->program);
        free(trace->path);
    }
    ARRAY_FREE(&escapes->list);
    ARRAY_FREE(&escapes->traces);
    g_clear_pointer(&escapes->harmless, g_hash_table_unref);
}
