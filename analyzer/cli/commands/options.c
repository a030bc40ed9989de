#include "cli/commands/options.h"

#include "base/terminal.h"
#include "base/words.h"
#include "report/html/html.h"
#include "report/suppress/baseline.h"

#include <clrace/capture.h>
#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

enum { HELP_COLUMN = 26, LONGEST_TIMEOUT = 365 * 24 * 60 * 60 };

/* Gives the cause of a refusal, for the caller to free. */
typedef char *option_setter(struct options *options, const char *value);

static char *choose(const char *value, const char *const *choices, size_t count, size_t *chosen)
{
    for (*chosen = 0; *chosen < count; ++*chosen)
        if (strcasecmp(value, choices[*chosen]) == 0)
            return NULL;
    *chosen = 0;
    const char *nearest = words_nearest(value, choices, count);
    if (nearest)
        return alloc_format("unknown value '%s'; did you mean '%s'?", value, nearest);
    GString *error = g_string_new(NULL);
    g_string_printf(error, "unknown value '%s'; expected %s", value, choices[0]);
    for (size_t i = 1; i < count; i++)
        g_string_append_printf(error, "%s%s", i + 1 < count ? ", " : " or ", choices[i]);
    return g_string_free(error, FALSE);
}

static char *set_level(struct options *options, const char *value)
{
    size_t chosen;
    char *error = choose(value, level_names(), LEVEL_COUNT, &chosen);
    options->plan.level = (enum level)chosen;
    options->plan.is_level_named = true;
    return error;
}

/* The variable stands in for the option, so that it means the same with and without clrace. */
static char *take_level_variable(struct options *options)
{
    const char *value = getenv("CLRACE_LEVEL"), *folder = getenv(CAPTURE_FOLDER_VARIABLE);
    /* Then a clrace around this one has set it, and no user. */
    if (folder && *folder)
        return NULL;
    char *text = g_strstrip(alloc_string(value ? value : ""));
    char *cause = *text ? set_level(options, text) : NULL;
    char *error = cause ? alloc_format("CLRACE_LEVEL: %s", cause) : NULL;
    free(cause);
    free(text);
    return error;
}

static char *set_trace(struct options *options, const char *value)
{
    options->plan.trace = value;
    return NULL;
}

static char *parse_seconds(const char *value, double *seconds)
{
    char *end;
    *seconds = strtod(value, &end);
    bool is_valid = !*end && *seconds > 0 && *seconds <= LONGEST_TIMEOUT;
    return is_valid ? NULL
                    : alloc_format("expected seconds above 0 and up to a year, found '%s'", value);
}

static char *set_timeout(struct options *options, const char *value)
{
    return parse_seconds(value, &options->plan.timeout);
}

static char *set_most_seconds(struct options *options, const char *value)
{
    return parse_seconds(value, &options->most_seconds);
}

static char *set_most_runs(struct options *options, const char *value)
{
    guint64 runs;
    if (!g_ascii_string_to_unsigned(value, 10, 1, UINT32_MAX, &runs, NULL))
        return alloc_format("expected a whole number above 0, found '%s'", value);
    options->most_runs = runs;
    return NULL;
}

static char *choose_finding(struct options *options, const char *value)
{
    options->chosen_finding = value;
    return NULL;
}

static char *set_allow_empty(struct options *options, const char *value)
{
    (void)value;
    options->plan.allows_empty = true;
    return NULL;
}

static char *choose_format(const char *value, report_writer **write)
{
    static const char *const names[] = {"text", "json", "sarif", "html", "suppressions"};
    static report_writer *const writers[] = {text_write, json_write, sarif_write, html_write,
                                             baseline_write};
    size_t chosen;
    char *error = choose(value, names, COUNT_OF(names), &chosen);
    *write = writers[chosen];
    return error;
}

static char *set_format(struct options *options, const char *value)
{
    return choose_format(value, &options->write);
}

static report_writer *format_by_ending(const char *path)
{
    static const struct {
        const char *ending;
        report_writer *write;
    } formats[] = {{".sarif", sarif_write},
                   {".sarif.json", sarif_write},
                   {".json", json_write},
                   {".html", html_write},
                   {".htm", html_write}};
    size_t length = path ? strlen(path) : 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t size = strlen(formats[i].ending);
        if (length >= size && strcasecmp(path + length - size, formats[i].ending) == 0)
            return formats[i].write;
    }
    return text_write;
}

