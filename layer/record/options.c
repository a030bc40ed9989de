#include "record/options.h"

#include "record/launcher.h"
#include "record/message.h"

#include <clrace/capture.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_STACK_DEPTH = 32, LEAST_MAX_SIZE = 16 << 10, LONGEST_VALUE = 64 };

struct options options = {
    .guards = GUARD_ALL, .stack_depth = DEFAULT_STACK_DEPTH, .max_size = UINT64_MAX};

/* Gives the index of `text` among `choices`, which end with NULL, or -1. */
static int choose(const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(text, choices[i]) == 0)
            return i;
    return -1;
}

static bool parse_level(const char *text)
{
    int level = choose(text, level_names());
    if (level >= 0)
        options.level = (enum level)level;
    return level >= 0;
}

static bool parse_live(const char *text)
{
    int mode = choose(text, (const char *[]){"report", "abort", "off", NULL});
    if (mode >= 0)
        options.live = (enum live_mode)mode;
    return mode >= 0;
}

static bool parse_guards(const char *text)
{
    char list[LONGEST_VALUE], *rest;
    snprintf(list, sizeof list, "%s", text);
    unsigned guards = 0;
    for (const char *name = strtok_r(list, ", \t", &rest); name;
         name = strtok_r(NULL, ", \t", &rest)) {
        int means =
            choose(name, (const char *[]){"watchpoints", "pages", "hashes", "steps", "none", NULL});
        if (means < 0)
            return false;
        guards |= 1U << means;
    }
    options.guards = guards & GUARD_ALL;
    return true;
}

static bool parse_switch(const char *text, bool *is_on)
{
    int choice = choose(text, (const char *[]){"0", "1", "false", "true", "no", "yes", NULL});
    *is_on = choice > 0 && choice % 2;
    return choice >= 0;
}

static bool parse_disable(const char *text)
{
    return parse_switch(text, &options.disabled);
}

static bool parse_arguments(const char *text)
{
    return parse_switch(text, &options.records_arguments);
}

static bool parse_stack_depth(const char *text)
{
    char *end;
    unsigned long depth = strtoul(text, &end, 10);
    if (*end || depth < 1 || depth > MAX_STACK_DEPTH)
        return false;
    options.stack_depth = (uint32_t)depth;
    return true;
}

static bool parse_max_size(const char *text)
{
    static const char prefixes[] = "KMGT";
    char *unit;
    double size = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        size *= (double)(UINT64_C(1) << 10 * (prefix - prefixes + 1));
        unit++;
    }
    bool in_range = size >= LEAST_MAX_SIZE && size < (double)INT64_MAX;
    if (!in_range || choose(unit, (const char *[]){"", "B", prefix ? "iB" : NULL, NULL}) < 0)
        return false;
    options.max_size = (uint64_t)size;
    return true;
}

static bool parse_run_id(const char *text)
{
    char *end;
    errno = 0;
    uint64_t id = strtoull(text, &end, 16);
    if (*end || errno || !isxdigit((unsigned char)*text))
        return false;
    options.run_id = id;
    return true;
}

static struct variable {
    const char *name;
    bool (*parse)(const char *text);
    const char *expected;
    char refused[LONGEST_VALUE];
} variables[] = {
    {"CLRACE_LEVEL", parse_level, "fast, standard or full", ""},
    {"CLRACE_GUARDS", parse_guards, "none, or a list of watchpoints, pages, hashes and steps", ""},
    {"CLRACE_LIVE", parse_live, "report, abort or off", ""},
    {"CLRACE_DISABLE", parse_disable, "0 or 1", ""},
    {"CLRACE_ARGUMENTS", parse_arguments, "0 or 1", ""},
    {"CLRACE_STACK_DEPTH", parse_stack_depth, "a number from 1 to 128", ""},
    {"CLRACE_MAX_SIZE", parse_max_size, "a size of 16K or more, such as 500M or 2G", ""},
    {"CLRACE_RUN_ID", parse_run_id, "up to 16 hexadecimal digits", ""},
};

