#include "cli/process/destination.h"

#include "cli/process/traces.h"

#include <clrace/rank.h>
#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *destination_rank_ending(const char *path)
{
    return rank_of_this_process() > 0 && !strstr(path, "%r") && !strstr(path, "%p") ? ".%r" : "";
}

static const char *ending_for(const char *path)
{
    if (g_str_has_suffix(path, "/"))
        return "";
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return "/";
    return destination_rank_ending(path);
}

/* A relative path is made absolute, since the program may change folder before it starts others. */
char *destination_for(const char *path)
{
    char *current = g_get_current_dir();
    bool stays = g_path_is_absolute(path) || strchr(current, '%');
    char *destination =
        alloc_format("%s%s%s%s", stays ? "" : current, stays ? "" : "/", path, ending_for(path));
    g_free(current);
    return destination;
}

static bool can_be_replaced(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || S_ISDIR(status.st_mode) ||
           (S_ISREG(status.st_mode) && access(path, R_OK | W_OK) == 0 &&
            (status.st_size == 0 || traces_is_trace(path)));
}

bool destination_is_writable(const char *destination)
{
    /* The layer makes the missing folders of a folder, but not those of a file. */
    bool makes_folders = g_str_has_suffix(destination, "/");
    char *folder = g_path_get_dirname(destination);
    while (access(folder, F_OK) != 0 && errno == ENOENT && strlen(folder) > 1 &&
           (makes_folders || strchr(folder, '%'))) {
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
    bool is_writable = g_file_test(folder, G_FILE_TEST_IS_DIR) && access(folder, W_OK) == 0;
    g_free(folder);
    return is_writable && can_be_replaced(destination);
}
