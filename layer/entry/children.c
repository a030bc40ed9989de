/* The ways to start another program. Each passes the layer on, and tells the launcher what is
 * started, since only it can find out whether a program that cannot be traced matters. Between
 * vfork and exec nothing may be allocated, so the room comes from the stack. */
#include "base/descriptors.h"
#include "base/next.h"
#include "base/pages.h"
#include "entry/heritage.h"
#include "record/launcher.h"
#include "record/message.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Room beyond this is mapped, which after vfork costs the parent those pages for good. */
enum { MOST_STACK_ROOM = 32 << 10, TOLD_ARGUMENTS_SIZE = 1024, LONGEST_ARGUMENT = 128 << 10 };

DECLARE_NEXT(execve);
DECLARE_NEXT(execvpe);
DECLARE_NEXT(execveat);
DECLARE_NEXT(fexecve);
DECLARE_NEXT(posix_spawn);
DECLARE_NEXT(posix_spawnp);
DECLARE_NEXT(system);
DECLARE_NEXT(popen);

struct child {
    enum { BY_EXECVE, BY_EXECVPE, BY_EXECVEAT, BY_FEXECVE, BY_SPAWN, BY_SPAWNP } way;
    int folder, flags;
    const char *file;
    char *const *arguments;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int open_executable(int folder, const char *path)
{
    if (syscall(SYS_faccessat, folder, path, X_OK) != 0)
        return -1;
    return (int)syscall(SYS_openat, folder, path, O_PATH | O_CLOEXEC);
}

static int open_on_path(const char *name)
{
    const char *folders = getenv("PATH");
    for (const char *next = folders ? folders : "/bin:/usr/bin";; next++) {
        char path[NAME_MAX * 2];
        size_t size = strcspn(next, ":");
        if (size + strlen(name) + 2 < sizeof path) {
            stpcpy(stpcpy(mempcpy(path, next, size), size ? "/" : ""), name);
            int file = open_executable(AT_FDCWD, path);
            if (file >= 0)
                return file;
        }
        if (!*(next += size))
            return -1;
    }
}

static int open_program(const struct child *child)
{
    if (child->way == BY_FEXECVE || (child->way == BY_EXECVEAT && !*child->file))
        return (int)syscall(SYS_fcntl, child->folder, F_DUPFD_CLOEXEC, 0);
    if ((child->way == BY_EXECVPE || child->way == BY_SPAWNP) && !strchr(child->file, '/'))
        return open_on_path(child->file);
    return open_executable(child->way == BY_EXECVEAT ? child->folder : AT_FDCWD, child->file);
}

static uint64_t unix_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void announce(const struct child *child, pid_t pid, uint64_t start_ns)
{
    int saved_errno = errno;
    int file = launcher_is_known() && heritage_layer() && child->file ? open_program(child) : -1;
    if (file >= 0) {
        char text[TOLD_ARGUMENTS_SIZE], *end = text;
        for (char *const *word = child->arguments; word && *word; word++)
            if (strlen(*word) < (size_t)(text + sizeof text - end))
                end = stpcpy(end, *word) + 1;
        struct launcher_message message = {
            .topic = LAUNCHER_PROGRAM,
            .pid = (uint32_t)pid,
            .unix_ns = start_ns,
            .user = getuid(),
            .effective_user = geteuid(),
            .group = getgid(),
            .effective_group = getegid(),
            .can_read_layer = syscall(SYS_faccessat, AT_FDCWD, heritage_layer(), R_OK) == 0};
        launcher_post(&message, text, (size_t)(end - text), file);
        descriptors_close(file);
    }
    errno = saved_errno;
}

static int spawn(const struct child *child, char *const *environment)
{
    uint64_t start_ns = unix_ns();
    pid_t own, *pid = child->pid ? child->pid : &own;
    int error = (child->way == BY_SPAWN ? NEXT(posix_spawn) : NEXT(posix_spawnp))(
        pid, child->file, child->actions, child->attributes, child->arguments, environment);
    if (!error)
        announce(child, *pid, start_ns);
    return error;
}

static int start_with(const struct child *child, char *const *environment)
{
    if (child->way == BY_SPAWN || child->way == BY_SPAWNP)
        return spawn(child, environment);
    announce(child, getpid(), unix_ns());
    if (child->way == BY_FEXECVE)
        return NEXT(fexecve)(child->folder, child->arguments, environment);
    if (child->way == BY_EXECVEAT)
        return NEXT(execveat)(child->folder, child->file, child->arguments, environment,
                              child->flags);
    return (child->way == BY_EXECVE ? NEXT(execve) : NEXT(execvpe))(child->file, child->arguments,
                                                                    environment);
}

static void give_up(int cause)
{
    message_trouble("a program that it starts is not traced: %s", strerror(cause));
}

/* A dynamic linker that cannot read the layer says so on the child's standard error. */
static size_t room_for(char *const *environment)
{
    int saved_errno = errno;
    size_t size = heritage_room(environment);
    if (size && syscall(SYS_faccessat, AT_FDCWD, heritage_layer(), R_OK) != 0)
        size = 0;
    errno = saved_errno;
    return size;
}

static int start(const struct child *child, char *const *environment)
{
    size_t size = room_for(environment);
    void *pages = size > MOST_STACK_ROOM ? pages_map(size) : NULL;
    if (size > MOST_STACK_ROOM && !pages)
        give_up(ENOMEM);
    else if (size)
        environment = heritage_complete(environment, pages ? pages : alloca(size), &(char **){0});
    int result = start_with(child, environment);
    pages_unmap(pages, size);
    return result;
}

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    return start(&(struct child){BY_EXECVE, .file = path, .arguments = arguments}, environment);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    return start(&(struct child){BY_EXECVE, .file = path, .arguments = arguments}, environ);
}

