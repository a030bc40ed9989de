#include "trace/attachment.h"

#include "base/alloc.h"
#include "trace/header.h"
#include "trace/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <format/frame.h>
#include <glib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static bool put(int file, const void *bytes, size_t size, uint64_t offset)
{
    errno = ENOSPC;
    return pwrite(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* Each attachment begins its stream anew, so that no earlier chunk has to change. */
static bool append(int file, struct format_header *header, struct trace_bytes bytes)
{
    struct encoder encoder = {.stream = FORMAT_ATTACHMENTS};
    size_t size = encode_attachment(&encoder, bytes);
    uint64_t offset = header->size;
    struct rlimit limit;
    errno = EFBIG;
    if (size == ENCODE_TOO_LARGE)
        return false;
    size = (size + FORMAT_ALIGNMENT - 1) / FORMAT_ALIGNMENT * FORMAT_ALIGNMENT;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        return false;
    frame_reserve(header, size);
    if (!put(file, header, sizeof *header, 0))
        return false;
    void *chunk = alloc_zeroed(1, size);
    frame_add_chunk(header, &encoder, chunk, size, INT64_MAX);
    encode_attachment(&encoder, bytes);
    bool is_written = put(file, chunk, size, offset) && put(file, header, sizeof *header, 0);
    free(chunk);
    return is_written;
}

char *attachment_add(const char *path, struct trace_bytes bytes)
{
    struct source source = {0};
    struct format_header header;
    char *cause = header_open(&source, path, O_RDWR, &header);
    if (!cause && (header.version != FORMAT_VERSION || source.size < header.size))
        cause = alloc_string("the trace is of an older format, or cut short");
    if (!cause && !append(source.file, &header, bytes))
        cause = alloc_string(strerror(errno));
    char *error = cause ? alloc_format("cannot add to %s: %s", path, cause) : NULL;
    if (source.file >= 0)
        close(source.file);
    free(source.damage);
    free(cause);
    return error;
}

char *attachment_add_run(const char *path, struct trace_bytes pairs, struct attached_run run)
{
    GString *text = g_string_new_len(pairs.data, (gssize)pairs.size);
    g_string_append_printf(text, "program%c%s%cending%c%s%cstatus%c%d%c", 0, run.program, 0, 0,
                           run.ending, 0, 0, run.status, 0);
    char *error = attachment_add(path, (struct trace_bytes){text->str, text->len});
    g_string_free(text, TRUE);
    return error;
}

static const char *find_value(struct trace_bytes pairs, const char *wanted)
{
    const char *end = (const char *)pairs.data + pairs.size;
    for (const char *key = pairs.data, *value; key < end && (value = strchr(key, 0) + 1) < end;
         key = strchr(value, 0) + 1)
        if (strcmp(key, wanted) == 0)
            return value;
    return NULL;
}

struct attached_run attachment_run(struct trace_bytes attachment)
{
    struct attached_run run = {find_value(attachment, "program"), find_value(attachment, "ending"),
                               0};
    const char *status = find_value(attachment, "status");
    if (!run.program || !run.ending || !status)
        return (struct attached_run){0};
    run.status = (uint8_t)strtoul(status, NULL, 10);
    return run;
}

struct trace_bytes attachment_read(struct source *source, struct chunk *first,
                                   struct allotment *allotment)
{
    struct trace_bytes found = {"", 0};
    if (!first)
        return found;
    struct chunk *last = first;
    while (last->next)
        last = last->next;
    struct stream stream;
    stream_open(&stream, source, last);
    struct record_bytes bytes;
    if (stream_next(&stream, &bytes) == FORMAT_ATTACHMENT) {
        size_t size = (size_t)(bytes.end - bytes.at);
        char *copy = allotment_take(allotment, source, size + 1);
        if (copy)
            found = (struct trace_bytes){memcpy(copy, bytes.at, size), size};
    }
    stream_close(&stream);
    return found;
}
