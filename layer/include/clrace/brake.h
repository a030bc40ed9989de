/* How an analysis that tails a trace slows its process down. It locks the part of the file that
 * is not to be written yet, so the brake also goes with the analysis if that dies. */
#ifndef CLRACE_BRAKE_H
#define CLRACE_BRAKE_H

#include <fcntl.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Byte 0 is for launcher_mark_in_use. */
#define BRAKE_STOP UINT64_C(1) /* the process is to stop recording */
#define BRAKE_OFF UINT64_MAX

/* Lets the file grow to `allowance` bytes. */
static inline void brake_set(int file, uint64_t allowance)
{
    struct flock held = {.l_type = F_RDLCK, .l_start = (off_t)allowance};
    struct flock freed = {.l_type = F_UNLCK, .l_start = BRAKE_STOP};
    if (allowance != BRAKE_OFF) {
        syscall(SYS_fcntl, file, F_OFD_SETLK, &held);
        freed.l_len = held.l_start - freed.l_start;
    }
    if (allowance != BRAKE_STOP)
        syscall(SYS_fcntl, file, F_OFD_SETLK, &freed);
}

static inline uint64_t brake_allowance(int file)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = BRAKE_STOP};
    return syscall(SYS_fcntl, file, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK &&
                   lock.l_start
               ? (uint64_t)lock.l_start
               : BRAKE_OFF;
}

#endif
