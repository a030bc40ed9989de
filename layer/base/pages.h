/* Pages for code that may run inside an allocator or a hook. Mapping goes through libc, so that a
 * program's ThreadSanitizer forgets who used the address before; unmapping calls no hook. */
#ifndef CLRACE_BASE_PAGES_H
#define CLRACE_BASE_PAGES_H

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Zeroed pages, or NULL. Keeps errno. */
static inline void *pages_map(size_t size)
{
    int saved_errno = errno;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved_errno;
    return pages == MAP_FAILED ? NULL : pages;
}

static inline void pages_unmap(void *pages, size_t size)
{
    if (pages)
        syscall(SYS_munmap, pages, size);
}

#endif
