#include "kernel/compile/command_line.h"

#include "kernel/compile/text.h"

#include <clrace/build_variables.h>

/* Copies a quoted part, and gives its closing quote. In a macro's value, quotes make a literal
 * unless they hold blanks or the driver is known to drop them. */
static const char *copy_quoted(GString *words, const char *opening, bool may_be_literal)
{
    const char *closing = strchr(opening + 1, *opening);
    size_t size = (size_t)(closing - opening) + 1;
    size_t dropped = !may_be_literal || memchr(opening, ' ', size);
    g_string_append_len(words, opening + dropped, (gssize)(size - 2 * dropped));
    return closing;
}

static void split(GString *words, const char *line, const char *dropped_quotes)
{
    size_t start = words->len;
    bool is_value = false;
    for (const char *at = line; *at; at++) {
        if (*at == '\\' && (at[1] == '"' || at[1] == ' ')) {
            g_string_append_c(words, *++at);
        } else if ((*at == '"' || *at == '\'') && strchr(at + 1, *at)) {
            at = copy_quoted(words, at, is_value && !strchr(dropped_quotes, *at));
        } else if (!g_ascii_isspace(*at)) {
            is_value |= *at == '=';
            g_string_append_c(words, *at);
        } else if (words->len > start) {
            start = g_string_append_c(words, '\0')->len;
            is_value = false;
        }
    }
    if (words->len > start)
        g_string_append_c(words, '\0');
}

static const char *value_in(struct text environment, const char *name)
{
    for (size_t at = 0; at < environment.size; at += strlen(environment.data + at) + 1)
        if (g_str_has_prefix(environment.data + at, name) &&
            environment.data[at + strlen(name)] == '=')
            return environment.data + at + strlen(name) + 1;
    return NULL;
}

static const char *quotes_dropped_by(const char *platform)
{
    if (!strcmp(platform, PLATFORM_NVIDIA))
        return "\"'";
    return !strcmp(platform, PLATFORM_POCL) || !strcmp(platform, PLATFORM_INTEL_CPU) ? "\"" : "";
}

struct command_line command_line_of(const struct trace_build *build, struct trace_bytes platform)
{
    struct command_line line = {g_string_new(""), g_string_new("")};
    struct text name = text_copy(platform.data, platform.size);
    struct text options = text_copy(build->options.data, build->options.size);
    struct text environment = text_copy(build->environment.data, build->environment.size);
    const char *dropped_quotes = quotes_dropped_by(name.data);
    split(line.words, options.data, dropped_quotes);
    for (size_t i = 0; i < BUILD_VARIABLE_COUNT; i++) {
        const struct build_variable *variable = &build_variables[i];
        const char *value = value_in(environment, variable->name);
        if (!value || strcmp(variable->platform, name.data) != 0)
            continue;
        if (variable->adds_options)
            split(line.words, value, dropped_quotes);
        else
            g_string_append_printf(line.settings, "%s=%s%c", variable->name, value, '\0');
    }
    free(name.data);
    free(options.data);
    free(environment.data);
    return line;
}

void command_line_free(struct command_line *line)
{
    g_string_free(line->words, true);
    g_string_free(line->settings, true);
}
