#include "cli/launch.h"

#include "cli/command.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char layer_name[] = "libclrace.so";

static char *find_layer(void)
{
    static const char *const folders[] = {CLRACE_LAYER_WHEN_BUILT, CLRACE_LAYER_WHEN_INSTALLED};
    char *self = g_file_read_link("/proc/self/exe", NULL);
    char *home = g_path_get_dirname(self ? self : "."), *found = NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !found; i++) {
        char *path = g_build_filename(home, folders[i], layer_name, NULL);
        found = realpath(path, NULL);
        g_free(path);
    }
    if (!found)
        complain("cannot find %s in %s/%s", layer_name, home, CLRACE_LAYER_WHEN_INSTALLED);
    g_free(home);
    g_free(self);
    return found;
}

/* LD_PRELOAD has no quoting, so an awkward path goes through a link. Takes over `layer`. */
static char *make_preloadable(char *layer, const char *folder)
{
    if (!layer || !strpbrk(layer, " :$"))
        return layer;
    char *link = g_build_filename(folder, layer_name, NULL);
    if (symlink(layer, link) != 0) {
        complain("cannot make %s: %s", link, strerror(errno));
        g_clear_pointer(&link, g_free);
    }
    free(layer);
    return link;
}

/* A relative path is made absolute, since the program may change folder before it starts others. */
static char *trace_destination(const struct options *options, const char *folder)
{
    if (!options->trace)
        return alloc_format("%s/", folder);
    bool lacks_slash =
        g_file_test(options->trace, G_FILE_TEST_IS_DIR) && !g_str_has_suffix(options->trace, "/");
    char *current = g_get_current_dir();
    bool stays = g_path_is_absolute(options->trace) || strchr(current, '%');
    char *destination = alloc_format("%s%s%s%s", stays ? "" : current, stays ? "" : "/",
                                     options->trace, lacks_slash ? "/" : "");
    g_free(current);
    return destination;
}

static char **prepend(char **environment, const char *name, const char *entry)
{
    const char *old = g_environ_getenv(environment, name);
    char **entries = g_strsplit(old ? old : "", ":", -1);
    bool is_present = g_strv_contains((const char *const *)entries, entry);
    g_strfreev(entries);
    if (is_present)
        return environment;
    char *value = old && *old ? alloc_format("%s:%s", entry, old) : alloc_string(entry);
    environment = g_environ_setenv(environment, name, value, TRUE);
    free(value);
    return environment;
}

static char **make_environment(const char *layer, const char *destination, uint64_t run_id,
                               bool silences_live_check)
{
    char **environment = g_get_environ(), *id = alloc_format("%" PRIx64, run_id);
    environment = g_environ_setenv(environment, "CLRACE_RUN_ID", id, TRUE);
    environment = g_environ_setenv(environment, "CLRACE_TRACE", destination, TRUE);
    if (silences_live_check)
        environment = g_environ_setenv(environment, "CLRACE_LIVE", "off", FALSE);
    environment = prepend(environment, "LD_PRELOAD", layer);
    environment = prepend(environment, "OPENCL_LAYERS", layer);
    free(id);
    return prepend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

/* The layer makes missing folders, so the nearest one that exists decides. */
static bool can_hold_trace(const char *destination)
{
    struct stat status;
    if (stat(destination, &status) == 0 && !S_ISDIR(status.st_mode) &&
        !(S_ISREG(status.st_mode) && (status.st_size == 0 || traces_is_trace(destination))))
        return false;
    char *folder = g_path_get_dirname(destination);
    while (stat(folder, &status) != 0 && errno == ENOENT && strlen(folder) > 1) {
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
    bool is_writable = g_file_test(folder, G_FILE_TEST_IS_DIR) && access(folder, W_OK) == 0;
    g_free(folder);
    return is_writable;
}

static void explain_emptiness(struct launch *launch, const struct options *options,
                              const char *destination)
{
    const char *program = options->operands.items[0], *disable = getenv("CLRACE_DISABLE");
    launch->has_failed = !options->allows_empty;
    if (launch->ending.kind == ENDING_NOT_STARTED) {
        launch->emptiness = alloc_format("%s could not be started", program);
    } else if (options->trace && !can_hold_trace(destination)) {
        launch->emptiness = alloc_format("no trace could be written to %s", options->trace);
        launch->has_failed = true;
    } else {
        launch->emptiness =
            alloc_format("saw no OpenCL call in %s%s", program,
                         disable && strcmp(disable, "1") == 0 ? ", as CLRACE_DISABLE is set" : "");
    }
}

bool launch_run(struct launch *launch, const struct options *options, bool silences_live_check)
{
    *launch = (struct launch){0};
    if (!companion_start(&launch->companion))
        return false;
    char *layer = make_preloadable(find_layer(), launch->companion.folder);
    if (!layer) {
        companion_stop(&launch->companion);
        return false;
    }
    uint64_t run_id = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    char *destination = trace_destination(options, launch->companion.folder);
    char **environment = make_environment(layer, destination, run_id, silences_live_check);
    launch->ending =
        child_run(options->operands.items, environment, options->timeout, &launch->companion);
    if (options->trace)
        traces_add_run(&launch->traces, destination, run_id);
    else
        traces_add(&launch->traces, destination);
    if (launch->traces.paths.count == 0)
        explain_emptiness(launch, options, destination);
    g_strfreev(environment);
    free(destination);
    free(layer);
    return true;
}

int launch_status(const struct launch *launch, int otherwise)
{
    if (launch->ending.status)
        return launch->ending.status;
    return launch->has_failed ? STATUS_FAILED : otherwise;
}

void launch_close(struct launch *launch)
{
    companion_stop(&launch->companion);
    traces_free(&launch->traces);
    free(launch->emptiness);
}
