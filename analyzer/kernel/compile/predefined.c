#include "kernel/compile/predefined.h"

#include "kernel/compile/spelling.h"

/* Extensions that add to the language in every version of it, and so must have a macro. */
static const char of_the_language[] =
    "cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";

static bool has_word(const char *words, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += size)
        if ((at == words || at[-1] == ' ') && (!at[size] || at[size] == ' '))
            return true;
    return false;
}

/* "1.2" becomes "120". */
static void read_version(char digits[4], const char *text, const char *prefix)
{
    text = text && g_str_has_prefix(text, prefix) ? text + strlen(prefix) : "";
    if (g_ascii_isdigit(text[0]) && text[1] == '.' && g_ascii_isdigit(text[2]))
        memcpy(digits, (char[]){text[0], text[2], '0', '\0'}, 4);
}

struct predefined predefined_for(const struct kernel_program *build,
                                 const struct build_options *options, struct driver *driver)
{
    struct predefined predefined = {build, options, driver, "", ""};
    read_version(predefined.device_version, build->fields[FIELD_VERSION].data, "OpenCL ");
    read_version(predefined.language_version, options->version, "CL");
    return predefined;
}

static struct world_macro sure_if(bool is_sure, const char *expansion)
{
    return (struct world_macro){expansion, !is_sure};
}

static struct world_macro numbered_version(const struct predefined *predefined, const char *name)
{
    static const char *const versions[][2] = {{"CL_VERSION_1_0", "100"},
                                              {"CL_VERSION_1_1", "110"},
                                              {"CL_VERSION_1_2", "120"},
                                              {"CL_VERSION_2_0", "200"},
                                              {"CL_VERSION_3_0", "300"}};
    const char *language = *predefined->language_version ? predefined->language_version : "120";
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (!strcmp(name, versions[i][0]))
            return sure_if(strcmp(versions[i][1], language) <= 0 &&
                               strcmp(versions[i][1], predefined->device_version) <= 0,
                           versions[i][1]);
    return sure_if(false, NULL);
}

static struct world_macro extension(const struct predefined *predefined, const char *name)
{
    const struct text *fields = predefined->build->fields;
    if (!fields[FIELD_VERSION].size)
        return sure_if(false, g_str_has_prefix(name, "cl_khr_") ? "1" : NULL);
    if (has_word(fields[FIELD_EXTENSIONS].data, name))
        return sure_if(has_word(of_the_language, name), "1");
    bool is_feature =
        has_word(fields[FIELD_FEATURES].data, name) && *predefined->language_version == '3';
    return sure_if(is_feature, is_feature ? "1" : NULL);
}

static struct world_macro without_the_driver(const struct predefined *predefined, const char *name)
{
    const struct build_options *options = predefined->options;
    const char *device = predefined->device_version, *language = predefined->language_version;
    bool has_images = !predefined->build->fields[FIELD_LACKS_IMAGES].size;
    if (!strcmp(name, "__OPENCL_VERSION__"))
        return sure_if(*device, *device ? device : "300");
    if (!strcmp(name, "__OPENCL_C_VERSION__"))
        return sure_if(strcmp(language, "120") >= 0, *language ? language : "120");
    if (g_str_has_prefix(name, "CL_VERSION_"))
        return numbered_version(predefined, name);
    if (!strcmp(name, "__cplusplus") || !strcmp(name, "__OPENCL_CPP_VERSION__"))
        return sure_if(!build_options_are_cpp(options), NULL);
    if (!strcmp(name, "__IMAGE_SUPPORT__"))
        return sure_if(*device && has_images, has_images ? "1" : NULL);
    if (!strcmp(name, "__FAST_RELAXED_MATH__"))
        return sure_if(true, options->relaxes_math ? "1" : NULL);
    if (!strcmp(name, "__ENDIAN_LITTLE__"))
        return sure_if(true, "1");
    if (spelling_is_standard(name))
        return sure_if(false, name);
    if (!strchr(name, '(') && spelling_is_the_programs(name))
        return sure_if(true, NULL);
    return extension(predefined, name);
}

struct world_macro predefined_macro(const struct predefined *predefined, const char *name,
                                    bool is_in_condition)
{
    bool matters = is_in_condition
                       ? !has_word("defined true false", name)
                       : !spelling_is_standard(name) &&
                             (spelling_is_a_compilers(name) || spelling_is_macro_like(name));
    if (!matters)
        return sure_if(true, NULL);
    const char *answer = driver_answer(predefined->driver, name);
    if (answer)
        return sure_if(true, *answer ? answer + 1 : NULL);
    /* If the driver had a macro here, the compiler will find the name undeclared. */
    if (!is_in_condition && !spelling_is_a_compilers(name))
        return sure_if(true, NULL);
    struct world_macro macro = without_the_driver(predefined, name);
    /* An option or a variable that only the driver understands could define anything. */
    macro.is_doubtful |=
        predefined->options->unknown || predefined->build->fields[FIELD_SETTINGS].size;
    /* Other kernels should still compile. */
    if (!is_in_condition && !macro.expansion && macro.is_doubtful)
        macro.expansion = "1";
    return macro;
}

/* Where both define a reserved name, the driver has the last word. */
static bool is_overruled(const struct predefined *predefined, const char *name, const char *value)
{
    bool is_passed = false;
    ARRAY_FOREACH (option, &predefined->options->for_the_driver)
        is_passed |= strchr("DU", (*option)[1]) && g_str_has_prefix(*option + 2, name) &&
                     strchr("=", (*option)[2 + strlen(name)]);
    const char *answer = is_passed ? driver_answer(predefined->driver, name) : NULL;
    return answer && strcmp(answer, value) != 0;
}

struct text predefined_directives(const struct predefined *predefined)
{
    GString *text = g_string_new("");
    ARRAY_FOREACH (definition, &predefined->options->definitions) {
        const char *value = strchrnul(*definition, '=');
        char *name = alloc_format("%.*s", (int)(value - *definition), *definition);
        /* The empty comment keeps a final backslash from joining the next line. */
        if (!spelling_is_reserved(name) || !is_overruled(predefined, name, value))
            g_string_append_printf(text, "#%s %s %s /**/\n", *value ? "define" : "undef", name,
                                   value + (*value != '\0'));
        free(name);
    }
    ARRAY_FOREACH (directive, &predefined->options->forced)
        g_string_append_printf(text, "%s\n", *directive);
    return text_take(text);
}
