#include "objects/order.h"

#include "base/arena.h"
#include "base/opencl.h"

enum { MOST_COMMANDS = 1 << 15 };

struct command {
    uint64_t number; /* 0 once it has completed */
    struct queue *queue;
    struct command *earlier, *later;
    struct dependant *dependants;
    struct milestone *waits;
    uint32_t wait_count, wait_capacity;
};

BUSY struct spin order_lock;

static struct arena arena = {.limit = 32 << 20};
static WHOLE_PAGES struct command commands[MOST_COMMANDS];
/* Both are read without the lock. */
static BUSY _Atomic uint64_t last_number;
static BUSY _Atomic uint32_t kept_count;

static void push(struct dependant **list, struct dependant *dependant)
{
    dependant->next = *list;
    if (dependant->next)
        dependant->next->link = &dependant->next;
    dependant->link = list;
    *list = dependant;
}

void order_depend(struct order_call *call, struct dependant *dependant)
{
    push(&call->dependants, dependant);
    call->has_dependants = true;
}

void order_withdraw(struct dependant *dependant)
{
    *dependant->link = dependant->next;
    if (dependant->next)
        dependant->next->link = dependant->link;
}

static struct command *next_command_before(const struct milestone *milestone)
{
    struct command *own = &commands[milestone->own % MOST_COMMANDS];
    if (milestone->own && own->number == milestone->own)
        return own;
    struct command *oldest = milestone->queue ? milestone->queue->oldest : NULL;
    return oldest && oldest->number <= milestone->up_to ? oldest : NULL;
}

static void unlink_command(struct command *command, struct dependant **ended)
{
    *(command->earlier ? &command->earlier->later : &command->queue->oldest) = command->later;
    *(command->later ? &command->later->earlier : &command->queue->newest) = command->earlier;
    command->number = 0;
    kept_count--;
    for (struct dependant *dependant; (dependant = command->dependants);) {
        order_withdraw(dependant);
        if (dependant->class->complete)
            dependant->class->complete(dependant);
        push(ended, dependant);
    }
}

static void free_waits(struct command *command)
{
    arena_give(&arena, command->waits, command->wait_capacity * sizeof *command->waits);
    command->waits = NULL;
    command->wait_count = command->wait_capacity = 0;
}

/* The commands go onto `done`, which is linked through `later`. */
static void unlink_all_before(const struct milestone *milestone, struct command **done,
                              struct dependant **ended)
{
    for (struct command *command; (command = next_command_before(milestone));) {
        unlink_command(command, ended);
        command->later = *done;
        *done = command;
    }
}

static void unlock_and_dispose(struct dependant *ended)
{
    spin_unlock(&order_lock);
    for (struct dependant *next; ended; ended = next) {
        next = ended->next;
        if (ended->class->dispose)
            ended->class->dispose(ended);
    }
}

static __attribute__((noinline)) void complete_all_before(struct milestone milestone)
{
    struct command *done = NULL;
    struct dependant *ended = NULL;
    spin_lock(&order_lock);
    unlink_all_before(&milestone, &done, &ended);
    while (done) {
        struct command *command = done;
        done = command->later;
        for (uint32_t i = 0; i < command->wait_count; i++)
            unlink_all_before(&command->waits[i], &done, &ended);
        free_waits(command);
    }
    unlock_and_dispose(ended);
}

/* The one place where a thread learns that something has completed. */
static void reach(struct milestone milestone, struct thread_clock *waiter)
{
    if (waiter)
        horizon_after_wait(waiter, milestone.queue);
    if (kept_count)
        complete_all_before(milestone);
}

static void add_wait(struct command *command, struct milestone milestone)
{
    bool is_implied = milestone.queue == command->queue && !command->queue->is_out_of_order;
    if (is_implied || !next_command_before(&milestone))
        return;
    struct milestone *waits = arena_grow(&arena, command->waits, &command->wait_capacity,
                                         command->wait_count + 1, sizeof *waits);
    if (!waits)
        return;
    command->waits = waits;
    waits[command->wait_count++] = milestone;
}

/* Takes the place of the command that is MOST_COMMANDS older, which then counts as complete. */
static uint64_t keep(const struct command *draft, struct order_call *call, struct dependant **ended)
{
    /* Starting over whenever all have completed leaves most of the table untouched. */
    if (!kept_count)
        last_number |= MOST_COMMANDS - 1;
    uint64_t number = ++last_number;
    struct command *command = &commands[number % MOST_COMMANDS];
    if (command->number) {
        unlink_command(command, ended);
        free_waits(command);
    }
    struct queue *queue = draft->queue;
    *command = *draft;
    command->number = number;
    command->earlier = queue->newest;
    *(queue->newest ? &queue->newest->later : &queue->oldest) = command;
    queue->newest = command;
    kept_count++;
    command->dependants = call->dependants;
    if (command->dependants)
        command->dependants->link = &command->dependants;
    return number;
}

