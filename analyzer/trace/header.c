#include "trace/header.h"

#include "base/alloc.h"

#include <clrace/checksum.h>
#include <clrace/level.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* The process may still be running, so the header is read until it has held still. */
static size_t read_steadily(struct source *source, struct format_header *header)
{
    enum { MOST_READS = 1000 };
    struct format_header before;
    size_t size = source_read(source, header, sizeof *header, 0);
    int reads = 1;
    do {
        before = *header;
        source->size = (uint64_t)lseek(source->file, 0, SEEK_END);
        size = size == sizeof *header ? source_read(source, header, sizeof *header, 0) : size;
    } while (memcmp(&before, header, size) != 0 && ++reads < MOST_READS);
    return size;
}

static bool has_fitting_seals(const struct format_header *header)
{
    const uint64_t *seals = header->seals;
    if (header->version == 1)
        return !seals[0] && !seals[1];
    uint64_t sum = checksum_of_header(header);
    return (seals[0] == sum || seals[1] == sum) &&
           seals[0] == checksum_doubled((uint32_t)(seals[0] >> 32)) &&
           seals[1] == checksum_doubled((uint32_t)(seals[1] >> 32));
}

char *header_read(struct source *source, struct format_header *header)
{
    size_t size = read_steadily(source, header);
    if (source->damage)
        return alloc_string(source->damage);
    if (!size)
        return alloc_string("the file is empty");
    if (memcmp(header->magic, FORMAT_MAGIC, sizeof header->magic) != 0)
        return alloc_string("not a clrace trace");
    if (header->version > FORMAT_VERSION)
        return alloc_format("trace format version %" PRIu32 " is newer than this clrace reads (%d)",
                            header->version, FORMAT_VERSION);
    if (size < sizeof *header)
        return alloc_string("the trace is cut short inside its header");
    if (!header->version || !has_fitting_seals(header) || header->first_chunk < sizeof *header ||
        header->first_chunk % FORMAT_ALIGNMENT || header->stop > FORMAT_NO_ROOM ||
        header->level >= LEVEL_COUNT)
        return alloc_string("the trace's header is damaged");
    source->version = header->version;
    header->host[sizeof header->host - 1] = header->command[sizeof header->command - 1] = '\0';
    /* Format 1 has only a space after the program's name. */
    size_t name_size = strcspn(header->command, header->version == 1 ? " " : "");
    header->command[name_size < sizeof header->command - 1 ? name_size : name_size - 1] = '\0';
    return NULL;
}

char *header_open(struct source *source, const char *path, int access, struct format_header *header)
{
    struct stat status;
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    source->file = open(path, access | O_CLOEXEC | O_NONBLOCK);
    if (source->file < 0 || fstat(source->file, &status) != 0)
        return alloc_string(strerror(errno));
    return S_ISREG(status.st_mode) ? header_read(source, header)
                                   : alloc_string("not a regular file");
}
