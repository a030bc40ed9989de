#include "capture/leftovers.h"

#include "base/arena.h"
#include "capture/ticket.h"
#include "objects/driver.h"

static struct arena arena = {.limit = 64 << 20};
static struct leftover *events, *blocks;

struct leftover *leftover_new(void)
{
    return arena_take(&arena, sizeof(struct leftover));
}

void leftovers_dispose(struct leftover *first)
{
    for (struct leftover *leftover; (leftover = first);) {
        first = leftover->next;
        if (leftover->event) {
            DRIVER(clReleaseEvent)(leftover->event);
        } else if (leftover->block) {
            leftover->free_block(leftover->context, leftover->block);
            DRIVER(clReleaseContext)(leftover->context);
        }
        arena_give(&arena, leftover, sizeof *leftover);
    }
}

static void move_first(struct leftover **from, struct leftover **to)
{
    struct leftover *leftover = *from;
    *from = leftover->next;
    leftover->next = *to;
    *to = leftover;
}

void leftovers_add(struct leftover *first)
{
    while (first)
        move_first(&first, first->event ? &events : &blocks);
}

struct leftover *leftovers_take_due(void)
{
    struct leftover *due = NULL;
    /* PoCL 3.1 aborts if a user event fails a command whose event has been released. */
    if (!inventory_has_unset_user_event() || !tickets_pending_size()) {
        due = events;
        events = NULL;
    }
    for (struct leftover **link = &blocks; *link;) {
        if (tickets_name((uintptr_t)(*link)->block))
            link = &(*link)->next;
        else
            move_first(link, &due);
    }
    return due;
}

void leftovers_after_fork(void)
{
    arena_restart(&arena);
    events = blocks = NULL;
}