/* Gives the command's number, or 0 if it need not be kept. */
static __attribute__((noinline)) uint64_t
add_command(struct order_call *call, const struct trace_enqueue *enqueue, uint64_t up_to)
{
    struct queue *queue = call->queue;
    struct command draft = {.queue = queue};
    struct dependant *ended = NULL;
    spin_lock(&order_lock);
    add_wait(&draft, queue->barrier);
    for (size_t i = 0; i < enqueue->waits.count; i++)
        add_wait(&draft, handles_event(enqueue->waits.items[i]));
    uint64_t number = call->dependants || draft.wait_count ? keep(&draft, call, &ended) : 0;
    if (enqueue->command == TRACE_BARRIER)
        queue->barrier = (struct milestone){queue, up_to, number};
    unlock_and_dispose(ended);
    return number;
}

static void follow_command(struct order_call *call, const struct trace_enqueue *enqueue,
                           struct thread_clock *waiter)
{
    struct queue *queue = call->queue;
    bool may_wait = kept_count && (enqueue->waits.count || queue->is_out_of_order);
    bool blocks = enqueue->blocking || queue->is_synchronous;
    if (!may_wait && !call->has_dependants && !enqueue->event && !blocks)
        return;
    bool is_fence = enqueue->command == TRACE_MARKER || enqueue->command == TRACE_BARRIER;
    bool follows_all = !queue->is_out_of_order || (is_fence && !enqueue->waits.count);
    struct milestone milestone = {.queue = queue, .up_to = follows_all ? call->mark : 0};
    if (may_wait || call->has_dependants)
        milestone.own = add_command(call, enqueue, milestone.up_to);
    if (enqueue->event) {
        handles_set_event(enqueue->event, milestone);
        atomic_store_explicit(&queue->last_with_event, last_number, memory_order_relaxed);
    }
    if (blocks)
        reach(milestone, waiter);
}

static void follow_creation(const struct trace_create *create)
{
    if (create->object.type == TRACE_OBJECT_QUEUE) {
        struct queue *queue = handles_queue(create->object.address);
        queue->is_out_of_order = create->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        queue->is_synchronous = create->queue.properties & CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL;
    } else if (create->object.type == TRACE_OBJECT_EVENT) {
        handles_set_event(create->object.address, (struct milestone){0});
    }
}

void order_before_call(struct order_call *call, const struct trace_record *record,
                       const struct thread_clock *waiter)
{
    call->mark = atomic_load_explicit(&last_number, memory_order_relaxed);
    call->queue = NULL;
    if (record->kind != TRACE_ENQUEUE || record->enqueue.command_buffer || !record->enqueue.queue)
        return;
    call->queue = handles_queue(record->enqueue.queue);
    call->dependants = NULL;
    call->has_dependants = false;
    if (waiter)
        horizon_before_enqueue(waiter, call->queue, record);
}

static __attribute__((noinline)) void follow_other_call(const struct order_call *call,
                                                        const struct trace_record *record,
                                                        struct thread_clock *waiter)
{
    switch (record->kind) {
    case TRACE_ENQUEUE: /* a command buffer, on queues of its own */
        if (record->enqueue.event && !record->enqueue.command_buffer)
            handles_set_event(record->enqueue.event, (struct milestone){0});
        break;
    case TRACE_CREATE:
        follow_creation(&record->create);
        break;
    case TRACE_SET_QUEUE_ORDER:
        handles_queue(record->set_queue_order.queue)->is_out_of_order =
            record->set_queue_order.out_of_order;
        break;
    case TRACE_FINISH:
        reach((struct milestone){handles_queue(record->queue), call->mark, 0}, waiter);
        break;
    case TRACE_WAIT:
        for (size_t i = 0; i < record->events.count; i++)
            reach(handles_event(record->events.items[i]), waiter);
        break;
    case TRACE_POLL:
        if (record->event_status.status <= CL_COMPLETE)
            reach(handles_event(record->event_status.event), waiter);
        break;
    case TRACE_RELEASE:
        if (record->reference.blocking)
            reach((struct milestone){0}, waiter);
        break;
    default:
        break;
    }
}

void order_after_call(struct order_call *call, const struct trace_record *record,
                      struct thread_clock *waiter)
{
    if (record->status == CL_SUCCESS && call->queue)
        follow_command(call, &record->enqueue, waiter);
    else if (record->status == CL_SUCCESS)
        follow_other_call(call, record, waiter);
    else if (record->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && waiter)
        horizon_after_wait(waiter, NULL);
}

void order_before_callback(const struct trace_callback *callback, struct thread_clock *waiter)
{
    if (waiter)
        horizon_after_wait(waiter, NULL);
    if (callback->kind == TRACE_ON_EVENT && callback->status <= CL_COMPLETE)
        reach(handles_event(callback->object.address), NULL);
}

bool order_has_twin(const struct order_call *call,
                    bool (*matches)(const struct dependant *dependant, const void *context),
                    const void *context)
{
    enum { COMMANDS_SEARCHED = 8 };
    const struct queue *queue = call->queue;
    const struct command *command = queue->is_out_of_order ? NULL : queue->newest;
    for (size_t i = 0; i < COMMANDS_SEARCHED; i++, command = command->earlier) {
        if (!command || command->number <= queue->last_with_event)
            break;
        for (const struct dependant *other = command->dependants; other; other = other->next)
            if (matches(other, context))
                return true;
    }
    return false;
}

void order_after_fork(void)
{
    spin_unlock(&order_lock);
    arena_restart(&arena);
    kept_count = 0;
    wipe(commands, sizeof commands);
    handles_after_fork();
}
