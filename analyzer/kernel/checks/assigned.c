#include "kernel/checks/assigned.h"

enum { MAX_SIZE = 1 << 20, BYTES_PER_STEP = 64 };

static uint8_t *bytes_of(struct assigned *assigned, uint32_t object, uint64_t size, int64_t *steps)
{
    ARRAY_FOREACH (known, &assigned->objects)
        if (known->object == object)
            return assigned->is_written.items + known->first;
    size_t first = assigned->is_written.count;
    ARRAY_PUSH(&assigned->objects, (struct assigned_object){object, first});
    ARRAY_RESERVE(&assigned->is_written, first + size);
    assigned->is_written.count += size;
    *steps -= (int64_t)size / BYTES_PER_STEP;
    return memset(assigned->is_written.items + first, false, size);
}

bool assigned_play(struct assigned *assigned, const struct box *box,
                   const struct ledger_entry *entry, uint64_t size, int64_t *steps)
{
    bool reads = entry->op->uses & (KERNEL_READS | KERNEL_READS_ATOMICALLY);
    if (size > MAX_SIZE)
        return !reads;
    uint8_t *bytes = bytes_of(assigned, entry->object, size, steps);
    int64_t first, end;
    entry_measure(box, entry, &first, &end);
    *steps -= (end - first) / BYTES_PER_STEP;
    if (reads)
        return !memchr(bytes + first, false, (size_t)(end - first));
    if (!entry->doubt && end - first == entry->size)
        memset(bytes + first, true, (size_t)entry->size);
    return true;
}

void assigned_clear(struct assigned *assigned)
{
    assigned->objects.count = assigned->is_written.count = 0;
}

void assigned_free(struct assigned *assigned)
{
    ARRAY_FREE(&assigned->objects);
    ARRAY_FREE(&assigned->is_written);
}
