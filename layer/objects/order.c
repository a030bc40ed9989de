#include "objects/order.h"

enum { QUEUE_BITS = 12, EVENT_BITS = 15, MOST_COMMANDS = 1 << 15 };

/* What has completed once one command has: itself, and its queue's commands up to a number. */
struct milestone {
    struct queue *queue;
    uint64_t up_to, own;
};

struct command {
    uint64_t number; /* 0 once it has completed */
    struct queue *queue;
    struct command *earlier, *later;
    struct loan *loans;
    struct milestone *waits;
    uint32_t wait_count, wait_capacity;
};

struct queue {
    uint64_t handle;
    bool out_of_order;
    struct command *oldest, *newest;
    struct milestone barrier;
    uint64_t last_with_event; /* the last number when it last gave out an event */
};

struct event {
    uint64_t handle;
    struct milestone milestone;
};

BUSY _Atomic uint64_t pending_last_number;
BUSY _Atomic uint32_t pending_count;

static WHOLE_PAGES struct command commands[MOST_COMMANDS];
static WHOLE_PAGES struct queue queues[1 << QUEUE_BITS];
static WHOLE_PAGES struct event events[1 << EVENT_BITS];

static struct queue *find_queue(uint64_t handle, bool adds)
{
    return ledger_table_find(queues, QUEUE_BITS, sizeof *queues, handle, adds);
}

static struct event *find_event(uint64_t handle, bool adds)
{
    return ledger_table_find(events, EVENT_BITS, sizeof *events, handle, adds);
}

void pending_set_queue_order(uint64_t queue, bool out_of_order)
{
    find_queue(queue, true)->out_of_order = out_of_order;
}

void pending_forget_event(uint64_t handle)
{
    struct event *event = find_event(handle, false);
    if (event)
        event->milestone = (struct milestone){0};
}

static struct command *next_command_before(const struct milestone *milestone)
{
    struct command *own = &commands[milestone->own % MOST_COMMANDS];
    if (milestone->own && own->number == milestone->own)
        return own;
    struct command *oldest = milestone->queue ? milestone->queue->oldest : NULL;
    return oldest && oldest->number <= milestone->up_to ? oldest : NULL;
}

static void unlink_command(struct command *command, struct loan **closed)
{
    *(command->earlier ? &command->earlier->later : &command->queue->oldest) = command->later;
    *(command->later ? &command->later->earlier : &command->queue->newest) = command->earlier;
    command->number = 0;
    pending_count--;
    while (command->loans)
        ledger_close(command->loans, closed);
}

static void free_waits(struct command *command)
{
    arena_give(&ledger_arena, command->waits, command->wait_capacity * sizeof *command->waits);
    command->waits = NULL;
    command->wait_count = command->wait_capacity = 0;
}

/* The commands go onto `done`, which is linked through `later`. */
static void unlink_all_before(const struct milestone *milestone, struct command **done,
                              struct loan **closed)
{
    for (struct command *command; (command = next_command_before(milestone));) {
        unlink_command(command, closed);
        command->later = *done;
        *done = command;
    }
}

static void reach(const struct milestone *milestone, struct loan **closed)
{
    struct command *done = NULL;
    unlink_all_before(milestone, &done, closed);
    while (done) {
        struct command *command = done;
        done = command->later;
        for (uint32_t i = 0; i < command->wait_count; i++)
            unlink_all_before(&command->waits[i], &done, closed);
        free_waits(command);
    }
}

static void add_wait(struct command *command, const struct milestone *milestone)
{
    bool is_implied = milestone->queue == command->queue && !command->queue->out_of_order;
    if (is_implied || !next_command_before(milestone))
        return;
    struct milestone *waits = arena_grow(&ledger_arena, command->waits, &command->wait_capacity,
                                         command->wait_count + 1, sizeof *waits);
    if (!waits)
        return;
    command->waits = waits;
    waits[command->wait_count++] = *milestone;
}

/* Takes the place of the command that is MOST_COMMANDS older, whose loans get their last look. */
static uint64_t keep(const struct command *draft, struct loan *loans, struct loan **closed)
{
    /* Starting over whenever all have completed leaves most of the table untouched. */
    if (!pending_count)
        pending_last_number |= MOST_COMMANDS - 1;
    uint64_t number = ++pending_last_number;
    struct command *command = &commands[number % MOST_COMMANDS];
    if (command->number) {
        unlink_command(command, closed);
        free_waits(command);
    }
    struct queue *queue = draft->queue;
    *command = *draft;
    command->number = number;
    command->earlier = queue->newest;
    *(queue->newest ? &queue->newest->later : &queue->oldest) = command;
    queue->newest = command;
    pending_count++;
    while (loans) {
        struct loan *loan = loans;
        loans = loan->next;
        ledger_open(loan, &command->loans);
    }
    return number;
}

void pending_add(const struct trace_enqueue *enqueue, uint64_t mark, struct loan *loans,
                 struct loan **closed)
{
    struct queue *queue = find_queue(enqueue->queue, true);
    struct command draft = {.queue = queue};
    add_wait(&draft, &queue->barrier);
    for (size_t i = 0; i < enqueue->waits.count; i++) {
        const struct event *event = find_event(enqueue->waits.items[i], false);
        if (event)
            add_wait(&draft, &event->milestone);
    }

    bool is_fence = enqueue->command == TRACE_MARKER || enqueue->command == TRACE_BARRIER;
    bool follows_all = !queue->out_of_order || (is_fence && !enqueue->waits.count);
    struct milestone milestone = {.queue = queue, .up_to = follows_all ? mark : 0};
    if (loans || draft.wait_count)
        milestone.own = keep(&draft, loans, closed);
    if (enqueue->command == TRACE_BARRIER)
        queue->barrier = milestone;
    if (enqueue->event) {
        find_event(enqueue->event, true)->milestone = milestone;
        queue->last_with_event = pending_last_number;
    }
    if (enqueue->blocking)
        reach(&milestone, closed);
}

bool pending_has_twin(uint64_t handle, const struct loan *loan)
{
    enum { COMMANDS_SEARCHED = 8 };
    const struct queue *queue = find_queue(handle, false);
    const struct command *command = queue && !queue->out_of_order ? queue->newest : NULL;
    for (size_t i = 0; i < COMMANDS_SEARCHED; i++, command = command->earlier) {
        if (!command || command->number <= queue->last_with_event)
            break;
        for (const struct loan *other = command->loans; other; other = other->next)
            if (other->changes == loan->changes && other->range.start == loan->range.start &&
                other->range.end == loan->range.end)
                return true;
    }
    return false;
}

void pending_finish_queue(uint64_t queue, uint64_t mark, struct loan **closed)
{
    reach(&(struct milestone){.queue = find_queue(queue, false), .up_to = mark}, closed);
}

void pending_finish_event(uint64_t handle, struct loan **closed)
{
    const struct event *event = find_event(handle, false);
    if (event)
        reach(&event->milestone, closed);
}

void pending_after_fork(void)
{
    pending_count = 0;
    wipe(commands, sizeof commands);
    wipe(queues, sizeof queues);
    wipe(events, sizeof events);
}
