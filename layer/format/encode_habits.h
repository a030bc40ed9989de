/* The records of habits.h. */
#ifndef CLRACE_FORMAT_ENCODE_HABITS_H
#define CLRACE_FORMAT_ENCODE_HABITS_H

#include "format/encoder.h"

size_t encode_set_habit(struct encoder *encoder, uint32_t actor, uint8_t slot,
                        const struct set_habit *habit);

/* Also for a set's entry and encode_set_done, and for the tag that ends the chunk. */
static inline bool encode_has_room_for_word(const struct encoder *encoder)
{
    return encoder->limit - encoder->cursor > 3 + (ptrdiff_t)sizeof(uint64_t);
}

/* A set that succeeded, a nanosecond after the record before and of the same actor. `change` is its
 * value XOR the slot's. */
void encode_habitual_set(struct encoder *encoder, uint8_t slot, uint32_t change);
/* Only the entry of such a set. */
void encode_habitual_entry(struct encoder *encoder, uint8_t slot, uint64_t change);

/* The slot of a launch like this one, whatever its geometry; or -1. */
int encode_find_launch(const struct encoder *encoder, const struct launch_habit *launch);
/* The entry of one without a wait list, and its success with the geometry of `open_launch`. */
size_t encode_habitual_launch(struct encoder *encoder, uint32_t actor, uint8_t slot,
                              uint64_t entry_ns);
size_t encode_usual_return(struct encoder *encoder, uint64_t return_ns, uint64_t event);

/* The rest is for encode_entry and encode_return. */

static inline bool encode_is_plain_launch(const struct trace_record *record)
{
    const struct trace_enqueue *launch = &record->enqueue;
    return record->kind == TRACE_ENQUEUE && launch->command == TRACE_LAUNCH &&
           !(record->overlapped | launch->blocking) &&
           !(record->use_count | launch->command_buffer | launch->region_count | launch->event);
}

size_t encode_launch(struct encoder *encoder, const struct trace_record *record, uint32_t function);
/* Whether the open launch ends as encode_usual_return says. */
bool encode_is_usual_return(const struct encoder *encoder, const struct trace_record *record);

#endif