EXPORTED int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return start(&(struct child){BY_EXECVPE, .file = file, .arguments = arguments}, environment);
}

EXPORTED int execvp(const char *file, char *const arguments[])
{
    return start(&(struct child){BY_EXECVPE, .file = file, .arguments = arguments}, environ);
}

EXPORTED int execveat(int folder, const char *path, char *const arguments[],
                      char *const environment[], int flags)
{
    return start(&(struct child){BY_EXECVEAT, folder, flags, path, .arguments = arguments},
                 environment);
}

EXPORTED int fexecve(int file, char *const arguments[], char *const environment[])
{
    return start(&(struct child){BY_FEXECVE, file, .file = "", .arguments = arguments},
                 environment);
}

static int start_listed(struct child child, const char *first, va_list rest, bool has_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **words = alloca(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = i ? va_arg(rest, char *) : (char *)first;
    child.arguments = words;
    return start(&child, has_environment ? va_arg(rest, char *const *) : environ);
}

#define LISTED_HOOK(name, way, has_environment)                                            \
    EXPORTED int name(const char *path, const char *first, ...)                            \
    {                                                                                      \
        va_list rest;                                                                      \
        va_start(rest, first);                                                             \
        int result =                                                                       \
            start_listed((struct child){way, .file = path}, first, rest, has_environment); \
        va_end(rest);                                                                      \
        return result;                                                                     \
    }

#define SPAWN_HOOK(name, way)                                                                  \
    EXPORTED int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
                      const posix_spawnattr_t *attributes, char *const arguments[],            \
                      char *const environment[])                                               \
    {                                                                                          \
        return start(&(struct child){way, 0, 0, path, arguments, pid, actions, attributes},    \
                     environment);                                                             \
    }

LISTED_HOOK(execl, BY_EXECVE, false)
LISTED_HOOK(execle, BY_EXECVE, true)
LISTED_HOOK(execlp, BY_EXECVPE, false)
SPAWN_HOOK(posix_spawn, BY_SPAWN)
SPAWN_HOOK(posix_spawnp, BY_SPAWNP)

static void print_quoted(FILE *stream, const char *text)
{
    fputc('\'', stream);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", stream);
        fputc(*text, stream);
    }
    fputc('\'', stream);
}

/* system and popen read `environ` themselves, and changing that would show in other threads. So
 * their shell gets the variables in its command, and replaces itself with one that has the layer.
 * Gives NULL if the command is to stay as it is. */
static char *wrap_command(const char *command)
{
    size_t size = command ? room_for(environ) : 0;
    if (!size)
        return NULL;
    int saved_errno = errno;
    char *wrapped = NULL, **entry;
    void *room = malloc(size);
    FILE *stream = room ? open_memstream(&wrapped, &size) : NULL;
    if (stream) {
        for (heritage_complete(environ, room, &entry); *entry; entry++) {
            fputs("export ", stream);
            print_quoted(stream, *entry);
            fputc(';', stream);
        }
        fputs("exec /bin/sh -c -- ", stream);
        print_quoted(stream, command);
        fputs(" sh", stream);
    }
    if (!stream || fclose(stream) != 0 || size >= LONGEST_ARGUMENT) {
        give_up(size >= LONGEST_ARGUMENT ? E2BIG : ENOMEM);
        free(wrapped);
        wrapped = NULL;
    }
    free(room);
    errno = saved_errno;
    return wrapped;
}

static void free_command(char **command)
{
    free(*command);
}

EXPORTED int system(const char *command)
{
    __attribute__((cleanup(free_command))) char *wrapped = wrap_command(command);
    return NEXT(system)(wrapped ? wrapped : command);
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
    __attribute__((cleanup(free_command))) char *wrapped = wrap_command(command);
    return NEXT(popen)(wrapped ? wrapped : command, mode);
}
