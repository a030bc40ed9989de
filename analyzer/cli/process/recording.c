#include "cli/process/recording.h"

#include "cli/process/complain.h"
#include "cli/process/destination.h"
#include "cli/process/status.h"

#include <clrace/capture.h>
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

static char **make_environment(const char *layer, const struct switchboard *board,
                               const struct recording_plan *plan, const char *data_folder)
{
    char **environment = g_get_environ(), *id = alloc_format("%" PRIx64, board->run_id);
    char *launcher = switchboard_variable(board);
    environment = g_environ_setenv(environment, LAUNCHER_VARIABLE, launcher, TRUE);
    environment = g_environ_setenv(environment, "CLRACE_RUN_ID", id, TRUE);
    environment = g_environ_setenv(environment, "CLRACE_TRACE", board->destination, TRUE);
    environment = g_environ_setenv(environment, "CLRACE_LEVEL", level_names()[plan->level], TRUE);
    environment = g_environ_setenv(environment, CAPTURE_FOLDER_VARIABLE,
                                   data_folder ? data_folder : "", TRUE);
    if (plan->with_arguments)
        environment = g_environ_setenv(environment, "CLRACE_ARGUMENTS", "1", TRUE);
    if (plan->schedule)
        environment = g_environ_setenv(g_environ_unsetenv(environment, "CLRACE_STOP"),
                                       "CLRACE_FORCE", plan->schedule, TRUE);
    if (plan->silences_live_check)
        environment = g_environ_setenv(environment, "CLRACE_LIVE", "off", FALSE);
    environment = prepend(environment, "LD_PRELOAD", layer);
    environment = prepend(environment, "OPENCL_LAYERS", layer);
    free(launcher);
    free(id);
    return prepend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

static void explain_emptiness(struct recording *recording, const struct recording_plan *plan,
                              const char *destination)
{
    const char *program = plan->arguments[0];
    bool was_escaped = recording->has_failed;
    recording->has_failed = true;
    if (recording->ending.kind == ENDING_NOT_STARTED) {
        recording->emptiness = alloc_format("%s could not be started", program);
    } else if (plan->trace && !destination_is_writable(destination)) {
        recording->emptiness = alloc_format("no trace could be written to %s", plan->trace);
    } else if (!was_escaped) {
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

/* No layer sees the first program start. */
static void examine_program(struct recording *recording, const char *program, uint64_t start_ns)
{
    char *path = g_find_program_in_path(program);
    int file = path ? open(path, O_PATH | O_CLOEXEC) : -1;
    struct launcher_message message = {.pid = (uint32_t)recording->ending.pid,
                                       .unix_ns = start_ns,
                                       .user = getuid(),
                                       .effective_user = geteuid(),
                                       .group = getgid(),
                                       .effective_group = getegid(),
                                       .can_read_layer = true};
    if (file >= 0 && recording->ending.kind != ENDING_NOT_STARTED)
        escapes_note_program(&recording->escapes, &message, file, "", 0);
    close(file);
    g_free(path);
}

static void run_program(struct recording *recording, const struct recording_plan *plan,
                        const char *layer)
{
    struct switchboard *board = &recording->switchboard;
    if (!plan->trace || !plan->is_level_named)
        recording->traces.data_folder = recording->janitor.folder;
    char **environment = make_environment(layer, board, plan, recording->traces.data_folder);
    uint64_t start_ns = (uint64_t)g_get_real_time() * 1000;
    int64_t start_us = g_get_monotonic_time();
    struct child_setup setup = {plan->arguments, environment,  plan->timeout,
                                plan->input,     plan->output, plan->chore};
    board->listener = plan->listener;
    recording->ending = child_run(&setup, &recording->janitor, board);
    recording->seconds = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    g_strfreev(environment);
    examine_program(recording, plan->arguments[0], start_ns);
    if (plan->trace)
        traces_add_run(&recording->traces, board->destination, board->run_id);
    else if (access(board->destination, F_OK) == 0)
        free(traces_add(&recording->traces, board->destination));
    recording->has_failed = escapes_settle(&recording->escapes, &recording->traces);
    if (recording->traces.paths.count == 0)
        explain_emptiness(recording, plan, board->destination);
}

static bool is_well_formed(const char *variable, const char *rest, const char *expected)
{
    if (expected)
        complain(SCHEDULE_MALFORMED, variable, expected, rest - getenv(variable) + 1);
    return !expected;
}

/* The layer would only say so once the program is running. */
static bool are_variables_sound(void)
{
    static struct schedule_step steps[SCHEDULE_MOST_STEPS];
    const char *force = getenv("CLRACE_FORCE"), *stop = getenv("CLRACE_STOP");
    const char *in_force = force ? schedule_parse(&force, steps, &(size_t){0}) : NULL;
    const char *in_stop = stop ? schedule_parse_stop(&stop, &(struct call_name){0}) : NULL;
    return is_well_formed("CLRACE_FORCE", force, in_force) &&
           is_well_formed("CLRACE_STOP", stop, in_stop);
}

bool recording_run(struct recording *recording, const struct recording_plan *plan)
{
    *recording = (struct recording){0};
    if (!are_variables_sound() || !janitor_start(&recording->janitor))
        return false;
    const char *folder = recording->janitor.folder;
    char *layer = make_preloadable(find_layer(), folder);
    uint64_t run_id = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    recording->destination =
        plan->trace ? destination_for(plan->trace) : alloc_format("%s/", folder);
    bool is_ready = layer && switchboard_open(&recording->switchboard, run_id,
                                              recording->destination, folder, &recording->escapes);
    if (is_ready)
        run_program(recording, plan, layer);
    else
        recording_close(recording);
    free(layer);
    return is_ready;
}

char *recording_phrase_ending(const struct recording *recording, double timeout)
{
    const struct ending *ending = &recording->ending;
    int signal = ending->status - STATUS_SIGNALLED;
    switch (ending->kind) {
    case ENDING_TIMED_OUT:
        return alloc_format("was killed after the timeout of %g s", timeout);
    case ENDING_SIGNALLED:
        return alloc_format("was ended by signal %d (%s)", signal, strsignal(signal));
    case ENDING_NOT_STARTED:
        return alloc_string("could not be started");
    default:
        return alloc_format("exited with status %d", ending->status);
    }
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
    switchboard_close(&recording->switchboard);
    escapes_free(&recording->escapes);
    free(recording->destination);
    free(recording->emptiness);
}
