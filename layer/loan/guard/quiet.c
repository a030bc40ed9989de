#include "loan/guard/quiet.h"

#include "base/arena.h"
#include "loan/guard/budget.h"
#include "loan/guard/markers.h"
#include "objects/driver.h"
#include "objects/handles.h"

enum { MOST_QUEUES = 128, MOST_GATES = 256 };

enum {
    LEAST_PATIENCE_NS = 2000000, /* for a small transfer on an idle device */
    PATIENCE_FOR_HOST_NS = 40000000,
    PATIENCE_FOR_BYTES_NS = 200000000, /* transfers alone take so long only on a busy machine */
    PATIENCE_OF_A_BYTE_NS = 2
};

static struct {
    struct spin lock;
    /* Those that have had a command, until the program may have released them. */
    struct used_queue {
        uint64_t handle;
        uint32_t references;
        uint64_t submitted, ended; /* counts of commands that are not held */
        uint64_t open_ended;       /* the count at its latest command that may take any time */
        uint64_t gate;             /* holds its later commands */
    } queues[MOST_QUEUES];
    size_t queue_count;
    /* Unset user events, which are their own gates, and the events of held commands. */
    struct gated_event {
        uint64_t event, gate;
    } gated[MOST_GATES];
    size_t gated_count;
    bool may_wait_for_host;
    bool has_waited_in_vain; /* and the program has not waited since */
    bool is_lost;            /* commands may run that no marker can follow */
} state;

static atomic_bool is_marking; /* the listed queues must stay alive */
static atomic_int running_callbacks;
static atomic_bool has_other_devices, is_given_up;

static struct used_queue *find_queue(uint64_t handle)
{
    for (size_t i = 0; i < state.queue_count; i++)
        if (state.queues[i].handle == handle)
            return &state.queues[i];
    return NULL;
}

static uint64_t gate_of(uint64_t event)
{
    for (size_t i = 0; i < state.gated_count; i++)
        if (state.gated[i].event == event)
            return state.gated[i].gate;
    return 0;
}

/* An event with a gate of 0 is forgotten, as its address may have been another's. */
static void set_gate_of(uint64_t event, uint64_t gate)
{
    for (size_t i = state.gated_count; i-- > 0;)
        if (state.gated[i].event == event || state.gated[i].gate == event)
            state.gated[i] = state.gated[--state.gated_count];
    if (gate && state.gated_count < MOST_GATES)
        state.gated[state.gated_count++] = (struct gated_event){event, gate};
    else if (gate)
        state.may_wait_for_host = true;
}

static void open_gate(uint64_t gate)
{
    set_gate_of(gate, 0);
    for (size_t i = 0; i < state.queue_count; i++) {
        if (state.queues[i].gate == gate) {
            state.queues[i].gate = 0;
            state.queues[i].open_ended = ++state.queues[i].submitted;
        }
    }
}

/* These two say whether the queue needs a loose marker. */
static bool prepare_command(struct quiet_call *call, const struct trace_enqueue *enqueue)
{
    struct used_queue *queue = find_queue(enqueue->queue);
    if (queue && !handles_queue(enqueue->queue)->is_out_of_order)
        call->gate = queue->gate;
    for (size_t i = 0; i < enqueue->waits.count && !call->gate && state.gated_count; i++)
        call->gate = gate_of(enqueue->waits.items[i]);
    call->submitted = queue ? queue->submitted : 0;
    if (!queue || !call->gate || queue->gate || queue->ended == queue->submitted)
        return false;
    queue->ended = queue->submitted;
    return true;
}

static bool release_queue(uint64_t handle)
{
    struct used_queue *queue = find_queue(handle);
    if (!queue || --queue->references)
        return false;
    bool is_busy = queue->gate || queue->ended != queue->submitted;
    *queue = state.queues[--state.queue_count];
    return is_busy;
}

static bool submits(const struct trace_record *record)
{
    return record->kind == TRACE_ENQUEUE && !record->enqueue.command_buffer;
}

