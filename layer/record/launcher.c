#include "record/launcher.h"

#include "base/descriptors.h"

#include <stdlib.h>

/* A launcher that has been stopped must not stop the program for good. */
enum { PATIENCE_S = 10 };

static struct {
    uint64_t run_id, secret;
    uid_t user;
    char *folder;
} launcher;

void launcher_start(uint64_t run_id)
{
    char *rest = secure_getenv(LAUNCHER_VARIABLE);
    if (!rest)
        return;
    launcher.run_id = run_id;
    launcher.secret = strtoull(rest, &rest, 16);
    if (*rest == ':')
        launcher.user = (uid_t)strtoul(rest + 1, &rest, 10);
    if (rest[0] == ':' && rest[1] == '/')
        launcher.folder = strdup(rest + 1);
}

bool launcher_is_known(void)
{
    return launcher.folder != NULL;
}

bool launcher_owns(const char *path)
{
    return launcher.folder && strncmp(path, launcher.folder, strlen(launcher.folder)) == 0;
}

/* Anyone can take the name once the launcher has ended. */
static bool is_trusted(int channel)
{
    struct ucred peer;
    return getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           (peer.uid == launcher.user || peer.uid == getuid() || peer.uid == 0);
}

/* Gives the connection, or -1. */
static int deliver(struct launcher_message *message, const void *text, size_t size, int file)
{
    int channel =
        descriptors_move_high((int)syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    if (channel < 0)
        return -1;
    struct timeval patience = {.tv_sec = PATIENCE_S};
    setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    struct sockaddr_un address;
    socklen_t address_size = launcher_address(launcher.run_id, &address);
    long result;
    while ((result = syscall(SYS_connect, channel, &address, address_size)) < 0 && errno == EINTR)
        continue;
    message->secret = launcher.secret;
    message->pid = message->pid ? message->pid : (uint32_t)getpid();
    strncpy(message->program, program_invocation_short_name, sizeof message->program - 1);
    size = size < LAUNCHER_LONGEST_TEXT ? size : LAUNCHER_LONGEST_TEXT;
    if (result == 0 && is_trusted(channel) && launcher_send(channel, message, text, size, file))
        return channel;
    descriptors_close(channel);
    return -1;
}

bool launcher_post(struct launcher_message *message, const void *text, size_t size, int file)
{
    int saved_errno = errno;
    int channel = launcher.folder ? deliver(message, text, size, file) : -1;
    descriptors_close(channel);
    errno = saved_errno;
    return channel >= 0;
}

struct remark {
    enum launcher_topic topic;
    const char *text;
    size_t size;
};

static bool make_remark(void *context)
{
    const struct remark *remark = context;
    int channel =
        deliver(&(struct launcher_message){.topic = remark->topic}, remark->text, remark->size, -1);
    descriptors_close(channel);
    return channel >= 0;
}

bool launcher_tell(enum launcher_topic topic, const char *text, size_t size)
{
    int saved_errno = errno;
    bool is_told =
        launcher.folder && descriptors_lend(make_remark, &(struct remark){topic, text, size});
    errno = saved_errno;
    return is_told;
}

int launcher_ask_for_trace(enum launcher_topic topic, const struct format_header *header,
                           char path[PATH_MAX])
{
    int saved_errno = errno, file = -1;
    struct launcher_message message = {.topic = topic};
    int channel = launcher.folder ? deliver(&message, header, sizeof *header, -1) : -1;
    /* A refusal closes the connection, and leaves the path as it is. */
    if (channel >= 0)
        launcher_receive(channel, &message, path ? path : (char[1]){0}, path ? PATH_MAX : 1, &file);
    descriptors_close(channel);
    errno = errno == EMFILE ? EMFILE : saved_errno;
    return descriptors_move_high(file);
}
