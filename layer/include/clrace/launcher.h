/* What the processes of a run tell the clrace command that started it, and what they ask of it.
 * Each message has a connection of its own to a socket without a file, which stays in reach after a
 * change of user or root, and on a full disk. Nothing here allocates or is a cancellation point. */
#ifndef CLRACE_LAUNCHER_H
#define CLRACE_LAUNCHER_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* "SECRET:USER:FOLDER": a hexadecimal number that every message must carry, since anyone can
 * connect; the launcher's user id; and its private folder. */
#define LAUNCHER_VARIABLE "CLRACE_LAUNCHER"

enum launcher_topic {
    LAUNCHER_PRINT,      /* text for standard error */
    LAUNCHER_TROUBLE,    /* the text says why the process is not recorded, or no longer */
    LAUNCHER_PROGRAM,    /* the file that it executes; the text is its arguments, ended by NULs */
    LAUNCHER_NEWS,       /* the text is a struct schedule_news */
    LAUNCHER_TRACE_MADE, /* the text is its path */
    LAUNCHER_MAKE_TRACE, /* the text is a header; the answer has the file and its path */
    LAUNCHER_OPEN_TRACE  /* the same, for the trace that began with this header */
};

enum { LAUNCHER_LONGEST_TEXT = 8192 };

struct launcher_message {
    uint64_t secret;
    uint32_t topic, pid;
    /* Of LAUNCHER_PROGRAM. */
    uint64_t unix_ns;
    uint32_t user, effective_user, group, effective_group;
    bool can_read_layer;
    char program[64];
};

static inline socklen_t launcher_address(uint64_t run_id, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX, .sun_path = "\0clrace-"};
    char *end = address->sun_path + sizeof "clrace-";
    for (int shift = 60; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[run_id >> shift & 15];
    return (socklen_t)(end - (char *)address);
}

union launcher_enclosure {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

/* `file` goes along unless it is -1. */
static inline bool launcher_send(int channel, const struct launcher_message *message,
                                 const void *text, size_t size, int file)
{
    struct iovec parts[] = {{(void *)message, sizeof *message}, {(void *)text, size}};
    union launcher_enclosure enclosure = {.header = {.cmsg_len = CMSG_LEN(sizeof file),
                                                     .cmsg_level = SOL_SOCKET,
                                                     .cmsg_type = SCM_RIGHTS}};
    memcpy(enclosure.bytes + CMSG_LEN(0), &file, sizeof file);
    struct msghdr packet = {.msg_iov = parts,
                            .msg_iovlen = 2,
                            .msg_control = &enclosure,
                            .msg_controllen = file < 0 ? 0 : sizeof enclosure};
    return syscall(SYS_sendmsg, channel, &packet, MSG_NOSIGNAL) >= 0;
}

/* Gives the size of the text, which it ends with a NUL, or -1. `*file` is -1 if none came. */
static inline long launcher_receive(int channel, struct launcher_message *message, char *text,
                                    size_t capacity, int *file)
{
    struct iovec parts[] = {{message, sizeof *message}, {text, capacity - 1}};
    union launcher_enclosure enclosure = {0};
    struct msghdr packet = {.msg_iov = parts,
                            .msg_iovlen = 2,
                            .msg_control = &enclosure,
                            .msg_controllen = CMSG_LEN(sizeof *file)};
    long size;
    while ((size = syscall(SYS_recvmsg, channel, &packet, MSG_CMSG_CLOEXEC)) < 0 && errno == EINTR)
        continue;
    *file = -1;
    if (size >= 0 && enclosure.header.cmsg_len == CMSG_LEN(sizeof *file))
        memcpy(file, enclosure.bytes + CMSG_LEN(0), sizeof *file);
    else if (size >= 0 && packet.msg_flags & MSG_CTRUNC)
        errno = EMFILE;
    if (size < (long)sizeof *message)
        return -1;
    size -= (long)sizeof *message;
    text[size] = '\0';
    return size;
}

/* The mark lasts as long as a mapping made through `file` does. */
static inline void launcher_mark_in_use(int file)
{
    syscall(SYS_fcntl, file, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_len = 1});
}

/* Whether a process still writes the trace of that run, or its launcher has yet to finish. */
static inline bool launcher_trace_is_in_use(int file, uint64_t run_id)
{
    struct flock lock = {.l_type = F_WRLCK, .l_len = 1};
    if (syscall(SYS_fcntl, file, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK)
        return true;
    struct sockaddr_un address;
    socklen_t size = launcher_address(run_id, &address);
    long probe = syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    bool is_taken = syscall(SYS_bind, probe, &address, size) != 0 && errno == EADDRINUSE;
    syscall(SYS_close, probe);
    return is_taken;
}

#endif
