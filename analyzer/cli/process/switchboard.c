#include "cli/process/switchboard.h"

#include "cli/process/complain.h"

#include <clrace/place.h>
#include <glib.h>
#include <inttypes.h>
#include <sys/random.h>

/* Past this, the connection that has been silent for longest is dropped. */
enum { MOST_LINES = 256 };

struct request {
    struct launcher_message message;
    union {
        char text[LAUNCHER_LONGEST_TEXT + 1];
        struct format_header header;
        struct schedule_news news;
    };
    size_t size;
    int line, file;
};

bool switchboard_open(struct switchboard *board, uint64_t run_id, const char *destination,
                      const char *folder, struct escapes *escapes)
{
    *board = (struct switchboard){run_id, 0, destination, folder, .escapes = escapes};
    struct sockaddr_un address;
    socklen_t size = launcher_address(run_id, &address);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 || getentropy(&board->secret, sizeof board->secret) != 0) {
        complain("cannot listen to the program: %s", strerror(errno));
        close(listener);
        return false;
    }
    ARRAY_PUSH(&board->lines, (struct pollfd){.fd = listener, .events = POLLIN});
    return true;
}

char *switchboard_variable(const struct switchboard *board)
{
    return alloc_format("%" PRIx64 ":%u:%s/", board->secret, getuid(), board->folder);
}

static void answer(const struct request *request, const char *path, int file)
{
    if (file < 0)
        return;
    launcher_send(request->line, &request->message, path, strlen(path), file);
    close(file);
}

/* The process chooses no part of the path but a file's name. */
static void make_trace(struct switchboard *board, struct request *request)
{
    struct format_header *header = &request->header;
    char *program = g_strdelimit(request->message.program, "/", '_');
    gethostname(header->host, sizeof header->host - 1);
    mkdir(board->folder, 0700);
    struct place place = {0};
    int file = place_expand(place.path, board->destination, header) &&
                       place_enter_folder(place.path, true, program, header)
                   ? place_claim(&place, header)
                   : -1;
    if (file >= 0)
        escapes_note_trace(board->escapes, &request->message, place.path);
    answer(request, place.path, file);
}

static void open_trace(const struct switchboard *board, const struct request *request)
{
    ARRAY_FOREACH (made, &board->escapes->traces) {
        if (made->pid != request->header.pid)
            continue;
        struct format_header header;
        int file = open(made->path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (pread(file, &header, sizeof header, 0) == sizeof header &&
            header.run_id == board->run_id &&
            header.created_unix_ns == request->header.created_unix_ns) {
            answer(request, "", file);
            return;
        }
        close(file);
    }
}

static void obey(struct switchboard *board, struct request *request)
{
    struct launcher_message *message = &request->message;
    message->program[sizeof message->program - 1] = '\0';
    bool has_header = request->size == sizeof request->header;
    if (message->topic == LAUNCHER_PRINT)
        fputs(request->text, stderr);
    else if (message->topic == LAUNCHER_TROUBLE)
        escapes_note_trouble(board->escapes, message, request->text);
    else if (message->topic == LAUNCHER_PROGRAM && request->file >= 0)
        escapes_note_program(board->escapes, message, request->file, request->text, request->size);
    else if (message->topic == LAUNCHER_NEWS && request->size == sizeof request->news &&
             board->listener.hear)
        board->listener.hear(board->listener.context, message->pid, &request->news, request->file);
    else if (message->topic == LAUNCHER_TRACE_MADE)
        escapes_note_trace(board->escapes, message, request->text);
    else if (message->topic == LAUNCHER_MAKE_TRACE && has_header)
        make_trace(board, request);
    else if (message->topic == LAUNCHER_OPEN_TRACE && has_header)
        open_trace(board, request);
}

/* False if the line has said nothing yet; otherwise it is closed. */
static bool hear(struct switchboard *board, int line)
{
    struct request request = {.line = line};
    errno = 0;
    long size =
        launcher_receive(line, &request.message, request.text, sizeof request.text, &request.file);
    if (size < 0 && errno == EAGAIN)
        return false;
    request.size = (size_t)size;
    if (size >= 0 && request.message.secret == board->secret)
        obey(board, &request);
    close(request.file);
    close(line);
    return true;
}

static void hear_all(struct switchboard *board)
{
    struct pollfd *lines = board->lines.items;
    size_t kept = 1;
    for (size_t i = 1; i < board->lines.count; i++) {
        if (hear(board, lines[i].fd))
            continue;
        if (board->lines.count - i >= MOST_LINES)
            close(lines[i].fd);
        else
            lines[kept++] = lines[i];
    }
    board->lines.count = kept;
}

/* False if there were no more to accept. */
static bool accept_some(struct switchboard *board)
{
    for (int count = 0; count < MOST_LINES; count++) {
        int line = accept4(board->lines.items[0].fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (line < 0)
            return false;
        if (!hear(board, line))
            ARRAY_PUSH(&board->lines, (struct pollfd){.fd = line, .events = POLLIN});
    }
    return true;
}

void switchboard_serve(struct switchboard *board, int other, int milliseconds)
{
    ARRAY_PUSH(&board->lines, (struct pollfd){.fd = other, .events = POLLIN});
    poll(board->lines.items, board->lines.count, milliseconds);
    board->lines.count--;
    hear_all(board);
    accept_some(board);
}

void switchboard_stop(struct switchboard *board)
{
    shutdown(board->lines.items[0].fd, SHUT_RD);
    while (accept_some(board))
        hear_all(board);
    hear_all(board);
    while (board->lines.count > 1)
        close(board->lines.items[--board->lines.count].fd);
}

void switchboard_close(struct switchboard *board)
{
    ARRAY_FOREACH (line, &board->lines)
        close(line->fd);
    ARRAY_FREE(&board->lines);
}
