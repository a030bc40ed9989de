#include "kernel/compile/spelling.h"

#include <glib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Each list is of beginnings, and a "$" ends a whole name. */
static const char standard[] =
    "CLK_ M_PI M_E$ M_E_ M_LN M_LOG M_SQRT M_1_PI M_2_PI M_2_SQRTPI FLT_ DBL_ HALF_DIG$ "
    "HALF_EPSILON$ HALF_MANT_DIG$ HALF_MAX HALF_MIN HALF_RADIX$ CHAR_BIT$ CHAR_M SCHAR_M "
    "UCHAR_MAX$ "
    "SHRT_M USHRT_MAX$ INT_MAX$ INT_MIN$ UINT_MAX$ LONG_MAX$ LONG_MIN$ ULONG_MAX$ MAXFLOAT$ "
    "HUGE_VAL INFINITY$ NAN$ NULL$ FP_ILOGB MAX_WORK_DIM$ ATOMIC_FLAG_INIT$ ATOMIC_VAR_INIT$ "
    "CL_COMPLETE$ CL_QUEUED$ CL_RUNNING$ CL_SUBMITTED$ __kernel_exec$ __FUNCTION__$ "
    "__PRETTY_FUNCTION__$ __DATE__$ __TIME__$";
static const char of_compilers[] =
    "__clang __llvm __cl_ __opencl_ _LP64$ _ILP32$ _OPENCL_ cl_khr_ cl_ext_ cl_intel_ cl_amd_ "
    "cl_arm_ cl_nv_ cl_clang_ cles_ CL_VERSION_ FP_FAST_ __x86 __amd __i386 __aarch64 __arm "
    "__riscv "
    "__linux __unix __gfx POCL_ LLVM_ CLANG_ CL_DEVICE_";

static bool begins_with_any(const char *name, const char *list)
{
    for (size_t size; (size = strcspn(list, " ")); list += size + (list[size] == ' ')) {
        bool is_whole = list[size - 1] == '$';
        if (!strncmp(name, list, size - is_whole) && (!is_whole || !name[size - 1]))
            return true;
    }
    return false;
}

bool spelling_is_name(const char *text)
{
    return *text && !g_ascii_isdigit(*text) && !text[strspn(text, LETTERS CAPITALS "_0123456789")];
}

bool spelling_is_standard(const char *name)
{
    return begins_with_any(name, standard);
}

bool spelling_is_a_compilers(const char *name)
{
    return (g_str_has_prefix(name, "__") && g_ascii_isupper(name[2])) ||
           begins_with_any(name, of_compilers);
}

bool spelling_is_macro_like(const char *name)
{
    return strchr(name, '_') && !strpbrk(name, LETTERS);
}

bool spelling_is_reserved(const char *name)
{
    return (name[0] == '_' && (name[1] == '_' || g_ascii_isupper(name[1]))) ||
           begins_with_any(name, "cl_ CL_ SPIR") || spelling_is_standard(name) ||
           spelling_is_a_compilers(name);
}

/* Programs often give these reserved names, such as __FILTER_H__. */
static bool is_include_guard(const char *name)
{
    size_t end = strlen(name);
    while (end && name[end - 1] == '_')
        end--;
    const char *last_word = memrchr(name, '_', end);
    static const char *const words[] = {"_H", "_HPP", "_CL", "_CLH", "_INC", "_INCLUDED"};
    for (size_t i = 0; last_word && i < G_N_ELEMENTS(words); i++)
        if (last_word + strlen(words[i]) == name + end &&
            !g_ascii_strncasecmp(last_word, words[i], strlen(words[i])))
            return !spelling_is_standard(name) && !strcasestr(name, "_OPENCL_");
    return false;
}

bool spelling_is_the_programs(const char *name)
{
    return is_include_guard(name) || (!spelling_is_reserved(name) && strpbrk(name, CAPITALS));
}
