#include "capture/store.h"

#include "base/arena.h"
#include "record/options.h"
#include "record/stopwatch.h"

enum { CONTENTS_BITS = 16, PROBES = 8, LEAST_CHARGE = 1 << 10 };
/* The analysis may go back a little, for the footprint of an earlier launch. */
enum { MOST_UNREAD_SIZE = 24 << 20, MOST_READ_SIZE = 8 << 20, FEW_CAPTURES = 2 };

struct known_contents {
    struct capture_contents contents;
    struct shared_room *shared; /* NULL if it stays for good */
};

struct shared_room {
    struct room room;
    struct known_contents *known;
    uint64_t references;
};

struct stored_capture {
    struct stored_capture *next;
    struct room head;
    uint64_t stored_ns;
    uint64_t charge; /* the bytes that it added to the file */
    uint32_t count, capacity;
    struct shared_room *rooms[];
};

struct capture_queue {
    struct stored_capture *oldest, *newest;
    uint64_t count, charge;
};

static struct arena arena = {.limit = 64 << 20};
static WHOLE_PAGES struct known_contents known_contents[1 << CONTENTS_BITS];
static struct capture_queue unread, passed;
static struct stored_capture *current; /* NULL for one that stays for good */

static size_t size_of_stored(uint32_t capacity)
{
    return sizeof(struct stored_capture) + capacity * sizeof(struct shared_room *);
}

static void push(struct capture_queue *queue, struct stored_capture *capture)
{
    capture->next = NULL;
    *(queue->count++ ? &queue->newest->next : &queue->oldest) = capture;
    queue->newest = capture;
    queue->charge += capture->charge;
}

static struct stored_capture *pop(struct capture_queue *queue)
{
    struct stored_capture *capture = queue->oldest;
    queue->oldest = capture->next;
    queue->count--;
    queue->charge -= capture->charge;
    return capture;
}

static bool passes_size(const struct capture_queue *queue, uint64_t size)
{
    return queue->count > FEW_CAPTURES && queue->charge > size;
}

void store_begin(uint32_t piece_count)
{
    bool recycles = options.level == LEVEL_FULL && options.data_folder;
    current = recycles ? arena_take(&arena, size_of_stored(piece_count)) : NULL;
    if (current)
        current->capacity = piece_count;
}

void store_end(struct room head)
{
    data_file_set_aside(&head);
    if (!current)
        return;
    current->head = head;
    current->stored_ns = stopwatch_now();
    current->charge += head.size + LEAST_CHARGE;
    push(&unread, current);
}

/* When the table is crowded, some contents are forgotten and may be stored again. */
static struct known_contents *slot_for(uint64_t hash)
{
    struct known_contents *vacant = NULL;
    for (size_t step = 0; step < PROBES; step++) {
        struct known_contents *known = &known_contents[(hash + step) % (1 << CONTENTS_BITS)];
        if (known->contents.offset && known->contents.hash == hash)
            return known;
        if (!known->contents.offset && !vacant)
            vacant = known;
    }
    return vacant ? vacant : &known_contents[hash % (1 << CONTENTS_BITS)];
}

static void keep(struct known_contents *known, struct room *room, uint64_t hash)
{
    struct shared_room *shared = current ? arena_take(&arena, sizeof *shared) : NULL;
    *known = (struct known_contents){{hash, room->offset}, shared};
    data_file_set_aside(room);
    if (shared) {
        *shared = (struct shared_room){*room, known, 0};
        current->charge += room->size;
    }
    room->memory = NULL;
}

struct capture_contents store_contents(struct room *room, uint64_t size)
{
    uint64_t hash = XXH3_64bits(room->memory, size);
    struct known_contents *known = slot_for(hash);
    if (!known->contents.offset || known->contents.hash != hash)
        keep(known, room, hash);
    if (known->shared)
        known->shared->references++;
    if (known->shared && current)
        current->rooms[current->count++] = known->shared;
    return known->contents;
}

static void release(struct shared_room *shared)
{
    if (--shared->references)
        return;
    if (shared->known->shared == shared)
        *shared->known = (struct known_contents){0};
    data_file_give_back(shared->room);
    arena_give(&arena, shared, sizeof *shared);
}

void store_recycle(void)
{
    while (unread.count &&
           unread.oldest->stored_ns <
               __atomic_load_n(&data_file_header()->reader.passed_ns, __ATOMIC_RELAXED))
        push(&passed, pop(&unread));
    while (passes_size(&passed, MOST_READ_SIZE)) {
        struct stored_capture *capture = pop(&passed);
        data_file_recycle_head(capture->head);
        for (uint32_t i = 0; i < capture->count; i++)
            release(capture->rooms[i]);
        arena_give(&arena, capture, size_of_stored(capture->capacity));
    }
}

bool store_is_ahead(uint64_t time_ns)
{
    return passes_size(&unread, MOST_UNREAD_SIZE) && unread.oldest->stored_ns < time_ns &&
           !__atomic_load_n(&data_file_header()->reader.is_stalled, __ATOMIC_RELAXED);
}

void store_after_fork(void)
{
    arena_restart(&arena);
    wipe(known_contents, sizeof known_contents);
    unread = passed = (struct capture_queue){0};
}
