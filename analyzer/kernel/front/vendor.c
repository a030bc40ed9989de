#include "kernel/front/vendor.h"

#include <ctype.h>
#include <string.h>

enum { MAX_MACROS = 64 };

#define HOST_TARGETS "__x86_64", "__amd64", "__i386", "__aarch64", "__arm__", "__SSE", "__AVX"

static const struct vendor {
    const char *platform;     /* a word in its name */
    const char *prefixes[16]; /* of its macros */
} vendors[] = {
    {"NVIDIA", {"__NV", "__CUDA_ARCH"}},
    {"AMD", {"__AMD", "__amdgcn", "__gfx", "__GPU__", "__CPU__"}},
    {"Intel", {"__INTEL", "__IGC", HOST_TARGETS}},
    {"Portable Computing", {"POCL_", "__NVPTX", HOST_TARGETS}},
    {"Apple", {"__APPLE", "__GPU__", "__CPU__"}},
};

static bool is_in(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (text_starts_with(name, *prefixes))
            return true;
    return false;
}

/* On a platform that is not listed, any vendor's macro may be defined. */
static bool is_doubtful(const char *name, const char *platform)
{
    static const char *const everywhere[] = {"__SPIR", "FP_FAST_FMA", "__EMBEDDED_PROFILE__", NULL};
    bool is_anyones = false;
    if (is_in(name, everywhere))
        return true;
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (strstr(platform, vendors[i].platform))
            return is_in(name, vendors[i].prefixes);
        is_anyones |= is_in(name, vendors[i].prefixes);
    }
    return is_anyones;
}

static void note(strings *macros, char *name, const char *platform)
{
    bool is_wanted = macros->count < MAX_MACROS && is_doubtful(name, platform);
    ARRAY_FOREACH (known, macros)
        is_wanted = is_wanted && strcmp(*known, name) != 0;
    if (is_wanted)
        ARRAY_PUSH(macros, name);
    else
        free(name);
}

/* Gives the end of the directive. */
static const char *scan_condition(const char *at, const char *platform, strings *macros)
{
    while (*at && (*at != '\n' || at[-1] == '\\' || (at[-1] == '\r' && at[-2] == '\\'))) {
        int size = 0;
        while (isalnum((unsigned char)at[size]) || at[size] == '_')
            size++;
        if (size)
            note(macros, alloc_format("%.*s", size, at), platform);
        at += size ? size : 1;
    }
    return at;
}

void vendor_find_macros(struct text source, const char *platform, strings *macros)
{
    for (const char *at = source.data;
         at && (at = memchr(at, '#', source.size - (size_t)(at - source.data)));) {
        at += 1 + strspn(at + 1, " \t");
        if (text_starts_with(at, "if") || text_starts_with(at, "elif"))
            at = scan_condition(at, platform, macros);
    }
}

void vendor_reverse(const char *macro, strings *arguments)
{
    bool is_clangs = !strcmp(macro, "__SPIR__") || !strcmp(macro, "__SPIR64__");
    /* Some of these macros hold a version, which programs compare with a lower bound. */
    strings_add(arguments, is_clangs ? "-U%s" : "-D%s=9999", macro);
}
