#include "loan/guard/sample.h"

#include "record/thread.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct span {
    uint64_t offset, size;
};

/* The spans cover a small area. Those of a large one are evenly spread from end to end. */
static struct span span_of(const struct area *area, uint64_t index)
{
    uint64_t longest =
        area->row_size < SPAN_BYTES / SPAN_ROWS ? area->row_size * SPAN_ROWS : SPAN_BYTES;
    if (area->size <= longest * SAMPLE_SPANS) {
        uint64_t offset = area->size * index / SAMPLE_SPANS;
        return (struct span){offset, area->size * (index + 1) / SAMPLE_SPANS - offset};
    }
    uint64_t last = area->size - longest;
    return (struct span){index == SAMPLE_SPANS - 1 ? last : last / (SAMPLE_SPANS - 1) * index,
                         longest};
}

static size_t add_pieces(struct iovec *pieces, size_t count, const struct area *area,
                         struct span span)
{
    while (span.size) {
        char *start = (char *)area_address(area, span.offset);
        uint64_t size = area->row_size - span.offset % area->row_size;
        if (size > span.size)
            size = span.size;
        if (count && (char *)pieces[count - 1].iov_base + pieces[count - 1].iov_len == start)
            pieces[count - 1].iov_len += size;
        else
            pieces[count++] = (struct iovec){start, size};
        span.offset += size;
        span.size -= size;
    }
    return count;
}

/* Gives the number of spans that could be read, or -1 if the system does not allow it. */
static int hash_spans(struct sample *sample, const struct area *area, struct sample_room *room)
{
    struct span spans[SAMPLE_SPANS];
    size_t count = 0;
    for (size_t i = 0; i < SAMPLE_SPANS; i++) {
        spans[i] = span_of(area, i);
        count = add_pieces(room->pieces, count, area, spans[i]);
    }
    int saved_errno = errno;
    thread_actor();
    long size =
        syscall(SYS_process_vm_readv, (pid_t)this_thread.id,
                &(struct iovec){room->bytes, sizeof room->bytes}, 1UL, room->pieces, count, 0UL);
    bool is_refused = size < 0 && errno != EFAULT;
    errno = saved_errno;
    if (size < 0)
        return is_refused ? -1 : 0;

    int read = 0;
    for (uint64_t at = 0; read < SAMPLE_SPANS && at + spans[read].size <= (uint64_t)size; read++) {
        sample->hashes[read] = (uint32_t)XXH3_64bits(room->bytes + at, spans[read].size);
        at += spans[read].size;
    }
    return read;
}

bool sample_take(struct sample *sample, const struct area *area, struct sample_room *room)
{
    return hash_spans(sample, area, room) == SAMPLE_SPANS;
}

bool sample_differs(const struct sample *sample, const struct area *area, struct sample_room *room,
                    struct trace_loan *note)
{
    struct sample now;
    int read = hash_spans(&now, area, room), same = 0;
    while (same < read && now.hashes[same] == sample->hashes[same])
        same++;
    if (read < 0 || same == SAMPLE_SPANS)
        return false;
    struct span span = span_of(area, (uint64_t)same);
    note->fate = same < read ? TRACE_LOAN_CHANGED : TRACE_LOAN_GONE;
    note->address = area_address(area, span.offset);
    note->size =
        span.size ? area_address(area, span.offset + span.size - 1) + 1 - note->address : 1;
    return true;
}
