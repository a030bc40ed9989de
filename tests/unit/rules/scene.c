#include "rules/scene.h"

#include "base/table.h"
#include "report/core/advice.h"

#include <stdio.h>
#include <unistd.h>

struct scene_stack {
    uint64_t id;
    char name[20];
    struct frame frame;
    struct stack stack;
    UT_hash_handle hh;
};

static const struct stack *resolve(void *context, uint32_t id)
{
    static struct scene_stack *stacks;
    (void)context;
    uint64_t key = id;
    struct scene_stack *known;
    TABLE_FIND(stacks, &key, known);
    if (known)
        return &known->stack;
    known = NEW(struct scene_stack);
    known->id = id;
    snprintf(known->name, sizeof known->name, "site %u", id);
    known->frame.file = known->name;
    known->stack = (struct stack){.frames = &known->frame, .count = 1, .id = id};
    TABLE_ADD(stacks, id, known);
    return &known->stack;
}

struct scene *scene_new(void)
{
    struct scene *scene = NEW(struct scene);
    strcpy(scene->path, "/tmp/clrace-scene-XXXXXX");
    close(mkstemp(scene->path));
    scene->writer = writer_open(scene->path);
    scene->actor = 1;
    scene->options.findings.resolve = resolve;
    writer_add_module(scene->writer, &(struct catalogue_module){.path = writer_text("program"),
                                                                .start = SCENE_STATIC_MEMORY,
                                                                .end = 2 * SCENE_STATIC_MEMORY});
    scene->device = scene_device(scene);
    scene->context =
        scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_CONTEXT});
    return scene;
}

struct stage stage_new(void)
{
    struct stage stage = {.scene = scene_new()};
    stage.first = scene_queue(stage.scene, false);
    stage.second = scene_queue(stage.scene, false);
    stage.buffer = scene_buffer(stage.scene, 4096);
    return stage;
}

static void drop_pending_at_exit(struct verdict *verdict)
{
    size_t kept = 0;
    ARRAY_FOREACH (finding, &verdict->findings) {
        if (finding->rule == RULE_PENDING_AT_EXIT)
            finding_clear(finding);
        else
            verdict->findings.items[kept++] = *finding;
    }
    verdict->findings.count = kept;
}

const struct verdict *scene_analyse(struct scene *scene)
{
    if (!scene->writer)
        return &scene->verdict;
    writer_close(scene->writer);
    scene->writer = NULL;
    char *error = NULL;
    struct trace *trace = trace_open(scene->path, &error);
    assert_non_null(trace);
    scene->verdict = analysis_run(trace, &scene->options);
    assert_int_not_equal(trace_info(trace)->ending, TRACE_DAMAGED);
    trace_close(trace);
    if (!scene->minds_exit)
        drop_pending_at_exit(&scene->verdict);
    return &scene->verdict;
}

void scene_free(struct scene *scene)
{
    if (scene->writer)
        writer_close(scene->writer);
    unlink(scene->path);
    verdict_free(&scene->verdict);
    free(scene);
}

void scene_expect_at(struct scene *scene, const char *expected, const char *file, int line)
{
    char found[1024] = "";
    ARRAY_FOREACH (finding, &scene_analyse(scene)->findings) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s%s %s", used ? ", " : "",
                 rule_name(finding->rule),
                 finding->severity == SEVERITY_ERROR ? "error" : "warning");
        assert_true(finding_is_sound(finding));
        char *advice = advice_for(finding);
        assert_non_null(advice);
        free(advice);
    }
    scene_free(scene);
    _assert_string_equal(found, expected, file, line);
}

bool scene_has_gap(const struct scene *scene, const char *words)
{
    ARRAY_FOREACH (gap, &scene->verdict.gaps)
        if (strstr(gap->reason, words))
            return true;
    return false;
}

static void add(struct scene *scene, struct trace_record record)
{
    record.actor = scene->actor;
    record.thread = 100 + scene->actor;
    writer_add(scene->writer, &record);
}

static void write_sync(struct scene *scene)
{
    const struct scene_lock *known = &scene->known[scene->actor];
    struct scene_lock *written = &scene->written[scene->actor];
    struct trace_knowledge items[SCENE_ACTORS];
    size_t count = 0;
    for (uint32_t actor = 1; actor < SCENE_ACTORS; actor++)
        if (actor != scene->actor && (known->until[actor] > written->until[actor] ||
                                      known->by_lineage[actor] > written->by_lineage[actor]))
            items[count++] =
                (struct trace_knowledge){actor, known->until[actor], known->by_lineage[actor]};
    if (count == 0)
        return;
    *written = *known;
    add(scene, (struct trace_record){.kind = TRACE_SYNC,
                                     .function = "",
                                     .entry_ns = scene->now - 1,
                                     .sync = {.items = items, .count = count}});
}

