/* The system calls that read or fill a caller's memory, and the stream functions that make them
 * with it. MPI's ranks on one machine exchange large messages by process_vm_readv. */
#undef _FORTIFY_SOURCE

#include "base/next.h"
#include "loan/guard/accesses.h"
#include "loan/guard/escort.h"
#include "loan/guard/sandbox.h"
#include "sync/self.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#undef fread_unlocked
#undef fwrite_unlocked

enum { LOADS, STORES };

ssize_t __read_chk(int file, void *to, size_t size, size_t room);
ssize_t __pread_chk(int file, void *to, size_t size, off_t offset, size_t room);
ssize_t __pread64_chk(int file, void *to, size_t size, off64_t offset, size_t room);
ssize_t __recv_chk(int file, void *to, size_t size, size_t room, int flags);
size_t __fread_chk(void *to, size_t room, size_t size, size_t count, FILE *stream);
size_t __fread_unlocked_chk(void *to, size_t room, size_t size, size_t count, FILE *stream);

static inline bool has_guards(void)
{
    return atomic_load_explicit(&guard_count, memory_order_relaxed) > 0;
}

/* Says whether any piece may be guarded. */
static bool open_pieces(const struct iovec *pieces, size_t count, bool stores)
{
    bool is_guarded = false;
    for (size_t i = 0; pieces && i < count && count <= IOV_MAX; i++) {
        if (guards_may_overlap((uintptr_t)pieces[i].iov_base, pieces[i].iov_len)) {
            accesses_before_transfer(pieces[i].iov_base, pieces[i].iov_len, stores);
            is_guarded = true;
        }
    }
    return is_guarded;
}

static void note_pieces(const struct iovec *pieces, size_t count, ssize_t moved, bool stores,
                        const char *function)
{
    for (size_t i = 0; i < count && moved > 0; i++) {
        size_t size = pieces[i].iov_len < (size_t)moved ? pieces[i].iov_len : (size_t)moved;
        accesses_after_transfer(pieces[i].iov_base, size, stores, function);
        moved -= (ssize_t)size;
    }
}

/* `unit` is how many bytes each one of the result stands for. `arguments` brings its brackets. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HOOK(type, name, parameters, arguments, stores, pieces, count, unit)         \
    DECLARE_NEXT(name);                                                              \
    EXPORTED type name parameters                                                    \
    {                                                                                \
        if (!has_guards() || !open_pieces(pieces, count, stores))                    \
            return NEXT(name) arguments;                                             \
        type result = NEXT(name) arguments;                                          \
        note_pieces(pieces, count, (ssize_t)result *(ssize_t)(unit), stores, #name); \
        return result;                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define PIECE(start, size) (&(struct iovec){(void *)(start), size})
#define BYTES_HOOK(name, stores, parameters, ...) \
    HOOK(ssize_t, name, parameters, (__VA_ARGS__), stores, PIECE(bytes, size), 1, 1)
#define PIECES_HOOK(name, stores, parameters, ...) \
    HOOK(ssize_t, name, parameters, (__VA_ARGS__), stores, pieces, (size_t)count, 1)
#define MESSAGE_HOOK(name, stores, parameters, ...)                                           \
    HOOK(ssize_t, name, parameters, (__VA_ARGS__), stores, message ? message->msg_iov : NULL, \
         message ? message->msg_iovlen : 0, 1)
#define STREAM_HOOK(name, stores, parameters, ...) \
    HOOK(size_t, name, parameters, (__VA_ARGS__), stores, PIECE(items, size *count), 1, size)

/* clang-format off */
BYTES_HOOK(read, STORES, (int file, void *bytes, size_t size), file, bytes, size)
BYTES_HOOK(__read_chk, STORES, (int file, void *bytes, size_t size, size_t room),
           file, bytes, size, room)
BYTES_HOOK(pread, STORES, (int file, void *bytes, size_t size, off_t at), file, bytes, size, at)
BYTES_HOOK(pread64, STORES, (int file, void *bytes, size_t size, off64_t at), file, bytes, size, at)
BYTES_HOOK(__pread_chk, STORES, (int file, void *bytes, size_t size, off_t at, size_t room),
           file, bytes, size, at, room)
BYTES_HOOK(__pread64_chk, STORES, (int file, void *bytes, size_t size, off64_t at, size_t room),
           file, bytes, size, at, room)
BYTES_HOOK(recv, STORES, (int file, void *bytes, size_t size, int flags), file, bytes, size, flags)
BYTES_HOOK(__recv_chk, STORES, (int file, void *bytes, size_t size, size_t room, int flags),
           file, bytes, size, room, flags)
BYTES_HOOK(recvfrom, STORES,
           (int file, void *bytes, size_t size, int flags, __SOCKADDR_ARG peer, socklen_t *length),
           file, bytes, size, flags, peer, length)
BYTES_HOOK(getrandom, STORES, (void *bytes, size_t size, unsigned flags), bytes, size, flags)
BYTES_HOOK(write, LOADS, (int file, const void *bytes, size_t size), file, bytes, size)
BYTES_HOOK(pwrite, LOADS, (int file, const void *bytes, size_t size, off_t at),
           file, bytes, size, at)
