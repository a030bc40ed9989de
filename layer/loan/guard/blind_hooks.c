/* Calls in which the kernel may fill memory that the hook cannot name, or does so later. A correct
 * program may refill a CL_MEM_USE_HOST_PTR array by one, so none stays protected. */
#include "base/next.h"
#include "loan/guard/guards.h"

#include <aio.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static inline void spare_arrays(void)
{
    if (atomic_load_explicit(&guard_count, memory_order_relaxed))
        guards_spare_arrays();
}

#define HOOK(type, name, parameters, ...) \
    DECLARE_NEXT(name);                   \
    EXPORTED type name parameters         \
    {                                     \
        spare_arrays();                   \
        return NEXT(name)(__VA_ARGS__);   \
    }

/* clang-format off */
HOOK(int, getentropy, (void *bytes, size_t size), bytes, size)
HOOK(int, aio_read, (struct aiocb *request), request)
HOOK(int, aio_read64, (struct aiocb64 *request), request)
HOOK(int, lio_listio, (int mode, struct aiocb *const list[], int count, struct sigevent *event),
     mode, list, count, event)
HOOK(int, lio_listio64, (int mode, struct aiocb64 *const list[], int count, struct sigevent *event),
     mode, list, count, event)
HOOK(int, recvmmsg,
     (int file, struct mmsghdr *messages, unsigned count, int flags, struct timespec *limit),
     file, messages, count, flags, limit)
HOOK(ssize_t, vmsplice, (int file, const struct iovec *pieces, size_t count, unsigned flags),
     file, pieces, count, flags)
/* clang-format on */

DECLARE_NEXT(ioctl);
DECLARE_NEXT(syscall);

EXPORTED int ioctl(int file, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    spare_arrays();
    return NEXT(ioctl)(file, request, argument);
}

static bool moves_bytes(long number)
{
    static const long numbers[] = {
        SYS_read,      SYS_pread64,  SYS_readv,     SYS_preadv,         SYS_preadv2,
        SYS_write,     SYS_pwrite64, SYS_writev,    SYS_pwritev,        SYS_pwritev2,
        SYS_recvfrom,  SYS_recvmsg,  SYS_recvmmsg,  SYS_vmsplice,       SYS_process_vm_readv,
        SYS_getrandom, SYS_ioctl,    SYS_io_submit, SYS_io_uring_enter, SYS_io_uring_register};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i] == number)
            return true;
    return false;
}

/* Like the C library's own, it passes on six arguments however many there are. */
EXPORTED long syscall(long number, ...)
{
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    if (guard_count && moves_bytes(number))
        guards_spare_arrays();
    return NEXT(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
