#include "trace/capture.h"

#include "base/sorted.h"
#include "trace/source.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first values are those of enum capture_absence. */
enum capture_outcome {
    CAPTURE_NO_FILE = CAPTURE_UNSUPPORTED + 1,
    CAPTURE_FOREIGN_FILE,
    CAPTURE_DAMAGED,
    CAPTURE_RECYCLED,
    CAPTURE_NEVER_COPIED,
    CAPTURE_NO_MEMORY,
    CAPTURE_PRESENT
};

static const struct {
    const char *absence, *remedy;
} explanations[CAPTURE_PRESENT + 1] = {
    [CAPTURE_NOT_CHOSEN] = {"its data was not captured at this level", "use --level full"},
    [CAPTURE_OVER_BUDGET] = {"its data passes the budget of this level", "use --level full"},
    [CAPTURE_NO_ROOM] = {"its data could not be stored",
                         "make room on the trace's disk, and move any other TRACE.data away"},
    [CAPTURE_UNSUPPORTED] = {"clrace cannot capture the data of such a launch", NULL},
    [CAPTURE_NO_FILE] =
        {"the trace's data file is missing",
         "name a level with --level to keep TRACE.data, and move it with the trace"},
    [CAPTURE_FOREIGN_FILE] = {"the data file is damaged, or belongs to another trace",
                              "record the program again"},
    [CAPTURE_DAMAGED] = {"the data file is damaged", "record the program again"},
    [CAPTURE_RECYCLED] = {"its data had been freed, as the launch lay far back",
                          "keep the trace and its data with --trace"},
    [CAPTURE_NEVER_COPIED] = {"it had not begun when the program ended, so it has no data", NULL},
    [CAPTURE_NO_MEMORY] = {"there is not enough memory for its data", NULL},
};

const struct captured_object *capture_find(const struct capture *capture, uint64_t handle)
{
    const struct captured_object *objects = capture->objects.items;
    size_t position = COUNT_BELOW(objects, capture->objects.count, handle, handle);
    return position < capture->objects.count && objects[position].handle == handle
               ? &objects[position]
               : NULL;
}

void capture_file_find(struct capture_file *data, const char *trace_path, const char *folder,
                       const struct format_header *header)
{
    char path[PATH_MAX];
    capture_file_close(data);
    data->identity = checksum_identity(header);
    data->is_private = folder;
    capture_path(path, sizeof path, trace_path, folder, data->identity);
    data->path = alloc_string(path);
}

static bool read_exactly(const struct capture_file *data, void *bytes, size_t size, uint64_t offset)
{
    struct source source = {.file = data->file};
    bool is_whole = source_read(&source, bytes, size, offset) == size;
    free(source.damage);
    return is_whole;
}

