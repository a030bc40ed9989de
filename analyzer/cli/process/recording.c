#include "cli/process/recording.h"

#include "cli/commands/subcommand.h"
#include "cli/process/destination.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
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

static void explain_emptiness(struct launch *launch, const struct options *options,
                              const char *destination)
{
    const char *program = options->operands.items[0];
    launch->has_failed = true;
    if (launch->ending.kind == ENDING_NOT_STARTED) {
        launch->emptiness = alloc_format("%s could not be started", program);
    } else if (options->trace && !destination_is_writable(destination)) {
        launch->emptiness = alloc_format("no trace could be written to %s", options->trace);
    } else {
        bool is_disabled = g_strcmp0(getenv("CLRACE_DISABLE"), "1") == 0;
        launch->has_failed = !options->allows_empty;
        launch->leaves_old_trace = traces_is_trace(destination);
        launch->emptiness = alloc_format(
            "saw no OpenCL call in %s%s%s", program,
            is_disabled ? ", as CLRACE_DISABLE is set" : "",
            launch->leaves_old_trace ? "; the trace at --trace is that of an earlier run" : "");
        if (launch->has_failed && !is_disabled && !launch->ending.status)
            launch->remedy = "pass --allow-empty if the program makes none";
    }
}

bool launch_run(struct launch *launch, const struct options *options, bool silences_live_check)
{
    *launch = (struct launch){0};
    if (!janitor_start(&launch->janitor))
        return false;
    char *layer = make_preloadable(find_layer(), launch->janitor.folder);
    if (!layer) {
        janitor_stop(&launch->janitor);
        return false;
    }
    uint64_t run_id = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    char *destination = options->trace ? destination_for(options->trace)
                                       : alloc_format("%s/", launch->janitor.folder);
    char **environment = make_environment(layer, destination, run_id, silences_live_check);
    launch->ending =
        child_run(options->operands.items, environment, options->timeout, &launch->janitor);
    if (options->trace)
        traces_add_run(&launch->traces, destination, run_id);
    else
        free(traces_add(&launch->traces, destination));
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
    janitor_stop(&launch->janitor);
    traces_free(&launch->traces);
    free(launch->emptiness);
}
