/* Memory and locks for code that may run inside an allocator or a hook: nothing here calls
 * a hook or is a cancellation point. Mapping goes through libc, so that a program's ThreadSanitizer
 * forgets who used the address before. */
#ifndef CLRACE_RECORD_SYSTEM_H
#define CLRACE_RECORD_SYSTEM_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Zeroed pages, or NULL. Keeps errno. */
static inline void *system_pages(size_t size)
{
    int saved_errno = errno;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved_errno;
    return pages == MAP_FAILED ? NULL : pages;
}

static inline void system_unmap(void *pages, size_t size)
{
    if (pages)
        syscall(SYS_munmap, pages, size);
}

/* Sleeps rather than yields, so that a holder of lower priority gets to run. Keeps errno. */
static inline void system_pause(void)
{
    int saved_errno = errno;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 20000}, NULL);
    errno = saved_errno;
}

/* For rare and short critical sections. */
static inline void system_lock(atomic_bool *lock)
{
    while (atomic_exchange_explicit(lock, true, memory_order_acquire))
        system_pause();
}

static inline void system_unlock(atomic_bool *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}

#endif
