#include "kernel/compile/probe.h"

enum { MAX_QUESTION = 256 };

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define HAS_INCLUDE "__has_include(<"
#define SEPARATOR "@`"
/* The probe spells these in two parts, as a log may quote its lines. */
#define MARK "clrace-"
#define BEGINNING "answers:"
#define END "end"

bool probe_is_fit(const char *question)
{
    if (strlen(question) > MAX_QUESTION || g_ascii_isdigit(*question))
        return false;
    if (g_str_has_prefix(question, HAS_INCLUDE)) {
        const char *path = question + strlen(HAS_INCLUDE);
        return *path != '/' && !strstr(path, "..") && !strstr(path, "//") &&
               !strcmp(path + strspn(path, NAME_LETTERS "./+-"), ">)");
    }
    const char *rest = question + strspn(question, NAME_LETTERS);
    if (rest == question || g_str_has_prefix(question, "_Pragma"))
        return false;
    return !*rest || (*rest == '(' && !strcmp(rest + 1 + strspn(rest + 1, NAME_LETTERS ", "), ")"));
}

/* clang's own function-like macros give an error where they are not called. */
static bool must_be_called(const char *name)
{
    return g_str_has_prefix(name, "__has_") || g_str_has_prefix(name, "__is_") ||
           !strcmp(name, "__building_module");
}

static void write_question(GString *source, const char *question, size_t number)
{
    int name_size = (int)strcspn(question, "(");
    g_string_append_printf(source, "#define clrace_%zu\n#ifdef %.*s\n#undef clrace_%zu\n", number,
                           name_size, question, number);
    if (g_str_has_prefix(question, HAS_INCLUDE))
        g_string_append_printf(
            source, "#if %s\n#define clrace_%zu \"=1\"\n#else\n#define clrace_%zu \"=0\"\n#endif\n",
            question, number, number);
    else if (!question[name_size] && must_be_called(question))
        g_string_append_printf(source, "#define clrace_%zu \"=%s\"\n", number, question);
    else
        g_string_append_printf(source, "#define clrace_%zu \"=\" clrace_expand(%s)\n", number,
                               question);
    g_string_append(source, "#endif\n");
}

struct text probe_write(const strings *questions)
{
    GString *source = g_string_new("#define clrace_quote(...) #__VA_ARGS__\n"
                                   "#define clrace_expand(...) clrace_quote(__VA_ARGS__)\n");
    for (size_t i = 0; i < questions->count; i++)
        write_question(source, questions->items[i], i);
    g_string_append(source, "#pragma GCC error \"" MARK "\" \"" BEGINNING "\"");
    for (size_t i = 0; i < questions->count; i++)
        g_string_append_printf(source, " \\\nclrace_%zu \"" SEPARATOR "\"", i);
    g_string_append(source, " \"" MARK "\" \"" END "\"\n");
    return text_take(source);
}

strings probe_read(const char *log, size_t count)
{
    strings answers = {0};
    const char *at = strstr(log, MARK BEGINNING), *end;
    if (!at)
        return answers;
    for (at += strlen(MARK BEGINNING);
         answers.count < count && (end = strstr(at, SEPARATOR)) && (at == end || *at == '=') &&
         !memchr(at, '\n', (size_t)(end - at));
         at = end + strlen(SEPARATOR))
        strings_add(&answers, "%.*s", (int)(end - at), at);
    if (answers.count != count || !g_str_has_prefix(at, MARK END))
        strings_free(&answers);
    return answers;
}
