#include "cli/process/recording.h"

#include "cli/process/complain.h"
#include "cli/process/destination.h"
#include "cli/process/status.h"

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
                               const struct recording_plan *plan)
{
    char **environment = g_get_environ(), *id = alloc_format("%" PRIx64, run_id);
    environment = g_environ_setenv(environment, "CLRACE_RUN_ID", id, TRUE);
    environment = g_environ_setenv(environment, "CLRACE_TRACE", destination, TRUE);
    environment = g_environ_setenv(environment, "CLRACE_LEVEL", level_names()[plan->level], TRUE);
    if (plan->silences_live_check)
        environment = g_environ_setenv(environment, "CLRACE_LIVE", "off", FALSE);
    environment = prepend(environment, "LD_PRELOAD", layer);
    environment = prepend(environment, "OPENCL_LAYERS", layer);
    free(id);
    return prepend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

static void explain_emptiness(struct recording *recording, const struct recording_plan *plan,
                              const char *destination)
{
    const char *program = plan->arguments[0];
    recording->has_failed = true;
    if (recording->ending.kind == ENDING_NOT_STARTED) {
        recording->emptiness = alloc_format("%s could not be started", program);
    } else if (plan->trace && !destination_is_writable(destination)) {
        recording->emptiness = alloc_format("no trace could be written to %s", plan->trace);
    } else {
        bool is_disabled = g_strcmp0(getenv("CLRACE_DISABLE"), "1") == 0;
        recording->has_failed = !plan->allows_empty;
        recording->leaves_old_trace = traces_is_trace(destination);
        recording->emptiness = alloc_format(
            "saw no OpenCL call in %s%s%s", program,
            is_disabled ? ", as CLRACE_DISABLE is set" : "",
            recording->leaves_old_trace ? "; the trace at --trace is that of an earlier run" : "");
        if (recording->has_failed && !is_disabled && !recording->ending.status)
            recording->remedy = "pass --allow-empty if the program makes none";
    }
}

bool recording_run(struct recording *recording, const struct recording_plan *plan)
{
    *recording = (struct recording){0};
    if (!janitor_start(&recording->janitor))
        return false;
    char *layer = make_preloadable(find_layer(), recording->janitor.folder);
    if (!layer) {
        janitor_stop(&recording->janitor);
        return false;
    }
    uint64_t run_id = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    char *destination =
        plan->trace ? destination_for(plan->trace) : alloc_format("%s/", recording->janitor.folder);
    char **environment = make_environment(layer, destination, run_id, plan);
    recording->ending = child_run(plan->arguments, environment, plan->timeout, &recording->janitor);
    if (plan->trace)
        traces_add_run(&recording->traces, destination, run_id);
    else
        free(traces_add(&recording->traces, destination));
    if (recording->traces.paths.count == 0)
        explain_emptiness(recording, plan, destination);
    g_strfreev(environment);
    free(destination);
    free(layer);
    return true;
}

int recording_status(const struct recording *recording, int otherwise)
{
    if (recording->ending.status)
        return recording->ending.status;
    return recording->has_failed ? STATUS_FAILED : otherwise;
}

void recording_close(struct recording *recording)
{
    janitor_stop(&recording->janitor);
    traces_free(&recording->traces);
    free(recording->emptiness);
}
