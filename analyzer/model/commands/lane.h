/* The order that a queue gives its commands, and what has been flushed. */
#ifndef CLRACE_MODEL_COMMANDS_LANE_H
#define CLRACE_MODEL_COMMANDS_LANE_H

#include "model/commands/event.h"

/* A further actor shares the oldest lane, which can only change a warning. */
enum { QUEUE_MAX_LANES = 256 };

/* One actor's commands on one queue. A clFinish is guaranteed to cover another actor's lane only
 * as far as host synchronisation reaches. */
struct lane {
    uint64_t actor;
    struct stamp issuer; /* of its last command */
    uint64_t first_ns;   /* of that issuer's first command */
    uint64_t inherited;  /* earlier issuers' commands up to here count as known to all */
    uint64_t return_ns;
    struct stamp place;
    /* In order, its last command. Out of order, the join of all, which stays open until needed. */
    struct event *last;
    bool is_sealed;
};

/* An unflushed command that something outside its queue waits for. */
struct demand {
    struct command *command;
    struct site waiter;
    uint32_t waiter_queue; /* 0 for a callback */
};

extern const struct object_class queue_class;

/* Takes over the work. The event is unsealed, for the caller to add its wait list. */
struct event *queue_begin(struct model *model, struct queue *queue, struct work *work);
/* Enters a sealed command. `end` is its own event, or a join that ends later. */
void queue_commit(struct model *model, struct queue *queue, struct event *end);
/* Makes `event` follow every command so far, as far as the current actor knows the enqueues. */
void queue_cover(struct model *model, struct queue *queue, struct event *event);
/* Whether the current actor knows the enqueue of an in-order queue's last command. */
bool queue_end_is_known(const struct model *model, const struct queue *queue);
void queue_set_order(struct model *model, struct queue *queue, bool out_of_order);
void queue_flush(struct model *model, struct queue *queue);
/* If the command is not flushed yet, notes that `order` needs it to be. */
void queue_demand(const struct model *model, struct command *command, struct order *order,
                  uint32_t waiter_queue);
void queue_clear(struct queue *queue);
/* An enqueue returns, at a time that a tailed trace may not have known at its entry. */
void queue_note_return(const struct model *model, struct queue *queue);

#endif
