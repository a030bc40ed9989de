#include "entry/loader.h"

#include "entry/stubs.h"
#include "record/options.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The oldest version of dlsym, which every later C library keeps. */
#ifdef __x86_64__
#define DLSYM_VERSION "GLIBC_2.2.5"
#else
#define DLSYM_VERSION "GLIBC_2.17"
#endif

_Thread_local void *loader_probed_layer;

static void *_Atomic adopted_loader;

void *loader_real_dlsym(void)
{
    static void *_Atomic real;
    if (!real)
        real = dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
    return real;
}

void *loader_symbol(void *handle, const char *name)
{
    /* Volatile, because after a tail call dlsym would take our caller for its own. */
    void *volatile symbol = ((__typeof__(dlsym) *)loader_real_dlsym())(handle, name);
    return symbol;
}

static const struct link_map *module_at(const void *address)
{
    Dl_info info;
    struct link_map *module;
    return address && dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

bool loader_is_this_library(const void *address)
{
    return module_at(address) == module_at(spare_stubs);
}

static const char *soname_of(const struct link_map *module)
{
    uintptr_t strings = 0, offset = 0;
    for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_SONAME)
            offset = entry->d_un.d_val;
    }
    /* A read-only dynamic section is not relocated. */
    strings += strings < module->l_addr ? module->l_addr : 0;
    return offset ? (const char *)(strings + offset) : basename(module->l_name);
}

/* Entrances keep their targets for good, so the module that holds one must never be unloaded. */
static void *pin(const struct link_map *module)
{
    return dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

bool loader_adopt(const void *function)
{
    /* Python's wheels carry a loader under a name such as libOpenCL-1a2b3c.so.1. */
    static const char prefix[] = "libOpenCL";
    const struct link_map *module = module_at(function);
    if (!module || strncmp(soname_of(module), prefix, sizeof prefix - 1) != 0)
        return false;
    adopted_loader = pin(module);
    return true;
}

static void *foreign_symbol(void *handle, const char *name)
{
    void *symbol = handle ? loader_symbol(handle, name) : NULL;
    return stubs_hold(symbol) ? NULL : symbol;
}

void *loader_find_in_scope(const char *name, const void *caller)
{
    void *symbol = loader_symbol(RTLD_NEXT, name);
    const struct link_map *module = symbol ? NULL : module_at(caller);
    if (module && *module->l_name) {
        void *handle = dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
        symbol = foreign_symbol(handle, name);
        if (handle)
            dlclose(handle);
    }
    return symbol;
}

void *loader_find(const char *name, const void *caller)
{
    int saved_errno = errno;
    void *symbol = loader_find_in_scope(name, caller);
    if (!symbol)
        symbol = foreign_symbol(adopted_loader, name);
    if (!symbol && !adopted_loader)
        symbol = foreign_symbol(dlopen("libOpenCL.so.1", RTLD_LAZY), name);
    const struct link_map *module = module_at(symbol);
    if (module && !loader_adopt(symbol)) {
        /* A driver that the program links directly, or another interposer. */
        void *handle = pin(module);
        if (!adopted_loader)
            adopted_loader = handle;
    }
    dlerror();
    errno = saved_errno;
    return symbol;
}

void loader_offer_layer(void)
{
    const struct link_map *self = module_at(spare_stubs);
    const char *layers = getenv("OPENCL_LAYERS");
    char *path = self ? realpath(self->l_name, NULL) : NULL, *list;
    bool has_others = layers && *layers;
    if (path && !strchr(path, ':') && !(has_others && strstr(layers, "libclrace")) &&
        asprintf(&list, "%s%s%s", has_others ? layers : "", has_others ? ":" : "", path) >= 0) {
        options_export("OPENCL_LAYERS", list);
        free(list);
    }
    free(path);
}
