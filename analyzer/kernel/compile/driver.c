#include "kernel/compile/driver.h"

#include "kernel/ask/protocol.h"
#include "kernel/compile/probe.h"
#include "kernel/compile/tools.h"

#include <clrace/build_variables.h>

enum { MAX_QUESTIONS = 16384, MAX_CACHED = 1 << 20, MAX_SECONDS = 60, SHORT_KEY = 16 };

/* Drivers set aside stacks and buffers for each core. */
static const size_t max_memory = (size_t)16 << 30;

struct driver {
    UT_hash_handle hh;
    struct cache_key key;
    struct drivers *drivers;
    strings arguments; /* of clrace-ask */
    bool caches, has_read_cache;
    char *excuse; /* once it is clear that it cannot be asked */
    GHashTable *answers, *waiting;
    bool is_needed; /* a waiting question is more than foreseen */
};

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, free, free);
}

/* A NUL ends each question and each answer. */
static struct text encode(GHashTable *table)
{
    GString *bytes = g_string_new("");
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *question, *answer; g_hash_table_iter_next(&iterator, &question, &answer);)
        g_string_append_printf(bytes, "%s%c%s%c", (char *)question, '\0', (char *)answer, '\0');
    return text_take(bytes);
}

static void decode(GHashTable *table, struct text bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        const char *question = bytes.data + at, *answer = question + strlen(question) + 1;
        if (answer >= bytes.data + bytes.size)
            return;
        at = (size_t)(answer - bytes.data) + strlen(answer) + 1;
        if (at <= bytes.size && !g_hash_table_contains(table, question))
            g_hash_table_insert(table, alloc_string(question), alloc_string(answer));
    }
}

static void start(struct drivers *drivers)
{
    if (!drivers->kept) {
        drivers->kept = new_table();
        drivers->used = new_table();
    }
}

struct text drivers_export(const struct drivers *drivers)
{
    return drivers->used ? encode(drivers->used) : (struct text){0};
}

void drivers_import(struct drivers *drivers, struct trace_bytes bytes)
{
    start(drivers);
    struct text copy = text_copy(bytes.data, bytes.size);
    decode(drivers->kept, copy);
    free(copy.data);
}

static void free_driver(struct driver *driver)
{
    strings_free(&driver->arguments);
    g_hash_table_destroy(driver->answers);
    g_hash_table_destroy(driver->waiting);
    free(driver->excuse);
    free(driver);
}

void drivers_free(struct drivers *drivers)
{
    TABLE_CLEAR(drivers->table, free_driver);
    if (drivers->kept) {
        g_hash_table_destroy(drivers->kept);
        g_hash_table_destroy(drivers->used);
    }
}

static strings arguments_of(const struct kernel_program *build, const struct build_options *options)
{
    static const enum recipe_field identity[ASK_OPTIONS] = {[ASK_PLATFORM] = FIELD_PLATFORM,
                                                            [ASK_NAME] = FIELD_DEVICE_NAME,
                                                            [ASK_VERSION] = FIELD_VERSION,
                                                            [ASK_EXTENSIONS] = FIELD_EXTENSIONS,
                                                            [ASK_DRIVER] = FIELD_DRIVER};
    strings arguments = {0};
    for (size_t i = 0; i < COUNT_OF(identity); i++)
        strings_add(&arguments, "%s", build->fields[identity[i]].data);
    GString *line = g_string_new("");
    ARRAY_FOREACH (option, &options->for_the_driver)
        g_string_append_printf(line, "%s ", *option);
    ARRAY_PUSH(&arguments, g_string_free(line, false));
    return arguments;
}

/* A trace may not set a variable for the driver, so they have to agree as they are. */
static bool settings_agree(const struct kernel_program *build)
{
    GString *own = g_string_new("");
    for (size_t i = 0; i < BUILD_VARIABLE_COUNT; i++) {
        const struct build_variable *variable = &build_variables[i];
        const char *value = getenv(variable->name);
        if (value && !variable->adds_options &&
            !strcmp(variable->platform, build->fields[FIELD_PLATFORM].data))
            g_string_append_printf(own, "%s=%s%c", variable->name, value, '\0');
    }
    struct text recorded = build->fields[FIELD_SETTINGS];
    bool agree = own->len == recorded.size && !memcmp(own->str, recorded.data, own->len);
    g_string_free(own, true);
    return agree;
}

static char *excuse_of(const struct kernel_program *build, const struct build_options *options,
                       const struct kernel_options *settings)
{
    if (!build->fields[FIELD_PLATFORM].size)
        return alloc_string("the trace does not describe the device");
    if (options->unknown)
        return alloc_format("clrace does not pass the option %.100s to a driver", options->unknown);
    if (!settings_agree(build))
        return alloc_string("the driver's variables are not set as they were for the program");
    return settings->asks_drivers ? NULL : alloc_string("the driver was not asked");
}

