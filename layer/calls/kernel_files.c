#include "calls/kernel_files.h"

#include "base/next.h"
#include "record/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_FILES = 32, LONGEST_PATH = KERNEL_FILES_ROOM / MOST_FILES };

static char paths[MOST_FILES][LONGEST_PATH];
static size_t noted;
/* Nobody waits for it, as a signal handler may open a file: a name is then only missed. */
static atomic_flag is_busy = ATOMIC_FLAG_INIT;

static bool names_a_kernel_file(const char *path)
{
    static const char *const endings[] = {".cl", ".clh", ".ocl", ".opencl"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof endings / sizeof *endings; i++)
        if (!strcasecmp(ending, endings[i]))
            return true;
    return false;
}

/* Not inlined, so that other files are opened without this frame on the stack. */
static __attribute__((noinline)) void remember(const char *path)
{
    char whole[LONGEST_PATH] = "";
    if ((*path != '/' && !getcwd(whole, sizeof whole)) ||
        strlen(whole) + 1 + strlen(path) >= sizeof whole)
        return;
    stpcpy(stpcpy(whole + strlen(whole), *path == '/' ? "" : "/"), path);
    for (size_t i = 0; i < MOST_FILES; i++)
        if (!strcmp(paths[i], whole))
            return;
    memcpy(paths[noted++ % MOST_FILES], whole, sizeof whole);
}

/* Within a call it is the driver that reads, often a copy of its own. */
static void note_read(const char *path)
{
    if (this_thread.in_call || !names_a_kernel_file(path) || atomic_flag_test_and_set(&is_busy))
        return;
    int saved_errno = errno;
    remember(path);
    errno = saved_errno;
    atomic_flag_clear(&is_busy);
}

size_t kernel_files_list(char list[KERNEL_FILES_ROOM])
{
    if (atomic_flag_test_and_set(&is_busy))
        return 0;
    char *end = list;
    for (size_t i = 0; i < noted && i < MOST_FILES; i++)
        end = stpcpy(end, paths[i]) + 1;
    atomic_flag_clear(&is_busy);
    return (size_t)(end - list);
}

static int pass_open(__typeof__(open) *next, const char *path, int flags, va_list rest)
{
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    int file = next(path, flags, has_mode ? va_arg(rest, mode_t) : 0);
    if (file >= 0 && (flags & O_ACCMODE) == O_RDONLY)
        note_read(path);
    return file;
}

static FILE *pass_fopen(__typeof__(fopen) *next, const char *path, const char *mode)
{
    FILE *file = next(path, mode);
    if (file && *mode == 'r')
        note_read(path);
    return file;
}

/* The hooks have names of their own in C, where libc's headers may define these inline. */
#define HOOK_OPENS(suffix)                                                                        \
    DECLARE_NEXT(open##suffix);                                                                   \
    DECLARE_NEXT(fopen##suffix);                                                                  \
    EXPORTED int on_open##suffix(const char *path, int flags, ...) __asm__("open" #suffix);       \
    EXPORTED FILE *on_fopen##suffix(const char *path, const char *mode) __asm__("fopen" #suffix); \
                                                                                                  \
    int on_open##suffix(const char *path, int flags, ...)                                         \
    {                                                                                             \
        va_list rest;                                                                             \
        va_start(rest, flags);                                                                    \
        int file = pass_open(NEXT(open##suffix), path, flags, rest);                              \
        va_end(rest);                                                                             \
        return file;                                                                              \
    }                                                                                             \
                                                                                                  \
    FILE *on_fopen##suffix(const char *path, const char *mode)                                    \
    {                                                                                             \
        return pass_fopen(NEXT(fopen##suffix), path, mode);                                       \
    }

HOOK_OPENS()
HOOK_OPENS(64)
