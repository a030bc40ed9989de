#include "format/encode_habits.h"

#include "format/coder.h"

/* A prime, so that the alignment of handles does not matter. */
enum { HOMES = 61 };
_Static_assert((HOMES | 1) < LAUNCH_HABITS, "each home has a neighbour");

size_t encode_set_habit(struct encoder *encoder, uint32_t actor, uint8_t slot,
                        const struct set_habit *habit)
{
    size_t wanted = switch_actor(encoder, actor);
    if (wanted)
        return wanted;
    struct coder coder;
    if (begin(&coder, encoder, encoder->history.time_ns)) {
        put(&coder, slot);
        fields_of_set_habit(&coder, (struct set_habit *)habit);
    }
    return commit(&coder, encoder, FORMAT_SET_HABIT);
}

static inline uint64_t head_of_set(uint8_t slot, size_t value_size)
{
    return (FORMAT_HABITUAL_SET + 1 + value_size) | (uint64_t)slot << 8;
}

/* A branch for each size lets the checksum be worked out in registers. */
void encode_habitual_set(struct encoder *encoder, uint8_t slot, uint32_t change)
{
    encoder->history.time_ns++;
    if (!change)
        put_word(encoder, head_of_set(slot, 0), 2);
    else if (change <= UINT8_MAX)
        put_word(encoder, head_of_set(slot, 1) | change << 16, 3);
    else
        put_word(encoder, head_of_set(slot, 4) | (uint64_t)change << 16, 6);
}

void encode_habitual_entry(struct encoder *encoder, uint8_t slot, uint64_t change)
{
    uint64_t head = head_of_set(slot, sizeof change);
    encoder->history.time_ns++;
    seal(encoder, mempcpy(mempcpy(encoder->cursor, &head, 2), &change, sizeof change));
}

/* Appends a record with up to a byte of fields, if it comes so soon that two bytes say when. */
static inline __attribute__((always_inline)) bool put_soon(struct encoder *encoder,
                                                           enum format_tag tag, uint64_t time_ns,
                                                           uint8_t field, size_t field_size)
{
    uint64_t elapsed_ns = time_ns - encoder->history.time_ns;
    if (elapsed_ns >> 14 || !encode_has_room_for_word(encoder))
        return false;
    uint64_t varint = (elapsed_ns & 0x7f) | 0x80 | elapsed_ns >> 7 << 8;
    encoder->history.time_ns = time_ns;
    put_word(encoder, tag | (2 + field_size) << 8 | varint << 16 | (uint64_t)field << 32,
             4 + field_size);
    return true;
}

static bool holds(const struct encoder *encoder, size_t slot, const struct launch_habit *launch)
{
    const struct launch_habit *habit = &encoder->launches[slot];
    return encoder->filled_launches >> slot & 1 && habit->stack == launch->stack &&
           habit->kernel == launch->kernel && habit->queue == launch->queue &&
           habit->function == launch->function;
}

/* A launch may take this slot and its neighbour. */
static size_t home_of(const struct launch_habit *launch)
{
    return (launch->kernel + 3 * launch->queue + launch->stack) % HOMES;
}

int encode_find_launch(const struct encoder *encoder, const struct launch_habit *launch)
{
    size_t slot = home_of(launch);
    return holds(encoder, slot, launch) || holds(encoder, slot ^= 1, launch) ? (int)slot : -1;
}

static inline void put_extras(struct coder *coder, const struct trace_enqueue *launch)
{
    if (launch->waits.count || launch->capture || launch->geometry.dimensions)
        fields_of_launch_extras(coder, (struct trace_enqueue *)launch);
}

static __attribute__((noinline)) size_t encode_new_launch(struct encoder *encoder,
                                                          const struct trace_record *record,
                                                          struct launch_habit habit)
{
    size_t slot = home_of(&habit) ^ (++encoder->new_launches & 1);
    struct coder coder;
    if (begin(&coder, encoder, record->entry_ns)) {
        put(&coder, slot);
        fields_of_launch_habit(&coder, &habit);
        put_extras(&coder, &record->enqueue);
    }
    size_t wanted = commit(&coder, encoder, FORMAT_NEW_LAUNCH);
    if (!wanted) {
        encoder->filled_launches |= UINT64_C(1) << slot;
        encoder->open_launch = &encoder->launches[slot];
        *encoder->open_launch = habit;
    }
    return wanted;
}

static size_t encode_known_launch(struct encoder *encoder, uint8_t slot, uint64_t entry_ns,
                                  const struct trace_enqueue *extras)
{
    encoder->open_launch = &encoder->launches[slot];
    if (!extras && put_soon(encoder, FORMAT_HABITUAL_LAUNCH, entry_ns, slot, 1))
        return 0;
    struct coder coder;
    if (begin(&coder, encoder, entry_ns)) {
        put(&coder, slot);
        if (extras)
            put_extras(&coder, extras);
    }
    return commit(&coder, encoder, FORMAT_HABITUAL_LAUNCH);
}

size_t encode_habitual_launch(struct encoder *encoder, uint32_t actor, uint8_t slot,
                              uint64_t entry_ns)
{
    size_t wanted = switch_actor(encoder, actor);
    return wanted ? wanted : encode_known_launch(encoder, slot, entry_ns, NULL);
}

size_t encode_launch(struct encoder *encoder, const struct trace_record *record, uint32_t function)
{
    const struct trace_enqueue *launch = &record->enqueue;
    struct launch_habit habit = {function, record->stack, launch->queue, launch->object, {0}};
    int slot = encode_find_launch(encoder, &habit);
    return slot < 0 ? encode_new_launch(encoder, record, habit)
                    : encode_known_launch(encoder, (uint8_t)slot, record->entry_ns, launch);
}

size_t encode_usual_return(struct encoder *encoder, uint64_t return_ns, uint64_t event)
{
    if (!event && put_soon(encoder, FORMAT_RETURN_AS_USUAL, return_ns, 0, 0))
        return 0;
    struct coder coder;
    if (begin(&coder, encoder, return_ns) && event)
        put(&coder, event);
    return commit(&coder, encoder, FORMAT_RETURN_AS_USUAL);
}

bool encode_is_usual_return(const struct encoder *encoder, const struct trace_record *record)
{
    const struct trace_geometry *a = &encoder->open_launch->geometry,
                                *b = &record->enqueue.geometry;
    uint64_t difference = a->dimensions ^ b->dimensions;
    for (uint32_t axis = 0; axis < a->dimensions && axis < 3; axis++)
        difference |= (a->offset[axis] ^ b->offset[axis]) | (a->global[axis] ^ b->global[axis]) |
                      (a->local[axis] ^ b->local[axis]);
    return !difference && !record->status;
}