struct driver *drivers_find(struct drivers *drivers, const struct kernel_program *build,
                            const struct build_options *options,
                            const struct kernel_options *settings)
{
    start(drivers);
    strings arguments = arguments_of(build, options);
    GChecksum *digest = g_checksum_new(CACHE_DIGEST);
    ARRAY_FOREACH (argument, &arguments)
        cache_digest(digest, *argument, strlen(*argument));
    cache_digest(digest, build->fields[FIELD_SETTINGS].data, build->fields[FIELD_SETTINGS].size);
    cache_digest(digest, options->unknown, options->unknown ? strlen(options->unknown) : 0);
    struct cache_key key = cache_key_of(digest);
    struct driver *driver;
    HASH_FIND_STR(drivers->table, key.name, driver);
    if (driver) {
        strings_free(&arguments);
        return driver;
    }
    driver = NEW(struct driver);
    *driver = (struct driver){.key = key,
                              .drivers = drivers,
                              .arguments = arguments,
                              .caches = settings->caches,
                              .excuse = excuse_of(build, options, settings),
                              .answers = new_table(),
                              .waiting = new_table()};
    HASH_ADD_STR(drivers->table, key.name, driver);
    return driver;
}

static void read_cache(struct driver *driver)
{
    struct text entry = driver->caches ? cache_get(CACHE_RESULTS, driver->key) : (struct text){0};
    decode(driver->answers, entry);
    driver->has_read_cache = true;
    free(entry.data);
}

static char *full_question(const struct driver *driver, const char *question)
{
    return alloc_format("%.*s %s", SHORT_KEY, driver->key.name, question);
}

const char *driver_kept_fact(struct driver *driver, const char *question)
{
    char *full = full_question(driver, question);
    const char *answer = g_hash_table_lookup(driver->drivers->kept, full);
    free(full);
    return answer;
}

void driver_keep_fact(struct driver *driver, const char *question, const char *answer)
{
    g_hash_table_insert(driver->drivers->used, full_question(driver, question),
                        alloc_string(answer));
}

void driver_foresee(struct driver *driver, const char *question)
{
    if (!driver->excuse && probe_is_fit(question))
        g_hash_table_insert(driver->waiting, alloc_string(question), NULL);
}

const char *driver_answer(struct driver *driver, const char *question)
{
    const char *answer = driver_kept_fact(driver, question);
    if (!answer && !driver->has_read_cache)
        read_cache(driver);
    if (!answer)
        answer = g_hash_table_lookup(driver->answers, question);
    if (answer) {
        driver_keep_fact(driver, question, answer);
    } else {
        driver_foresee(driver, question);
        driver->is_needed |= g_hash_table_contains(driver->waiting, question);
    }
    return answer;
}

/* The user's own, by which the loader finds drivers; but it must not be traced itself, and the
 * options that the program had are among the arguments. */
static char **environment_for_asking(void)
{
    char **environment = g_environ_setenv(g_get_environ(), "CLRACE_DISABLE", "1", true);
    for (size_t i = 0; i < BUILD_VARIABLE_COUNT; i++)
        if (build_variables[i].adds_options)
            environment = g_environ_unsetenv(environment, build_variables[i].name);
    return environment;
}

static const char *excuse_for(const struct sandbox_result *result)
{
    if (result->outcome == SANDBOX_NO_TOOL)
        return "clrace-ask is not installed";
    if (result->outcome == SANDBOX_FAILED && strstr(result->messages.data, ASK_NO_SUCH_DEVICE))
        return "the program's device and driver were not found here";
    return "the driver gave no answer";
}

static void run_probe(struct driver *driver, const strings *questions)
{
    char *path = tools_path("clrace-ask");
    struct sandbox_job job = {
        path,       &driver->arguments, probe_write(questions), environment_for_asking(),
        max_memory, MAX_SECONDS};
    struct sandbox_result result = sandbox_run(&job);
    strings answers = probe_read(result.output.data, questions->count);
    for (size_t i = 0; i < answers.count; i++)
        g_hash_table_insert(driver->answers, alloc_string(questions->items[i]), answers.items[i]);
    if (!answers.count)
        driver->excuse = alloc_string(excuse_for(&result));
    ARRAY_FREE(&answers);
    sandbox_result_free(&result);
    g_strfreev(job.environment);
    free(job.input.data);
    free(path);
}

/* An entry that has outgrown its limit starts again from nothing. */
static void write_cache(const struct driver *driver)
{
    struct text entry = encode(driver->answers);
    if (entry.size > MAX_CACHED)
        entry.size = 0;
    cache_put(CACHE_RESULTS, driver->key, entry);
    free(entry.data);
}

static bool ask_waiting(struct driver *driver)
{
    int lock = driver->caches ? cache_lock(driver->key) : -1;
    read_cache(driver);
    strings questions = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, driver->waiting);
    for (void *question; g_hash_table_iter_next(&iterator, &question, NULL);)
        if (!g_hash_table_contains(driver->answers, question) && questions.count < MAX_QUESTIONS)
            ARRAY_PUSH(&questions, question);
    if (questions.count)
        run_probe(driver, &questions);
    if (questions.count && driver->caches && !driver->excuse)
        write_cache(driver);
    cache_unlock(lock);
    ARRAY_FREE(&questions);
    return !driver->excuse;
}

bool driver_ask(struct driver *driver)
{
    bool has_learnt = driver->is_needed && ask_waiting(driver);
    g_hash_table_remove_all(driver->waiting);
    driver->is_needed = false;
    return has_learnt;
}

const char *driver_excuse(const struct driver *driver)
{
    return driver->excuse ? driver->excuse : "that cannot be asked of it";
}