void scene_call(struct scene *scene, const char *function, struct trace_record record)
{
    scene->now += SCENE_STEP_NS;
    write_sync(scene);
    record.function = function;
    record.stack = scene->fixed_site ? scene->fixed_site : ++scene->site;
    record.entry_ns = scene->entry_ns = scene->now;
    record.return_ns = scene->duration == TRACE_NEVER ? TRACE_NEVER
                       : scene->duration              ? scene->now + scene->duration
                                                      : scene->now + SCENE_STEP_NS / 10;
    record.status = scene->status;
    record.overlapped = scene->overlapped;
    bool is_call = record.kind < TRACE_CALLBACK;
    scene->latest[scene->actor] = is_call ? record.return_ns : record.entry_ns;
    scene->duration = 0;
    scene->status = 0;
    scene->overlapped = false;
    add(scene, record);
}

static void raise_all(uint64_t *to, const uint64_t *from)
{
    for (size_t actor = 0; actor < SCENE_ACTORS; actor++)
        if (to[actor] < from[actor])
            to[actor] = from[actor];
}

void scene_unlock(struct scene *scene, struct scene_lock *lock)
{
    scene->known[scene->actor].until[scene->actor] = scene->latest[scene->actor];
    raise_all(lock->until, scene->known[scene->actor].until);
}

void scene_lock(struct scene *scene, const struct scene_lock *lock)
{
    raise_all(scene->known[scene->actor].until, lock->until);
}

void scene_hand_over(struct scene *scene, uint32_t to)
{
    scene_unlock(scene, &scene->known[to]);
    scene->actor = to;
}

void scene_hand_over_by_lineage(struct scene *scene, uint32_t to)
{
    scene->known[scene->actor].by_lineage[scene->actor] = scene->latest[scene->actor];
    raise_all(scene->known[to].by_lineage, scene->known[scene->actor].by_lineage);
    scene_hand_over(scene, to);
}

static handle new_handle(struct scene *scene)
{
    enum { SPACING = 1 << 16 };
    return scene->last_handle = (scene->last_handle ? scene->last_handle : 1ULL << 40) + SPACING;
}

handle scene_create(struct scene *scene, struct trace_create create)
{
    if (!create.object.address)
        create.object.address = new_handle(scene);
    create.context = scene->context;
    scene_call(scene, "clCreate", (struct trace_record){.kind = TRACE_CREATE, .create = create});
    return create.object.address;
}

handle scene_device(struct scene *scene)
{
    handle device = new_handle(scene);
    scene_call(
        scene, "",
        (struct trace_record){.kind = TRACE_DEVICE,
                              .device = {.device = device, .root = device, .address_bits = 64}});
    return device;
}

handle scene_queue(struct scene *scene, bool out_of_order)
{
    struct trace_queue queue = {scene->device,
                                out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0};
    return scene_create(scene,
                        (struct trace_create){.object.type = TRACE_OBJECT_QUEUE, .queue = queue});
}

static handle create_memory(struct scene *scene, struct trace_memory memory)
{
    return scene_create(
        scene, (struct trace_create){.object.type = TRACE_OBJECT_MEMORY, .memory = memory});
}

handle scene_buffer(struct scene *scene, uint64_t size)
{
    return create_memory(scene, (struct trace_memory){.size = size});
}

handle scene_sub_buffer(struct scene *scene, handle parent, uint64_t origin, uint64_t size)
{
    return create_memory(
        scene, (struct trace_memory){
                   .kind = TRACE_SUB_BUFFER, .size = size, .parent = parent, .origin = origin});
}

handle scene_host_buffer(struct scene *scene, uint64_t address, uint64_t size)
{
    return create_memory(
        scene,
        (struct trace_memory){.flags = CL_MEM_USE_HOST_PTR, .size = size, .host_pointer = address});
}

handle scene_allocation(struct scene *scene, enum trace_allocation_kind kind, uint64_t size)
{
    return scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_ALLOCATION,
                                                     .allocation = {.kind = kind, .size = size}});
}

handle scene_user_event(struct scene *scene)
{
    return scene_create(
        scene, (struct trace_create){.object.type = TRACE_OBJECT_EVENT, .is_user_event = true});
}

handle scene_kernel(struct scene *scene)
{
    handle program =
        scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_PROGRAM,
                                                  .program.origin = TRACE_FROM_BINARY});
    return scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_KERNEL,
                                                     .kernel = {program, 0, writer_text("work")}});
}

void scene_retain(struct scene *scene, enum trace_object type, handle object)
{
    scene_call(scene, "clRetain",
               (struct trace_record){.kind = TRACE_RETAIN, .reference.object = {type, object}});
}

void scene_release(struct scene *scene, enum trace_object type, handle object)
{
    scene_call(scene, "clRelease",
               (struct trace_record){.kind = TRACE_RELEASE, .reference.object = {type, object}});
}

void scene_set_arg(struct scene *scene, handle kernel, uint32_t index, uint64_t value)
{
    struct trace_set_arg set = {
        kernel, index, TRACE_ARG_VALUE, sizeof value, {&value, sizeof value}};
    scene_call(scene, "clSetKernelArg",
               (struct trace_record){.kind = TRACE_SET_ARG, .set_arg = set});
}