BYTES_HOOK(pwrite64, LOADS, (int file, const void *bytes, size_t size, off64_t at),
           file, bytes, size, at)
BYTES_HOOK(send, LOADS, (int file, const void *bytes, size_t size, int flags),
           file, bytes, size, flags)
BYTES_HOOK(sendto, LOADS,
           (int file, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG peer,
            socklen_t length),
           file, bytes, size, flags, peer, length)

PIECES_HOOK(readv, STORES, (int file, const struct iovec *pieces, int count), file, pieces, count)
PIECES_HOOK(preadv, STORES, (int file, const struct iovec *pieces, int count, off_t at),
            file, pieces, count, at)
PIECES_HOOK(preadv64, STORES, (int file, const struct iovec *pieces, int count, off64_t at),
            file, pieces, count, at)
PIECES_HOOK(preadv2, STORES, (int file, const struct iovec *pieces, int count, off_t at, int flags),
            file, pieces, count, at, flags)
PIECES_HOOK(preadv64v2, STORES,
            (int file, const struct iovec *pieces, int count, off64_t at, int flags),
            file, pieces, count, at, flags)
PIECES_HOOK(writev, LOADS, (int file, const struct iovec *pieces, int count), file, pieces, count)
PIECES_HOOK(pwritev, LOADS, (int file, const struct iovec *pieces, int count, off_t at),
            file, pieces, count, at)
PIECES_HOOK(pwritev64, LOADS, (int file, const struct iovec *pieces, int count, off64_t at),
            file, pieces, count, at)
PIECES_HOOK(pwritev2, LOADS, (int file, const struct iovec *pieces, int count, off_t at, int flags),
            file, pieces, count, at, flags)
PIECES_HOOK(pwritev64v2, LOADS,
            (int file, const struct iovec *pieces, int count, off64_t at, int flags),
            file, pieces, count, at, flags)
PIECES_HOOK(process_vm_readv, STORES,
            (pid_t peer, const struct iovec *pieces, unsigned long count,
             const struct iovec *theirs, unsigned long their_count, unsigned long flags),
            peer, pieces, count, theirs, their_count, flags)
PIECES_HOOK(process_vm_writev, LOADS,
            (pid_t peer, const struct iovec *pieces, unsigned long count,
             const struct iovec *theirs, unsigned long their_count, unsigned long flags),
            peer, pieces, count, theirs, their_count, flags)
MESSAGE_HOOK(recvmsg, STORES, (int file, struct msghdr *message, int flags), file, message, flags)
MESSAGE_HOOK(sendmsg, LOADS, (int file, const struct msghdr *message, int flags),
             file, message, flags)

STREAM_HOOK(fread, STORES, (void *items, size_t size, size_t count, FILE *stream),
            items, size, count, stream)
STREAM_HOOK(fread_unlocked, STORES, (void *items, size_t size, size_t count, FILE *stream),
            items, size, count, stream)
STREAM_HOOK(__fread_chk, STORES, (void *items, size_t room, size_t size, size_t count, FILE *stream),
            items, room, size, count, stream)
STREAM_HOOK(__fread_unlocked_chk, STORES,
            (void *items, size_t room, size_t size, size_t count, FILE *stream),
            items, room, size, count, stream)
STREAM_HOOK(fwrite, LOADS, (const void *items, size_t size, size_t count, FILE *stream),
            items, size, count, stream)
STREAM_HOOK(fwrite_unlocked, LOADS, (const void *items, size_t size, size_t count, FILE *stream),
            items, size, count, stream)
/* clang-format on */

static void watch_for_filter(long number, long first_argument)
{
    if (number != SYS_seccomp && (number != SYS_prctl || (int)first_argument != PR_SET_SECCOMP))
        return;
    escort_end();
    sandbox_note_own_filter();
}

DECLARE_NEXT(prctl);

/* Like the C library's own, it passes on four more arguments however many there are. */
EXPORTED int prctl(int option, ...)
{
    unsigned long words[4];
    va_list rest;
    va_start(rest, option);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = va_arg(rest, unsigned long);
    va_end(rest);
    watch_for_filter(SYS_prctl, option);
    return NEXT(prctl)(option, words[0], words[1], words[2], words[3]);
}

DECLARE_NEXT(syscall);

/* Like the C library's own, it passes on six arguments however many there are. */
EXPORTED long syscall(long number, ...)
{
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    if ((number == SYS_rt_sigaction || number == SYS_rt_sigprocmask) && words[1] && !self.muted)
        escort_end();
    watch_for_filter(number, words[0]);
    bool stores = number == SYS_read || number == SYS_pread64 || number == SYS_recvfrom;
    bool loads = number == SYS_write || number == SYS_pwrite64 || number == SYS_sendto;
    struct iovec piece = {(void *)words[1], (size_t)words[2]};
    bool is_guarded = (stores || loads) && has_guards() && open_pieces(&piece, 1, stores);
    long result = NEXT(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (is_guarded)
        note_pieces(&piece, 1, result, stores, "syscall");
    return result;
}

DECLARE_NEXT(mprotect);

/* Lifting the guard later would undo the program's own protection. */
EXPORTED int mprotect(void *start, size_t size, int access)
{
    if (has_guards())
        guards_forget((uintptr_t)start, size);
    return NEXT(mprotect)(start, size, access);
}
