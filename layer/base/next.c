#include "base/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

extern struct next __start_clrace_next[] __attribute__((visibility("hidden")));
extern struct next __stop_clrace_next[] __attribute__((visibility("hidden")));

static void *look_up(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
#ifdef __x86_64__
    /* Before glibc 2.36 that gives the oldest version, which for condition variables expects
     * another layout. Asking for a version at once would skip a sanitizer's unversioned one. */
    if (strstr(name, "_cond_") && function == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
        return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    if (strstr(name, "posix_spawn") && function == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
        return dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
#endif
    return function;
}

void *next_find(struct next *next)
{
    int saved_errno = errno;
    void *function = look_up(next->name);
    atomic_store_explicit(&next->function, function, memory_order_relaxed);
    errno = saved_errno;
    return function;
}

void next_find_all(void)
{
    for (struct next *next = __start_clrace_next; next < __stop_clrace_next; next++)
        next_function(next);
    /* A failure here is not the program's to find. */
    dlerror();
}