static char *add_report(struct options *options, const char *value)
{
    const char *sign = strchr(value, '=');
    if (!sign || !sign[1])
        return alloc_format("expected FORMAT=FILE, such as sarif=clrace.sarif, found '%s'", value);
    struct further_report report = {.path = sign + 1};
    char *name = g_strndup(value, (size_t)(sign - value));
    char *error = choose_format(g_strstrip(name), &report.write);
    ARRAY_PUSH(&options->further_reports, report);
    g_free(name);
    return error;
}

static char *set_with_arguments(struct options *options, const char *value)
{
    (void)value;
    options->plan.with_arguments = true;
    return NULL;
}

static char *set_output(struct options *options, const char *value)
{
    options->output = value;
    return NULL;
}

static char *add_suppressions(struct options *options, const char *value)
{
    ARRAY_PUSH(&options->suppressions, value);
    return NULL;
}

static char *disable_rules(struct options *options, const char *value)
{
    char *error = NULL, **names = g_strsplit(value, ",", -1);
    for (char **name = names; *name && !error; name++) {
        enum rule rule = rule_find(g_strstrip(*name), &error);
        if (!error)
            options->disabled[rule] = true;
    }
    g_strfreev(names);
    return error;
}

static char *set_fail_on(struct options *options, const char *value)
{
    static const char *const names[] = {[FAIL_ON_ERROR] = "error",
                                        [FAIL_ON_WARNING] = "warning",
                                        [FAIL_ON_UNCHECKED] = "unchecked",
                                        [FAIL_ON_NEVER] = "never"};
    size_t chosen;
    char *error = choose(value, names, COUNT_OF(names), &chosen);
    options->fail_on = (enum fail_on)chosen;
    return error;
}

static char *add_search_path(struct options *options, const char *value)
{
    ARRAY_PUSH(&options->search_paths, value);
    return access(value, R_OK) == 0 ? NULL : alloc_format("%s: %s", value, strerror(errno));
}

static char *add_macro(struct options *options, const char *value)
{
    ARRAY_PUSH(&options->compiler_arguments, "-D");
    ARRAY_PUSH(&options->compiler_arguments, value);
    return g_ascii_isalpha(*value) || *value == '_'
               ? NULL
               : alloc_format("expected a macro's name, found '%s'", value);
}

static char *add_include_folder(struct options *options, const char *value)
{
    ARRAY_PUSH(&options->compiler_arguments, "-I");
    ARRAY_PUSH(&options->compiler_arguments, value);
    return access(value, R_OK) == 0 ? NULL : alloc_format("%s: %s", value, strerror(errno));
}

static char *set_help(struct options *options, const char *value)
{
    (void)value;
    options->wants_help = true;
    return NULL;
}

/* A name with one dash may have its value joined to it, as in -DN=4. */
static const struct declaration {
    enum option option;
    const char *name, *value;
    option_setter *set;
    const char *help;
} declarations[] = {
    {OPTION_LEVEL, "--level", "LEVEL", set_level,
     "fast (default of record) only records calls; standard (default of run) also checks host "
     "memory and kernels' data, within a budget; full does so for every launch"},
    {OPTION_TRACE, "--trace", "PATH", set_trace,
     "keep the trace in this file, or in this folder if it ends with /; %p stands for the process "
     "id, %h for the host and %r for the MPI rank"},
    {OPTION_TIMEOUT, "--timeout", "SECONDS", set_timeout,
     "kill the program and all that it started after this long"},
    {OPTION_ALLOW_EMPTY, "--allow-empty", NULL, set_allow_empty,
     "do not fail if the program makes no OpenCL call"},
    {OPTIONS_OF_PROOFS, "--finding", "WHICH", choose_finding,
     "prove only the finding with this number, from 1, or those of this rule or at this FILE:LINE"},
    {OPTIONS_OF_PROOFS, "--max-runs", "COUNT", set_most_runs,
     "run the program again at most this often; 100 by default"},
    {OPTIONS_OF_PROOFS, "--max-time", "SECONDS", set_most_seconds,
     "spend at most this long on those runs; by default 10 minutes, or 30 times the first run"},
    {OPTION_FORMAT, "--format", "FORMAT", set_format,
     "text, json, sarif, html or suppressions; by default text, unless the name of --output ends "
     "in .json, .sarif or .html"},
    {OPTION_OUTPUT, "--output", "FILE", set_output, "write to this file; - is standard output"},
    {OPTION_ALSO, "--also", "FORMAT=FILE", add_report,
     "write the report in that format to that file too; may be repeated"},
    {OPTION_ARGUMENTS, "--with-arguments", NULL, set_with_arguments,
     "record and show the program's arguments, which may hold secrets, beside its name"},
    {OPTION_SUPPRESSIONS, "--suppressions", "FILE", add_suppressions,
     "leave out the findings and not-checked lines that this file matches; may be repeated"},
    {OPTION_DISABLE, "--disable", "RULE", disable_rules, "switch a rule off; may be repeated"},
    {OPTION_FAIL_ON, "--fail-on", "LEVEL", set_fail_on,
     "what gives exit status 66: error (default); warning, for those too; unchecked, also for what "
     "was not checked; or never"},
    {OPTION_SEARCH_PATH, "--search-path", "FOLDER", add_search_path,
     "look here for binaries, debug files, sources and kernel includes that have moved; may be "
     "repeated"},
    {OPTION_DEFINE, "-D", "NAME[=VALUE]", add_macro, "define a macro; may be repeated"},
    {OPTION_INCLUDE, "-I", "FOLDER", add_include_folder, "look here for includes; may be repeated"},
    {OPTION_HELP, "--help", NULL, set_help, "print this help"},
};