struct trace_region scene_bytes(handle buffer, uint64_t first, uint64_t size, bool writes)
{
    return (struct trace_region){TRACE_IN_BUFFER, writes, buffer, {first}, {size, 1, 1}, 0, 0, 0};
}

struct trace_region scene_pointer(uint64_t address, uint64_t size, bool writes)
{
    return (struct trace_region){TRACE_IN_POINTER, writes, address, {0}, {size, 1, 1}, 0, 0, 0};
}

handle scene_enqueue(struct scene *scene, struct scene_command command)
{
    struct trace_enqueue enqueue = {.command = command.kind,
                                    .queue = command.queue,
                                    .command_buffer = command.command_buffer,
                                    .blocking = command.blocking,
                                    .waits = {command.waits, 0},
                                    .event = command.wants_event ? new_handle(scene) : 0,
                                    .regions = command.regions,
                                    .object = command.object,
                                    .geometry = {1, {0}, {command.work_items, 1, 1}, {0}},
                                    .mapped_pointer = command.mapped_pointer,
                                    .mapped_size = command.mapped_size,
                                    .semaphores = {&command.semaphore, command.semaphore != 0},
                                    .callback = command.callback};
    while (enqueue.waits.count < COUNT_OF(command.waits) && command.waits[enqueue.waits.count])
        enqueue.waits.count++;
    while (enqueue.region_count < COUNT_OF(command.regions) &&
           command.regions[enqueue.region_count].base)
        enqueue.region_count++;
    scene_call(scene, command.function ? command.function : "clEnqueue",
               (struct trace_record){.kind = TRACE_ENQUEUE, .enqueue = enqueue});
    return enqueue.event;
}

static handle transfer(struct scene *scene, handle queue, handle buffer, handle wait, bool writes)
{
    return scene_enqueue(
        scene,
        (struct scene_command){.function = writes ? "clEnqueueFillBuffer" : "clEnqueueCopyBuffer",
                               .queue = queue,
                               .waits = {wait},
                               .regions = {scene_bytes(buffer, 0, 64, writes)},
                               .wants_event = true});
}

handle scene_fill(struct scene *scene, handle queue, handle buffer, handle wait)
{
    return transfer(scene, queue, buffer, wait, true);
}

handle scene_peek(struct scene *scene, handle queue, handle buffer, handle wait)
{
    return transfer(scene, queue, buffer, wait, false);
}

handle scene_launch(struct scene *scene, handle queue, handle kernel)
{
    return scene_enqueue(scene, (struct scene_command){.kind = TRACE_LAUNCH,
                                                       .queue = queue,
                                                       .object = kernel,
                                                       .work_items = 16,
                                                       .wants_event = true});
}

handle scene_fence(struct scene *scene, enum trace_command kind, handle queue, handle wait)
{
    return scene_enqueue(
        scene,
        (struct scene_command){.kind = kind, .queue = queue, .waits = {wait}, .wants_event = true});
}

void scene_flush(struct scene *scene, handle queue)
{
    scene_call(scene, "clFlush", (struct trace_record){.kind = TRACE_FLUSH, .queue = queue});
}

void scene_finish(struct scene *scene, handle queue)
{
    scene_call(scene, "clFinish", (struct trace_record){.kind = TRACE_FINISH, .queue = queue});
}

void scene_wait(struct scene *scene, handle event)
{
    scene_call(scene, "clWaitForEvents",
               (struct trace_record){.kind = TRACE_WAIT, .events = {&event, 1}});
}

void scene_poll(struct scene *scene, handle event, int32_t status)
{
    scene_call(scene, "clGetEventInfo",
               (struct trace_record){.kind = TRACE_POLL, .event_status = {event, status}});
}

void scene_set_event(struct scene *scene, handle event, int32_t status)
{
    scene_call(
        scene, "clSetUserEventStatus",
        (struct trace_record){.kind = TRACE_SET_USER_EVENT, .event_status = {event, status}});
}

handle scene_register(struct scene *scene, enum trace_callback_kind kind, struct trace_handle on)
{
    struct trace_register_callback registration = {new_handle(scene), kind, on, CL_COMPLETE};
    scene_call(
        scene, "clSetCallback",
        (struct trace_record){.kind = TRACE_REGISTER_CALLBACK, .register_callback = registration});
    return registration.callback;
}

void scene_callback(struct scene *scene, uint32_t actor, struct trace_callback callback,
                    unsigned calls)
{
    scene->actor = actor;
    scene->known[actor] = scene->written[actor] = (struct scene_lock){0};
    scene->duration = (uint64_t)calls * SCENE_STEP_NS + SCENE_STEP_NS / 2;
    scene_call(scene, "", (struct trace_record){.kind = TRACE_CALLBACK, .callback = callback});
}