#define VARIABLE_COUNT (sizeof variables / sizeof *variables)

static void read_variable(struct variable *variable)
{
    const char *value = secure_getenv(variable->name);
    if (!value)
        return;
    while (isspace((unsigned char)*value))
        value++;
    size_t length = strlen(value);
    while (length && isspace((unsigned char)value[length - 1]))
        length--;
    char text[LONGEST_VALUE];
    snprintf(text, sizeof text, "%.*s", (int)length, value);
    if (length && (length >= sizeof text || !variable->parse(text)))
        memcpy(variable->refused, text, sizeof text);
}

/* The ranks of a job are one run, even if their launcher did not load this library. */
static uint64_t job_id(void)
{
    static const char *const names[] = {"PMIX_NAMESPACE", "PMI_KVSNAME", "SLURM_STEP_ID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *step = getenv(names[i]), *job = getenv("SLURM_JOB_ID");
        if (step)
            return XXH64(step, strlen(step), job ? strtoull(job, NULL, 10) : 0);
    }
    return 0;
}

/* Not setenv, which frees the old list. As an ICD layer this library is loaded while other threads
 * may be reading that, and shells define a setenv of their own that is not ready before main. */
void options_export(const char *name, const char *value)
{
    /* On the heap and chained, so that a program's leak checker reaches them and what they hold. */
    static struct environment {
        struct environment *older;
        char *entries[];
    } *volatile latest;
    size_t count = 0, name_size = strlen(name);
    while (environ && environ[count])
        count++;
    struct environment *copy = calloc(1, sizeof *copy + (count + 2) * sizeof *copy->entries +
                                             name_size + strlen(value) + 2);
    if (!copy)
        return;
    copy->older = latest;
    latest = copy;
    char **end = copy->entries, *entry = (char *)(end + count + 2);
    stpcpy(stpcpy(stpcpy(entry, name), "="), value);
    for (size_t i = 0; i < count && (*end = environ[i]); i++)
        end += strncmp(*end, entry, name_size + 1) != 0;
    *end = entry;
    __atomic_store_n(&environ, copy->entries, __ATOMIC_RELEASE);
}

/* Processes that start elsewhere still put their traces beside this one's. */
static void export_absolute_trace(void)
{
    char *path;
    if (*options.trace != '/' && options.directory && !strchr(options.directory, '%') &&
        asprintf(&path, "%s/%s", options.directory, options.trace) >= 0) {
        options_export("CLRACE_TRACE", path);
        free(path);
    }
}

static void start_run(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    options.run_id = job_id();
    if (!options.run_id)
        options.run_id = XXH64(&now, sizeof now, (uint64_t)getpid());
    char text[2 * sizeof options.run_id + 1];
    snprintf(text, sizeof text, "%" PRIx64, options.run_id);
    options_export("CLRACE_RUN_ID", text);
    export_absolute_trace();
}

static const char *copy_variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? strdup(value) : NULL;
}

static void read_environment(void)
{
    int saved_errno = errno;
    message_start();
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        read_variable(&variables[i]);
    const char *trace = secure_getenv("CLRACE_TRACE");
    options.trace = trace && *trace && !options.disabled ? strdup(trace) : NULL;
    const char *data_folder = secure_getenv(CAPTURE_FOLDER_VARIABLE);
    options.data_folder = data_folder && *data_folder ? strdup(data_folder) : NULL;
    options.force = copy_variable("CLRACE_FORCE");
    options.stop = copy_variable("CLRACE_STOP");
    options.directory = getcwd(NULL, 0);
    if (options.trace && !options.run_id)
        start_run();
    launcher_start(options.run_id);
    errno = saved_errno;
}

void options_read(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
}

void options_complain(void)
{
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        if (*variables[i].refused)
            message_line("%s=%s is ignored: expected %s", variables[i].name, variables[i].refused,
                         variables[i].expected);
}
