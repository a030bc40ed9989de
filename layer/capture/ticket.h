/* One capture, from its plan until the driver is seen to have copied it. Everything here needs the
 * lock of capture.c. */
#ifndef CLRACE_CAPTURE_TICKET_H
#define CLRACE_CAPTURE_TICKET_H

#include "capture/data_file.h"
#include "capture/inventory.h"

struct ticket_item {
    struct subject subject;
    struct room room;
};

struct ticket {
    struct ticket *next;
    struct room head;
    uint64_t id, size;
    uint64_t queue;
    struct ticket_item *items;
    uint32_t count, capacity;
    bool is_too_long;
    bool has_several_queues; /* `queue` is only the first */
};

/* NULL without memory. */
struct ticket *ticket_new(uint64_t queue);
/* Adds what the handle or pointer leads to, if anything. */
void ticket_add(struct ticket *ticket, uint64_t word);
/* Gives it rooms and makes it pending; or else gives false. */
bool ticket_issue(struct ticket *ticket);
/* For one that is not pending. */
void ticket_drop(struct ticket *ticket);

/* Hashes and stores what has been copied, and ends those tickets. */
void tickets_settle(void);
/* The bytes of the pending tickets, with a charge for each. */
uint64_t tickets_pending_size(void);
/* Whether the driver may still have to read this object. */
bool tickets_name(uint64_t handle);
void tickets_after_fork(void);

#endif
