#include "kernel/compile/macros.h"

#include "kernel/compile/options.h"

#include <ctype.h>

enum { MAX_MACROS = 64 };

#define POCL "Portable Computing"
#define HOST_TARGETS                                                                       \
    "__x86_64", "__amd64", "__i386", "__aarch64", "__arm__", "__ARM_", "__riscv", "__SSE", \
        "__AVX", "__FMA", "__F16C__", "__linux", "__unix", "__ELF__"

static const struct vendor {
    const char *platform;     /* a word in its name */
    const char *prefixes[20]; /* of its macros */
} vendors[] = {
    {"NVIDIA", {"__NV", "__CUDA_ARCH"}},
    {"AMD", {"__AMD", "__amdgcn", "__gfx", "__GPU__", "__CPU__"}},
    {"Intel", {"__INTEL", "__IGC", HOST_TARGETS}},
    {POCL, {"POCL_", "__NVPTX", "cl_khr_int64", HOST_TARGETS}},
    {"Apple", {"__APPLE", "__GPU__", "__CPU__"}},
};

static const char *const of_clang[] = {"__SPIR__", "__SPIR64__", "__GNUC__", "__OPTIMIZE__", NULL};
static const char *const of_any_driver[] = {"__SPIR", "FP_FAST_FMA", "__EMBEDDED_PROFILE__", NULL};
static const char *const of_the_version[] = {"__OPENCL_C_VERSION__", "__opencl_c_", NULL};
static const char *const of_the_header[] = {"cl_khr_subgroup_",           "cl_khr_extended_bit_ops",
                                            "cl_khr_integer_dot_product", "cl_khr_kernel_clock",
                                            "cl_ext_float_atomics",       NULL};
static const char *const features_of_the_header[] = {
    "__opencl_c_work_group_collective_functions", "__opencl_c_atomic_",
    "__opencl_c_read_write_images", "__opencl_c_integer_dot_product", NULL};

static bool is_in(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(name, *prefixes))
            return true;
    return false;
}

static bool has_word(const char *words, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += size)
        if ((at == words || at[-1] == ' ') && (!at[size] || at[size] == ' '))
            return true;
    return false;
}

static bool is_unsupported(const struct kernel_program *build, const char *name)
{
    const char *features = build->fields[FIELD_FEATURES].data;
    struct text options = build->fields[FIELD_OPTIONS];
    return (is_in(name, of_the_header) || (*features && is_in(name, features_of_the_header))) &&
           !has_word(build->fields[FIELD_EXTENSIONS].data, name) && !has_word(features, name) &&
           !memmem(options.data, options.size, name, strlen(name));
}

/* On a platform that is not listed, any vendor's macro may be defined. */
static bool is_doubtful(const struct kernel_program *build, const char *name)
{
    const char *platform = build->fields[FIELD_PLATFORM].data;
    if (has_word(build->fields[FIELD_EXTENSIONS].data, name))
        return false;
    if (is_in(name, of_clang) || is_in(name, of_any_driver))
        return true;
    /* OpenCL makes 1.2 the default, but PoCL 3.1 takes 3.0. */
    if (is_in(name, of_the_version))
        return strstr(platform, POCL) && !options_choose_version(build);
    bool is_anyones = false;
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (strstr(platform, vendors[i].platform))
            return is_in(name, vendors[i].prefixes);
        is_anyones |= is_in(name, vendors[i].prefixes);
    }
    return is_anyones;
}

static void add_once(strings *list, const char *name)
{
    ARRAY_FOREACH (known, list)
        if (!strcmp(*known, name))
            return;
    if (list->count < MAX_MACROS)
        strings_add(list, "%s", name);
}

/* Gives the end of the directive. */
static const char *scan_condition(const struct kernel_program *build, const char *at,
                                  struct macros *macros)
{
    while (*at && (*at != '\n' || at[-1] == '\\' || (at[-1] == '\r' && at[-2] == '\\'))) {
        int size = 0;
        while (isalnum((unsigned char)at[size]) || at[size] == '_')
            size++;
        char *name = alloc_format("%.*s", size, at);
        if (size && is_unsupported(build, name))
            add_once(&macros->unsupported, name);
        else if (size && is_doubtful(build, name))
            add_once(&macros->doubtful, name);
        free(name);
        at += size ? size : 1;
    }
    return at;
}

void macros_find(const struct kernel_program *build, struct text source, struct macros *macros)
{
    if (!build->fields[FIELD_PLATFORM].size)
        return;
    for (const char *at = source.data;
         at && (at = memchr(at, '#', source.size - (size_t)(at - source.data)));) {
        at += 1 + strspn(at + 1, " \t");
        if (g_str_has_prefix(at, "if") || g_str_has_prefix(at, "elif"))
            at = scan_condition(build, at, macros);
    }
}

void macros_reverse(const char *macro, strings *arguments)
{
    if (is_in(macro, of_the_version))
        strings_add(arguments, "-cl-std=CL3.0");
    else if (is_in(macro, of_clang))
        strings_add(arguments, "-U%s", macro);
    else /* some of these hold a version, which programs compare with a lower bound */
        strings_add(arguments, "-D%s=9999", macro);
}

void macros_free(struct macros *macros)
{
    strings_free(&macros->doubtful);
    strings_free(&macros->unsupported);
}
