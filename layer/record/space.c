#include "record/space.h"

#include "base/pages.h"

#include <stdbool.h>
#include <sys/resource.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

uint64_t space_largest_file(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

void *space_map(int file, uint64_t offset, size_t size)
{
    /* Through libc, so that a program's ThreadSanitizer forgets who wrote at this address last. */
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    if (pages == MAP_FAILED)
        return NULL;
    /* One call is cheaper than a fault per page, and where a fault would be SIGBUS it just fails.
     * Kernels before 5.14 do not know it. */
    if (syscall(SYS_madvise, pages, size, MADV_POPULATE_WRITE) != 0 && errno == EFAULT) {
        pages_unmap(pages, size);
        errno = ENOSPC;
        return NULL;
    }
    return pages;
}

/* Reserves the space on every file system, and fills the page cache without a read. */
static bool write_zeros(int file, uint64_t offset, size_t size)
{
    static char zeros[SPACE_HUGE_PAGE];
    for (size_t done = 0; done < size;) {
        size_t wanted = size - done < sizeof zeros ? size - done : sizeof zeros;
        long written = syscall(SYS_pwrite64, file, zeros, wanted, offset + done);
        if (written == 0 || (written < 0 && errno != EINTR))
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

void *space_add(int file, uint64_t offset, size_t size)
{
    return write_zeros(file, offset, size) ? space_map(file, offset, size) : NULL;
}
