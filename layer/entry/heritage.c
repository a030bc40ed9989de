#include "entry/heritage.h"

#include "record/options.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Its value is the names of the variables that were added or lengthened, each followed by "=". */
#define MARKER "CLRACE_ADDED="

enum { MOST_VARIABLES = 32 };

/* Entries of the form NAME=VALUE. */
static char *variables[MOST_VARIABLES];
static size_t variable_count;

/* Lists that need an item in front. */
static struct list {
    const char *name, *item;
    const char *sign; /* that the list has such an item already */
} lists[] = {{"LD_PRELOAD=", NULL, "libclrace"},
             {"ASAN_OPTIONS=", "verify_asan_link_order=0", "verify_asan_link_order"}};

enum { PRELOAD, LIST_COUNT = sizeof lists / sizeof *lists };

static size_t name_size(const char *entry)
{
    return strcspn(entry, "=") + 1;
}

static bool has_name(const char *entry, const char *name)
{
    return strncmp(entry, name, name_size(name)) == 0;
}

/* It would keep the child from being traced, and nobody would be told. */
static bool is_empty_trace(const char *entry)
{
    return strcmp(entry, "CLRACE_TRACE=") == 0;
}

/* Shells define a getenv of their own, which is not ready before main. */
static const char *value_in(char *const *environment, const char *name)
{
    const char *value = NULL;
    for (; environment && *environment; environment++)
        if (has_name(*environment, name) && !is_empty_trace(*environment))
            value = *environment + name_size(name);
    return value;
}

static bool is_named_in(const char *names, const char *entry)
{
    for (; strchr(names, '='); names += name_size(names))
        if (has_name(entry, names))
            return true;
    return false;
}

/* Gives the entry as the parent wrote it, or NULL if it wrote none. */
static char *restore(const char *entry)
{
    /* Keeps it in reach of a leak checker. */
    static char *volatile restored[LIST_COUNT];
    const char *rest = strchr(entry, ':');
    char *original;
    for (size_t i = 0; rest && i < LIST_COUNT; i++)
        if (has_name(entry, lists[i].name) &&
            asprintf(&original, "%s%s", lists[i].name, rest + 1) >= 0)
            return restored[i] = original;
    return NULL;
}

/* Gives the first entry that is left; the hidden ones move in front of it. */
static char **set_aside(const char *names)
{
    char **end = environ;
    while (*end)
        end++;
    char **kept = end;
    for (char **entry = end; entry > environ;) {
        entry--;
        char *original = is_named_in(names, *entry) ? restore(*entry) : *entry;
        if (original) {
            *entry = *--kept;
            *kept = original;
        }
    }
    return kept;
}

/* The kernel's array must keep its end, behind which some runtimes, such as Go's, look for the
 * auxiliary vector. One that setenv made must keep its start, which the next setenv reallocates. */
static void hide(const char *names, bool is_from_kernel)
{
    char **kept = set_aside(names);
    if (is_from_kernel)
        environ = kept;
    else
        for (char **slot = environ; (*slot = *kept); slot++)
            kept++;
}

static void remember(void)
{
    Dl_info self;
    char *layer = dladdr(variables, &self) ? strdup(self.dli_fname) : NULL;
    /* An absolute name stays, as it may be the link that makes an awkward path fit in a list. */
    if (layer && *layer != '/') {
        free(layer);
        layer = realpath(self.dli_fname, NULL);
    }
    lists[PRELOAD].item = layer;
    for (char **entry = environ; entry && *entry && variable_count < MOST_VARIABLES; entry++)
        if (strncmp(*entry, "CLRACE_", strlen("CLRACE_")) == 0 && strchr(*entry, '=') &&
            !has_name(*entry, MARKER) && (variables[variable_count] = strdup(*entry)))
            variable_count++;
}

bool heritage_receive(char *const *first_environment)
{
    if (options.trace)
        remember();
    const char *names = value_in(environ, MARKER);
    if (names)
        hide(names, environ == first_environment);
    return names != NULL;
}

const char *heritage_layer(void)
{
    const char *layer = lists[PRELOAD].item;
    return layer && !strpbrk(layer, " :") ? layer : NULL;
}

static bool lacks_item(char *const *environment, const struct list *list)
{
    const char *value = value_in(environment, list->name);
    return !value || !strstr(value, list->sign);
}

static bool needs_completing(char *const *environment)
{
    if (!heritage_layer())
        return false;
    const char *run = value_in(environment, "CLRACE_RUN_ID=");
    /* Another id is that of a clrace within this run. */
    if (run && strtoull(run, NULL, 16) != options.run_id)
        return false;
    return !run || !value_in(environment, "CLRACE_TRACE=") ||
           lacks_item(environment, &lists[PRELOAD]);
}

static size_t count_slots(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count + variable_count + LIST_COUNT + 2;
}

size_t heritage_room(char *const *environment)
{
    if (!needs_completing(environment))
        return 0;
    size_t size = count_slots(environment) * sizeof(char *) + 2 * sizeof MARKER;
    for (size_t i = 0; i < variable_count; i++)
        size += name_size(variables[i]);
    for (const struct list *list = lists; list < lists + LIST_COUNT; list++) {
        const char *value = value_in(environment, list->name);
        size += 2 * strlen(list->name) + strlen(list->item) + (value ? strlen(value) : 0) + 2;
    }
    return size;
}

static bool is_replaced(char *const *environment, const char *entry)
{
    for (const struct list *list = lists; list < lists + LIST_COUNT; list++)
        if (has_name(entry, list->name))
            return lacks_item(environment, list);
    return has_name(entry, MARKER) || is_empty_trace(entry);
}

char **heritage_complete(char *const *environment, void *room, char ***added)
{
    char **slot = room, *text = (char *)(slot + count_slots(environment));
    for (char *const *entry = environment; entry && *entry; entry++)
        if (!is_replaced(environment, *entry))
            *slot++ = *entry;
    *added = slot;
    for (size_t i = 0; i < variable_count; i++)
        if (!value_in(environment, variables[i]))
            *slot++ = variables[i];
    for (const struct list *list = lists; list < lists + LIST_COUNT; list++) {
        if (!lacks_item(environment, list))
            continue;
        const char *value = value_in(environment, list->name);
        *slot++ = text;
        text = stpcpy(stpcpy(text, list->name), list->item);
        text = (value ? stpcpy(stpcpy(text, ":"), value) : text) + 1;
    }
    char *end = stpcpy(stpcpy(text, MARKER), MARKER);
    for (char **entry = *added; entry < slot; entry++)
        end = mempcpy(end, *entry, name_size(*entry));
    *end = '\0';
    slot[0] = text;
    slot[1] = NULL;
    return room;
}
