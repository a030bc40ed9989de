#include "loan/guard/callees.h"

#include "stack/modules.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>

enum { FREE_MODULES = CALLEE_UNRULY };
static struct {
    uint64_t start, end;
} free_modules[FREE_MODULES];

/* clang-format off */
static const char *const unruly_names[] = {
    "qsort", "qsort_r", "bsearch", "lfind", "lsearch", "tsearch", "tfind", "tdelete", "twalk",
    "pthread_once", "call_once", "dlopen", "dlclose", "GOMP_parallel", "__kmpc_fork_call",
    "swapcontext", "setcontext", "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk",
    "sigblock", "sigsetmask", "sighold"};
/* clang-format on */
enum { UNRULY_NAMES = sizeof unruly_names / sizeof *unruly_names };

/* The one that the program calls, and the C library's, to which a sanitizer's leads. */
static struct {
    uint64_t first, next;
} unruly[UNRULY_NAMES];

static int note_module(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    const uint64_t marks[FREE_MODULES] = {[CALLEE_LIBC] = (uintptr_t)gnu_get_libc_version(),
                                          [CALLEE_LINKER] = getauxval(AT_BASE),
                                          [CALLEE_LAYER] = (uintptr_t)free_modules};
    struct catalogue_module module = module_describe(info);
    for (size_t i = 0; i < FREE_MODULES; i++)
        if (module_holds(info, marks[i]))
            free_modules[i].start = module.start, free_modules[i].end = module.end;
    return 0;
}

void callees_start(void)
{
    modules_walk(note_module, NULL);
    for (size_t i = 0; i < UNRULY_NAMES; i++) {
        unruly[i].first = (uintptr_t)dlsym(RTLD_DEFAULT, unruly_names[i]);
        unruly[i].next = (uintptr_t)dlsym(RTLD_NEXT, unruly_names[i]);
    }
    dlerror();
}

static bool is_unruly(uint64_t place)
{
    for (size_t i = 0; i < UNRULY_NAMES; i++)
        if (place == unruly[i].first || place == unruly[i].next)
            return true;
    return false;
}

enum callee callee_at(uint64_t place)
{
    for (size_t i = 0; i < FREE_MODULES; i++)
        if (free_modules[i].start <= place && place < free_modules[i].end)
            return is_unruly(place) ? CALLEE_UNRULY : (enum callee)i;
    return CALLEE_STEPPED;
}
