#include "kernel/compile/options.h"

#include "kernel/compile/spelling.h"

#include <strings.h>

enum { MAX_ARGUMENTS = 16384, MAX_FOR_THE_DRIVER = 1024 };

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-=,"

static const char *const versions[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",     "CL3.0",
                                       "CL3.1", "CLC++", "CLC++1.0", "CLC++2021", NULL};
static const char *const switches[] = {"-cl-single-precision-constant", "-cl-fast-relaxed-math",
                                       "-cl-finite-math-only", NULL};
/* Beginnings of options that change only messages, or what happens after compiling. */
static const char *const idle[] = {"-w",         "-W",     "-g",        "-save-temps",
                                   "-profiling", "-fbin-", "-fno-bin-", NULL};

static const char *find_word(const char *word, const char *const *list)
{
    while (*list && strcasecmp(word, *list) != 0)
        list++;
    return *list;
}

static bool is_made_of(const char *word, const char *letters)
{
    return !word[strspn(word, letters)];
}

static bool is_idle(const char *word)
{
    const char *const *beginning = idle;
    while (*beginning && !g_str_has_prefix(word, *beginning))
        beginning++;
    return *beginning && !strchr(word, ',');
}

static void add_extensions(strings *arguments, const char *names)
{
    char **words = g_strsplit(names, " ", MAX_ARGUMENTS);
    for (char **word = words; *word; word++) {
        if (!spelling_is_name(*word))
            continue;
        strings_add(arguments, "-Xclang");
        strings_add(arguments, "-cl-ext=+%s", *word);
        /* clang's header declares functions by these, and clang defines only those it knows. */
        if (g_str_has_prefix(*word, "cl"))
            strings_add(arguments, "-D%s=1", *word);
    }
    g_strfreev(words);
}

static void add_device(strings *arguments, const struct text *fields)
{
    bool is_narrow = !strcmp(fields[FIELD_ADDRESS_BITS].data, "32");
    strings_add(arguments, "--target=%s", is_narrow ? "spir" : "spir64");
    if (!fields[FIELD_VERSION].size)
        return;
    strings_add(arguments, "-Xclang");
    strings_add(arguments, "-cl-ext=-all");
    add_extensions(arguments, fields[FIELD_EXTENSIONS].data);
    add_extensions(arguments, fields[FIELD_FEATURES].data);
}

/* The driver's header may test or replace a reserved name, so the driver has to see it too. */
static void add_definition(struct build_options *options, const char *text, bool defines)
{
    int size = (int)strcspn(text, defines ? "\r\n" : "=\r\n");
    if (!g_ascii_isalpha(*text) && *text != '_')
        return;
    strings_add(&options->definitions, "%.*s%s", size, text,
                defines && !memchr(text, '=', (size_t)size) ? "=1" : "");
    char *name = alloc_format("%.*s", (int)strcspn(text, "="), text);
    const char *value = text + strlen(name) + (text[strlen(name)] == '=');
    bool is_number = (!*value || g_ascii_isdigit(*value)) && is_made_of(value, PLAIN ".");
    if (spelling_is_name(name) && spelling_is_reserved(name) && is_number &&
        options->for_the_driver.count < MAX_FOR_THE_DRIVER)
        strings_add(&options->for_the_driver, "-%c%s", defines ? 'D' : 'U', text);
    free(name);
}

static void add_switch(struct build_options *options, const char *word)
{
    const char *known = find_word(word, switches);
    const char *version =
        g_str_has_prefix(word, "-cl-std=") ? find_word(word + strlen("-cl-std="), versions) : NULL;
    if (version)
        options->version = version;
    if (known)
        strings_add(&options->for_clang, "%s", known);
    options->relaxes_math |= !strcmp(word, "-cl-fast-relaxed-math");
    bool is_plain = (g_str_has_prefix(word, "-cl-") && is_made_of(word, PLAIN)) ||
                    (g_str_has_prefix(word, "-O") && strlen(word) == 3 && is_made_of(word, PLAIN));
    if (version || is_plain)
        strings_add(&options->for_the_driver, "%s", word);
    else if (!is_idle(word))
        options->unknown = word;
}

/* The value of option `name` if that is the word at `*word`, which then moves to the value. */
static const char *value_of(const char *name, const char **word, const char *end)
{
    if (!g_str_has_prefix(*word, name))
        return NULL;
    *word += strlen(name);
    *word += !**word && *word + 1 < end;
    return *word;
}

struct build_options build_options_read(const struct kernel_program *build)
{
    struct build_options options = {0};
    strings included = {0};
    add_device(&options.for_clang, build->fields);
    struct text words = build->fields[FIELD_OPTIONS];
    const char *end = words.data + words.size, *value;
    for (const char *word = words.data; word < end; word += strlen(word) + 1) {
        if ((value = value_of("-D", &word, end)))
            add_definition(&options, value, true);
        else if ((value = value_of("-U", &word, end)))
            add_definition(&options, value, false);
        else if ((value = value_of("-I", &word, end)))
            strings_add(&options.folders, "%s", value);
        else if ((value = value_of("-imacros", &word, end)))
            strings_add(&options.forced, "#imacros \"%s\"", value);
        else if ((value = value_of("-include", &word, end)) ||
                 (value = value_of("--include=", &word, end)))
            strings_add(&included, "#include \"%s\"", value);
        else if (!strcmp(word, "-s")) /* Intel's name for the source, for a debugger */
            value_of("-s", &word, end);
        else
            add_switch(&options, word);
    }
    ARRAY_FOREACH (directive, &included)
        ARRAY_PUSH(&options.forced, *directive);
    ARRAY_FREE(&included);
    return options;
}

void build_options_free(struct build_options *options)
{
    strings_free(&options->definitions);
    strings_free(&options->forced);
    strings_free(&options->folders);
    strings_free(&options->for_clang);
    strings_free(&options->for_the_driver);
}

bool build_options_are_cpp(const struct build_options *options)
{
    return options->version && strchr(options->version, '+');
}
