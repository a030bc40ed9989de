/* Tells when commands have completed, so that their loans can be closed. It follows queue order,
 * markers, barriers and wait lists, and keeps only commands that hold a loan or wait for one that
 * does. A loan that stays open too long does no harm: the analyzer knows better, and judges.
 *
 * The functions need the ledger's lock, and move the loans that they close onto `closed`. */
#ifndef CLRACE_OBJECTS_ORDER_H
#define CLRACE_OBJECTS_ORDER_H

#include "loan/ledger.h"

/* Both may be read without the lock. A wait covers no command numbered after it began. */
extern _Atomic uint64_t pending_last_number;
extern _Atomic uint32_t pending_count;

void pending_set_queue_order(uint64_t queue, bool out_of_order);
void pending_forget_event(uint64_t event);

/* After an enqueue that began when the last number was `mark`. Opens the listed loans. */
void pending_add(const struct trace_enqueue *enqueue, uint64_t mark, struct loan *loans,
                 struct loan **closed);
/* Whether an open loan of this queue has the same range, and cannot be seen to end any sooner than
 * one made now. */
bool pending_has_twin(uint64_t queue, const struct loan *loan);

void pending_finish_queue(uint64_t queue, uint64_t mark, struct loan **closed);
void pending_finish_event(uint64_t event, struct loan **closed);
void pending_after_fork(void);

#endif