void quiet_before_call(struct quiet_call *call, const struct trace_record *record)
{
    *call = (struct quiet_call){0};
    bool releases_queue =
        record->kind == TRACE_RELEASE && record->reference.object.type == TRACE_OBJECT_QUEUE;
    if (!submits(record) && !releases_queue && record->kind != TRACE_FINISH &&
        record->kind != TRACE_SET_USER_EVENT && record->kind != TRACE_UNMODELLED)
        return;
    uint64_t unmarked = 0;
    spin_lock(&state.lock);
    if (submits(record) && prepare_command(call, &record->enqueue))
        unmarked = record->enqueue.queue;
    if (releases_queue && release_queue(record->reference.object.address))
        unmarked = record->reference.object.address;
    if (record->kind == TRACE_FINISH && find_queue(record->queue))
        call->submitted = find_queue(record->queue)->submitted;
    if (record->kind == TRACE_SET_USER_EVENT)
        open_gate(record->event_status.event);
    /* Drivers differ on what becomes of the commands behind one that has failed. */
    state.is_lost |= record->kind == TRACE_UNMODELLED ||
                     (record->kind == TRACE_SET_USER_EVENT && record->event_status.status < 0);
    unmarked = state.is_lost ? 0 : unmarked;
    markers_loose += unmarked != 0;
    spin_unlock(&state.lock);
    if (unmarked)
        markers_add_loose(unmarked);
    for (unsigned round = 0; releases_queue && is_marking; round++)
        spin_pause(round);
}

static void note_ended(struct used_queue *queue, uint64_t count)
{
    if (queue && queue->ended < count && count <= queue->submitted)
        queue->ended = count;
}

static void follow_command(const struct quiet_call *call, const struct trace_record *record)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    struct used_queue *queue = find_queue(enqueue->queue);
    if (!queue && enqueue->queue && state.queue_count < MOST_QUEUES) {
        queue = &state.queues[state.queue_count++];
        *queue = (struct used_queue){.handle = enqueue->queue, .references = 1};
    }
    /* A command buffer may run on queues that the call does not name first. */
    state.is_lost |= !queue || (enqueue->command == TRACE_RUN_COMMAND_BUFFER && record->use_count);
    state.may_wait_for_host |=
        enqueue->command == TRACE_NATIVE_KERNEL || enqueue->command == TRACE_WAIT_SEMAPHORES;
    uint64_t gate = call->gate && gate_of(call->gate) ? call->gate : 0;
    if (enqueue->event)
        set_gate_of(enqueue->event, gate);
    if (!queue)
        return;
    if (gate && (!queue->gate || queue->gate == gate))
        queue->gate = gate;
    else if (!enqueue->blocking)
        queue->submitted++;
    else if (!handles_queue(enqueue->queue)->is_out_of_order)
        note_ended(queue, call->submitted);
    if (enqueue->command != TRACE_TRANSFER && enqueue->command != TRACE_MAP &&
        enqueue->command != TRACE_UNMAP)
        queue->open_ended = queue->submitted;
}

static void follow_creation(const struct trace_create *create)
{
    uint64_t handle = create->object.address;
    if (create->object.type == TRACE_OBJECT_EVENT)
        set_gate_of(handle, create->is_user_event ? handle : 0);
    /* The fence of another API, and memory through which a kernel can hear from the host. */
    if (create->object.type == TRACE_OBJECT_EVENT && !create->is_user_event)
        state.may_wait_for_host = true;
    if (create->object.type == TRACE_OBJECT_ALLOCATION)
        state.may_wait_for_host |= create->allocation.kind != TRACE_SVM_COARSE &&
                                   create->allocation.kind != TRACE_USM_DEVICE;
}