static unsigned read_header(struct capture_file *data, struct capture_file_header *header)
{
    if (!data->is_open)
        data->file =
            open(data->path, (data->is_private ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK);
    data->is_open = data->file >= 0;
    if (!data->is_open)
        return CAPTURE_NO_FILE;
    bool is_ours = read_exactly(data, header, sizeof *header, 0) &&
                   memcmp(header->magic, CAPTURE_MAGIC, sizeof header->magic) == 0 &&
                   header->identity == data->identity;
    return is_ours ? CAPTURE_PRESENT : CAPTURE_FOREIGN_FILE;
}

bool capture_file_tell(struct capture_file *data, struct capture_reader reader)
{
    struct capture_file_header header;
    return data->is_private && read_header(data, &header) == CAPTURE_PRESENT &&
           pwrite(data->file, &reader, sizeof reader,
                  offsetof(struct capture_file_header, reader)) == sizeof reader &&
           header.waiting_threads;
}

static void drop_objects(struct capture *capture)
{
    ARRAY_FOREACH (object, &capture->objects)
        free((void *)object->bytes);
    capture->objects.count = 0;
}

/* `contents` is NULL if the process died before it hashed them. */
static unsigned read_object(struct capture_file *data, const struct capture_piece *piece,
                            const struct capture_contents *contents)
{
    struct captured_object object = {.handle = piece->handle,
                                     .size = piece->size,
                                     .flags = piece->flags,
                                     .channel_order = piece->format.channel_order,
                                     .channel_type = piece->format.channel_type,
                                     .is_normalized = piece->sampler.is_normalized,
                                     .addressing_mode = piece->sampler.addressing_mode,
                                     .filter_mode = piece->sampler.filter_mode};
    unsigned outcome = CAPTURE_PRESENT;
    if (piece->offset) {
        struct stat status;
        if (fstat(data->file, &status) != 0 || piece->size > (uint64_t)status.st_size)
            return CAPTURE_DAMAGED;
        void *bytes = malloc(piece->size + 1);
        if (!bytes)
            return CAPTURE_NO_MEMORY;
        bool is_whole =
            read_exactly(data, bytes, piece->size, contents ? contents->offset : piece->offset);
        object.bytes = bytes;
        object.hash = is_whole ? XXH3_64bits(bytes, piece->size) : 0;
        if (!is_whole || (contents && contents->hash != object.hash))
            outcome = CAPTURE_DAMAGED;
    }
    ARRAY_PUSH(&data->latest.objects, object);
    return outcome;
}

static unsigned read_objects(struct capture_file *data, struct capture_head *head)
{
    if (head->described != capture_sum_of_description(head) ||
        (head->copied != head->described && (head->copied || head->settled)) ||
        (head->settled && head->settled != capture_sum_of_contents(head)))
        return CAPTURE_DAMAGED;
    if (!head->copied)
        return CAPTURE_NEVER_COPIED;
    unsigned outcome = CAPTURE_PRESENT;
    for (size_t i = 0; i < head->piece_count && outcome == CAPTURE_PRESENT; i++)
        outcome = read_object(data, &capture_pieces(head)[i],
                              head->settled ? &capture_contents(head)[i] : NULL);
    data->latest.sub_group_size = head->sub_group_size;
    return outcome;
}

static unsigned read_capture(struct capture_file *data, uint64_t id, struct capture_head *seen)
{
    uint64_t offset = capture_offset(id);
    if (!read_exactly(data, seen, sizeof *seen, offset) ||
        seen->planned != capture_key(data->identity, id) || seen->piece_count > CAPTURE_MOST_PIECES)
        return CAPTURE_DAMAGED;
    if (!seen->described)
        return seen->copied || seen->settled ? CAPTURE_DAMAGED : CAPTURE_NEVER_COPIED;
    size_t size = capture_size(seen->piece_count);
    struct capture_head *head = alloc_zeroed(1, size);
    *head = *seen;
    unsigned outcome = read_exactly(data, head + 1, size - sizeof *head, offset + sizeof *head)
                           ? read_objects(data, head)
                           : CAPTURE_DAMAGED;
    free(head);
    return outcome;
}

/* A process that is still running may settle the capture meanwhile, and reuse its room. */
static unsigned read_steadily(struct capture_file *data, uint64_t id)
{
    for (;;) {
        struct capture_head before = {0}, after;
        unsigned outcome = read_capture(data, id, &before);
        if (!before.planned || !read_exactly(data, &after, sizeof after, capture_offset(id)) ||
            memcmp(&before, &after, sizeof after) == 0)
            return outcome;
        drop_objects(&data->latest);
    }
}

static int by_handle(const void *left, const void *right)
{
    const struct captured_object *a = left, *b = right;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

const struct capture *capture_file_read(struct capture_file *data, uint64_t id)
{
    struct capture *capture = &data->latest;
    if (id >= CAPTURE_FIRST_OFFSET && id == data->latest_id && !capture->absence)
        return capture;
    data->latest_id = id;
    drop_objects(capture);
    struct capture_file_header header;
    unsigned outcome = id >= CAPTURE_FIRST_OFFSET ? read_header(data, &header)
                       : id < CAPTURE_UNSUPPORTED ? (unsigned)id
                                                  : CAPTURE_UNSUPPORTED;
    if (outcome == CAPTURE_PRESENT)
        outcome = read_steadily(data, id);
    if (outcome == CAPTURE_DAMAGED && data->is_private &&
        read_header(data, &header) == CAPTURE_PRESENT && header.recycled_heads)
        outcome = CAPTURE_RECYCLED;
    if (outcome != CAPTURE_PRESENT)
        drop_objects(capture);
    else if (capture->objects.count)
        qsort(capture->objects.items, capture->objects.count, sizeof *capture->objects.items,
              by_handle);
    data->is_damaged |= outcome == CAPTURE_DAMAGED || outcome == CAPTURE_FOREIGN_FILE;
    data->is_to_come = outcome == CAPTURE_NEVER_COPIED;
    capture->absence = explanations[outcome].absence;
    capture->remedy = explanations[outcome].remedy;
    return capture;
}

void capture_file_close(struct capture_file *data)
{
    drop_objects(&data->latest);
    ARRAY_FREE(&data->latest.objects);
    if (data->is_open)
        close(data->file);
    free(data->path);
    *data = (struct capture_file){0};
}
