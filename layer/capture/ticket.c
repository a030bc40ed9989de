#include "capture/ticket.h"

#include "base/arena.h"
#include "capture/store.h"

enum { MOST_PASSED_OVER = 64, CHARGE_PER_TICKET = 32 << 10 };

static struct arena arena = {.limit = 256 << 20};
static struct ticket *oldest, **end = &oldest;
static uint64_t pending_count, pending_size;

struct ticket *ticket_new(uint64_t queue)
{
    struct ticket *ticket = arena_take(&arena, sizeof *ticket);
    if (ticket)
        ticket->queue = queue;
    return ticket;
}

static bool names(const struct ticket *ticket, uint64_t handle)
{
    for (uint32_t i = 0; i < ticket->count; i++)
        if (ticket->items[i].subject.handle == handle)
            return true;
    return false;
}

void ticket_add(struct ticket *ticket, uint64_t word)
{
    const struct holding *holding = ticket->is_too_long ? NULL : inventory_resolve(word);
    if (!holding || !holding->subject.handle || names(ticket, holding->subject.handle))
        return;
    struct ticket_item *items =
        ticket->count < CAPTURE_MOST_PIECES
            ? arena_grow(&arena, ticket->items, &ticket->capacity, ticket->count + 1, sizeof *items)
            : NULL;
    ticket->is_too_long = !items;
    if (!items)
        return;
    ticket->items = items;
    items[ticket->count++].subject = holding->subject;
    ticket->size += holding->subject.size;
}

static void append(struct ticket *ticket)
{
    ticket->next = NULL;
    *end = ticket;
    end = &ticket->next;
}

bool ticket_issue(struct ticket *ticket)
{
    ticket->head = data_file_take_head(ticket->count, ticket->size, &ticket->id);
    if (!ticket->head.memory)
        return false;
    for (struct ticket_item *item = ticket->items; item < ticket->items + ticket->count; item++) {
        if (item->subject.size)
            item->room = data_file_take_room(item->subject.size);
        if (item->subject.size && !item->room.memory)
            return false;
    }
    append(ticket);
    pending_count++;
    pending_size += ticket->size;
    return true;
}

void ticket_drop(struct ticket *ticket)
{
    if (ticket->head.memory)
        data_file_give_back(ticket->head);
    for (uint32_t i = 0; i < ticket->count; i++)
        if (ticket->items[i].room.memory)
            data_file_give_back(ticket->items[i].room);
    arena_give(&arena, ticket->items, ticket->capacity * sizeof *ticket->items);
    arena_give(&arena, ticket, sizeof *ticket);
}

/* No room is given back before the head has ceased to point to it. */
static void settle(struct ticket *ticket)
{
    struct capture_head *head = ticket->head.memory;
    store_begin(ticket->count);
    for (uint32_t i = 0; i < ticket->count; i++)
        if (capture_pieces(head)[i].offset)
            capture_contents(head)[i] =
                store_contents(&ticket->items[i].room, ticket->items[i].subject.size);
    __atomic_store_n(&head->settled, capture_sum_of_contents(head), __ATOMIC_RELEASE);
    store_end(ticket->head);
    ticket->head.memory = NULL;
    pending_count--;
    pending_size -= ticket->size;
    ticket_drop(ticket);
}

static bool is_copied(const struct ticket *ticket)
{
    const struct capture_head *head = ticket->head.memory;
    uint64_t copied = __atomic_load_n(&head->copied, __ATOMIC_ACQUIRE);
    return copied && copied == head->described;
}

/* Those that are not ready go to the end, where they neither cost much nor hide others. */
void tickets_settle(void)
{
    for (uint64_t left = pending_count, passed_over = 0; left && passed_over < MOST_PASSED_OVER;
         left--) {
        struct ticket *ticket = oldest;
        if (!(oldest = ticket->next))
            end = &oldest;
        if (is_copied(ticket)) {
            settle(ticket);
        } else {
            append(ticket);
            passed_over++;
        }
    }
    store_recycle();
}

uint64_t tickets_pending_size(void)
{
    return pending_size + pending_count * CHARGE_PER_TICKET;
}

bool tickets_name(uint64_t handle)
{
    for (const struct ticket *ticket = oldest; ticket; ticket = ticket->next)
        if (!is_copied(ticket) && names(ticket, handle))
            return true;
    return false;
}

void tickets_after_fork(void)
{
    arena_restart(&arena);
    oldest = NULL;
    end = &oldest;
    pending_count = pending_size = 0;
}