static void note_device(uint64_t device)
{
    cl_device_type type = 0;
    DRIVER(clGetDeviceInfo)((cl_device_id)device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (!(type & CL_DEVICE_TYPE_CPU))
        has_other_devices = true;
}

void quiet_after_call(const struct quiet_call *call, const struct trace_record *record)
{
    bool retains_queue =
        record->kind == TRACE_RETAIN && record->reference.object.type == TRACE_OBJECT_QUEUE;
    /* A blocking call that reports an earlier failure has still submitted its command. */
    bool has_acted =
        record->status == CL_SUCCESS ||
        (submits(record) && record->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    if (!has_acted || (!submits(record) && !retains_queue && record->kind != TRACE_CREATE &&
                       record->kind != TRACE_FINISH))
        return;
    if (record->kind == TRACE_CREATE && record->create.object.type == TRACE_OBJECT_QUEUE)
        note_device(record->create.queue.device);
    spin_lock(&state.lock);
    state.is_lost |= record->status != CL_SUCCESS;
    if (submits(record))
        follow_command(call, record);
    else if (record->kind == TRACE_CREATE)
        follow_creation(&record->create);
    else if (record->kind == TRACE_FINISH)
        note_ended(find_queue(record->queue), call->submitted);
    else if (find_queue(record->reference.object.address))
        find_queue(record->reference.object.address)->references++;
    spin_unlock(&state.lock);
}

/* Only the thread that has set is_awaiting uses these. */
static atomic_bool is_awaiting;
static struct awaited_queue {
    uint64_t handle, submitted;
} awaited[MOST_QUEUES];
static cl_event markers[MOST_QUEUES];

/* Lists the busy queues, and says what the device is once they have ended. */
static enum quiet list_busy_queues(size_t *count)
{
    enum quiet quiet = state.is_lost ? QUIET_NO : QUIET_ENDED;
    for (size_t i = 0; i < state.queue_count && quiet != QUIET_NO; i++) {
        const struct used_queue *queue = &state.queues[i];
        bool is_busy = queue->ended != queue->submitted;
        if (queue->gate)
            quiet = is_busy ? QUIET_NO : QUIET_HELD;
        if (is_busy)
            awaited[(*count)++] = (struct awaited_queue){queue->handle, queue->submitted};
    }
    return quiet;
}

static bool await_queues(size_t count, struct patience patience)
{
    for (size_t i = 0; i < count; i++)
        markers[i] = markers_add(awaited[i].handle);
    is_marking = false;
    bool has_ended = markers_await(markers, count, patience);
    spin_lock(&state.lock);
    for (size_t i = 0; has_ended && i < count; i++)
        note_ended(find_queue(awaited[i].handle), awaited[i].submitted);
    state.has_waited_in_vain = !has_ended;
    spin_unlock(&state.lock);
    return has_ended;
}

static bool only_moves_bytes(void)
{
    for (size_t i = 0; i < state.queue_count; i++)
        if (state.queues[i].open_ended > state.queues[i].ended)
            return false;
    return !markers_loose;
}

/* A command, or a callback that holds up the driver, may itself be waiting for this thread. */
static struct patience patience_for(uint64_t size)
{
    uint64_t ns = budget_patience_ns();
    if (!ns || state.has_waited_in_vain)
        return (struct patience){LEAST_PATIENCE_NS, false};
    if (state.may_wait_for_host || state.gated_count || running_callbacks > 0)
        return (struct patience){PATIENCE_FOR_HOST_NS, false};
    if (only_moves_bytes() && ns < PATIENCE_FOR_BYTES_NS)
        ns = PATIENCE_FOR_BYTES_NS;
    return (struct patience){ns + size * PATIENCE_OF_A_BYTE_NS, true};
}

enum quiet quiet_await(bool may_wait, uint64_t size)
{
    if (is_given_up || atomic_exchange(&is_awaiting, true))
        return QUIET_NO;
    size_t count = 0;
    spin_lock(&state.lock);
    enum quiet quiet = list_busy_queues(&count);
    bool is_busy = count || markers_loose;
    if (is_busy && !may_wait)
        quiet = QUIET_NO;
    is_marking = is_busy && quiet != QUIET_NO;
    struct patience patience = patience_for(size);
    spin_unlock(&state.lock);
    if (is_marking && !await_queues(count, patience))
        quiet = QUIET_NO;
    is_awaiting = false;
    return quiet;
}

void quiet_after_wait(void)
{
    spin_lock(&state.lock);
    state.has_waited_in_vain = false;
    spin_unlock(&state.lock);
}

void quiet_expect_host(void)
{
    spin_lock(&state.lock);
    state.may_wait_for_host = true;
    spin_unlock(&state.lock);
}

void quiet_count_callbacks(int change)
{
    running_callbacks += change;
}

bool quiet_has_callbacks(void)
{
    return running_callbacks > 0;
}

void quiet_give_up(void)
{
    is_given_up = true;
}

bool quiet_has_only_processors(void)
{
    return !has_other_devices;
}

void quiet_after_fork(void)
{
    wipe(&state, sizeof state);
    is_marking = is_awaiting = false;
    markers_after_fork();
    running_callbacks = 0;
}
