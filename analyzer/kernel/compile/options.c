#include "kernel/compile/options.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

enum { MAX_ARGUMENTS = 16384 };

static const char *const versions[] = {"-cl-std=CL1.0",    "-cl-std=CL1.1",     "-cl-std=CL1.2",
                                       "-cl-std=CL2.0",    "-cl-std=CL3.0",     "-cl-std=CLC++",
                                       "-cl-std=CLC++1.0", "-cl-std=CLC++2021", NULL};
static const char *const switches[] = {"-cl-single-precision-constant", "-cl-fast-relaxed-math",
                                       "-cl-finite-math-only", NULL};

/* Copies a quoted part, and gives its closing quote. In a macro's value, quotes make a literal
 * unless they are there to hold blanks. */
static const char *copy_quoted(struct text *words, const char *opening, bool is_value)
{
    const char *closing = strchr(opening + 1, *opening);
    size_t size = (size_t)(closing - opening) + 1;
    size_t dropped = !is_value || memchr(opening, ' ', size);
    memcpy(words->data + words->size, opening + dropped, size - 2 * dropped);
    words->size += size - 2 * dropped;
    return closing;
}

struct text options_split(struct trace_bytes options)
{
    struct text line = text_copy(options.data, options.size);
    struct text words = {alloc_zeroed(options.size + 2, 1), 0};
    size_t start = 0;
    bool is_value = false;
    for (const char *at = line.data; *at; at++) {
        if (*at == '\\' && (at[1] == '"' || at[1] == ' ')) {
            words.data[words.size++] = *++at;
        } else if ((*at == '"' || *at == '\'') && strchr(at + 1, *at)) {
            at = copy_quoted(&words, at, is_value);
        } else if (!isspace((unsigned char)*at)) {
            is_value |= *at == '=';
            words.data[words.size++] = *at;
        } else if (words.size > start) {
            start = ++words.size;
            is_value = false;
        }
    }
    words.size += words.size > start;
    free(line.data);
    return words;
}

static bool is_name_start(char letter)
{
    return isalpha((unsigned char)letter) || letter == '_';
}

static void add_if_folder(strings *arguments, const char *root, const char *path)
{
    char *joined = alloc_format("%s/%s", root, path), *real = realpath(joined, NULL);
    if (real && g_file_test(real, G_FILE_TEST_IS_DIR))
        strings_add(arguments, "-I%s", real);
    free(real);
    free(joined);
}

/* A folder that has moved is sought under each search path, by ever shorter endings. */
static void add_folder(strings *arguments, const char *directory, const char *path,
                       const struct kernel_options *options)
{
    for (size_t i = 0; i < options->search_path_count && strlen(path) < PATH_MAX; i++)
        for (const char *ending = path; ending; ending = strchr(ending + 1, '/'))
            add_if_folder(arguments, options->search_paths[i], ending);
    if (*path == '/' || *directory == '/')
        add_if_folder(arguments, *path == '/' ? "" : directory, path);
}

static const char *find_word(const char *word, const char *const *list)
{
    while (*list && strcasecmp(word, *list) != 0)
        list++;
    return *list;
}

static const char *find_option(const struct kernel_program *build, const char *const *list)
{
    struct text words = build->fields[FIELD_OPTIONS];
    const char *found = NULL;
    for (size_t at = 0; at < words.size && !found; at += strlen(words.data + at) + 1)
        found = find_word(words.data + at, list);
    return found;
}

bool options_choose_version(const struct kernel_program *build)
{
    return find_option(build, versions);
}

const char *options_adding_source(const struct kernel_program *build)
{
    return find_option(build, (const char *[]){"-include", "--include", "-imacros", NULL});
}

static void add_dialect(strings *arguments, const char *word)
{
    const char *version = find_word(word, versions), *known = find_word(word, switches);
    if (version || known)
        strings_add(arguments, "%s", version ? version : known);
}

static void add_extensions(strings *arguments, const char *names)
{
    while (*(names += strspn(names, " ")) && arguments->count < MAX_ARGUMENTS) {
        int size = (int)strcspn(names, " ");
        bool is_name = is_name_start(*names);
        for (int i = 0; i < size; i++)
            is_name &= is_name_start(names[i]) || isdigit((unsigned char)names[i]);
        if (is_name) {
            strings_add(arguments, "-Xclang");
            strings_add(arguments, "-cl-ext=+%.*s", size, names);
        }
        /* clang defines only the extensions that it knows. */
        if (is_name && g_str_has_prefix(names, "cl"))
            strings_add(arguments, "-D%.*s=1", size, names);
        names += size;
    }
}

static void add_device(strings *arguments, const struct text *fields)
{
    bool is_narrow = !strcmp(fields[FIELD_ADDRESS_BITS].data, "32");
    strings_add(arguments, "--target=%s", is_narrow ? "spir" : "spir64");
    const char *version = fields[FIELD_VERSION].data;
    const char *number = g_str_has_prefix(version, "OpenCL ") ? version + strlen("OpenCL ") : "";
    if (!isdigit((unsigned char)number[0]) || number[1] != '.' ||
        !isdigit((unsigned char)number[2]))
        number = "3.0";
    strings_add(arguments, "-D__OPENCL_VERSION__=%c%c0", number[0], number[2]);
    if (!*version)
        return;
    if (fields[FIELD_LACKS_IMAGES].size)
        strings_add(arguments, "-U__IMAGE_SUPPORT__");
    strings_add(arguments, "-Xclang");
    strings_add(arguments, "-cl-ext=-all");
    add_extensions(arguments, fields[FIELD_EXTENSIONS].data);
    add_extensions(arguments, fields[FIELD_FEATURES].data);
}

void options_translate(const struct kernel_program *build, const struct kernel_options *options,
                       strings *arguments)
{
    add_device(arguments, build->fields);
    const char *directory = build->fields[FIELD_DIRECTORY].data;
    struct text words = build->fields[FIELD_OPTIONS];
    for (const char *word = words.data; word < words.data + words.size; word += strlen(word) + 1) {
        if (word[0] != '-' || !word[1] || !strchr("DUI", word[1])) {
            add_dialect(arguments, word);
            continue;
        }
        char letter = word[1];
        word += word[2] || word + 3 >= words.data + words.size ? 2 : 3;
        /* clang parts -D from its value again, and would read a value like @name as a file of
         * further arguments. */
        if (letter != 'I' && is_name_start(*word))
            strings_add(arguments, "-%c%s", letter, word);
        else if (letter == 'I' && *word)
            add_folder(arguments, directory, word, options);
    }
    add_folder(arguments, directory, ".", options);
}