static bool is_accepted(unsigned accepted, const struct declaration *declaration)
{
    return (accepted | OPTION_HELP) & declaration->option;
}

static const struct declaration *find_declaration(const char *name)
{
    if (strcmp(name, "-h") == 0)
        name = "--help";
    for (size_t i = 0; i < COUNT_OF(declarations); i++)
        if (strcmp(name, declarations[i].name) == 0)
            return &declarations[i];
    return NULL;
}

static char *refuse_option(const struct syntax *syntax, const char *word)
{
    const char *names[COUNT_OF(declarations)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(declarations); i++)
        if (is_accepted(syntax->options, &declarations[i]))
            names[count++] = declarations[i].name;
    char *typed = alloc_format("%.*s", (int)strcspn(word, "="), word);
    const char *nearest = find_declaration(typed) ? NULL : words_nearest(typed, names, count);
    char *error = nearest ? alloc_format("unknown option '%s'; did you mean '%s'?", typed, nearest)
                          : alloc_format("'%s' has no option '%s'; see 'clrace %s --help'",
                                         syntax->name, typed, syntax->name);
    free(typed);
    return error;
}

/* Moves `*words` to the last word that the option takes. */
static char *parse_option(struct options *options, const struct syntax *syntax, char ***words)
{
    const char *word = **words;
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    char *name = alloc_format("%.*s", (int)length, word);
    const struct declaration *declaration = find_declaration(name);
    free(name);
    if (!declaration || !is_accepted(syntax->options, declaration))
        return refuse_option(syntax, word);
    const char *value = word[length] ? word + length + is_long : NULL;
    if (!declaration->value && value)
        return alloc_format("%s takes no value", declaration->name);
    if (declaration->value && !value && (*words)[1] && !g_str_has_prefix((*words)[1], "--"))
        value = *++*words;
    if (declaration->value && !(value && *value))
        return alloc_format("%s needs a value: %s", declaration->name, declaration->value);
    char *cause = declaration->set(options, value);
    char *error = cause ? alloc_format("%s: %s", declaration->name, cause) : NULL;
    free(cause);
    return error;
}

char *options_parse(struct options *options, const struct syntax *syntax, char **words)
{
    *options = (struct options){0};
    char *error = NULL;
    for (bool has_ended = false; *words && !error; words++) {
        if (!has_ended && strcmp(*words, "--") == 0) {
            has_ended = true;
        } else if (!has_ended && (*words)[0] == '-' && (*words)[1]) {
            error = parse_option(options, syntax, &words);
        } else {
            ARRAY_PUSH(&options->operands, *words);
            has_ended |= syntax->starts_program;
        }
    }
    if (!error && syntax->options & OPTION_LEVEL && !options->plan.is_level_named)
        error = take_level_variable(options);
    if (!options->write)
        options->write = format_by_ending(options->output);
    ARRAY_PUSH(&options->operands, NULL);
    options->operands.count--;
    options->plan.arguments = options->operands.items;
    return error;
}

void options_print_help(unsigned accepted, FILE *stream)
{
    struct terminal out = terminal_for(stream);
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        const struct declaration *declaration = &declarations[i];
        if (!is_accepted(accepted, declaration))
            continue;
        terminal_print(&out, STYLE_BOLD, "  %s", declaration->name);
        terminal_print(&out, STYLE_PLAIN, " %s", declaration->value ? declaration->value : "");
        terminal_pad(&out, HELP_COLUMN);
        terminal_wrap(&out, STYLE_PLAIN, HELP_COLUMN, declaration->help);
        terminal_end_line(&out);
    }
}

void options_free(struct options *options)
{
    ARRAY_FREE(&options->further_reports);
    ARRAY_FREE(&options->suppressions);
    ARRAY_FREE(&options->search_paths);
    ARRAY_FREE(&options->compiler_arguments);
    ARRAY_FREE(&options->operands);
}
