/* What is done for each stamp of a clock. Nodes that clocks share are taken only once. */
#ifndef CLRACE_MODEL_ORDER_CLOCK_UPKEEP_H
#define CLRACE_MODEL_ORDER_CLOCK_UPKEEP_H

#include "model/order/clock.h"

/* A clock may always be this wide, and wider up to the maximum while all clocks fit in the bytes.
 */
enum { CLOCK_SAFE_WIDTH = 4096, CLOCK_MAX_WIDTH = 1 << 15, CLOCK_KEPT_BYTES = 64 << 20 };

/* Some thread has learnt that all commands in the clock completed, or at least ended. */
void clock_note_completed(struct clock *clock, struct timelines *timelines);
void clock_note_ended(struct clock *clock);
/* About how many bytes it keeps in memory, besides those of wide clocks that were weighed before.
 */
size_t clock_weigh(struct clock *clock);
/* Of the lane's chains whose end the clock knows, puts the newest into `best`. */
void clock_find_chain_end(struct clock *clock, const struct timeline *lane, struct stamp *best);

void clock_narrow_branch(struct clock **clock, struct timelines *timelines);

/* Keeps a clock to a width that stays cheap, if need be by retiring its oldest timelines. */
static inline void clock_narrow(struct clock **clock, struct timelines *timelines)
{
    if (clock_is_branch(*clock))
        clock_narrow_branch(clock, timelines);
}

#endif
