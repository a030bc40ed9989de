/* Acts out a program as trace records, with no driver, and analyses it.
 *
 * Calls come one after another, ten microseconds apart. Each gets a stack id of its own, which the
 * verdict's sites carry and its fixes print as "site N". */
#ifndef CLRACE_TESTS_SCENE_H
#define CLRACE_TESTS_SCENE_H

#include "model/state/opencl.h"
#include "replay/analysis.h"
#include "trace/writer.h"
#include "unit.h"

enum { SCENE_ACTORS = 80, SCENE_STEP_NS = 10000, SCENE_STATIC_MEMORY = 0x500000 };

typedef uint64_t handle;

/* What the layer passes through a lock: each actor's latest stamp. */
struct scene_lock {
    uint64_t until[SCENE_ACTORS], by_lineage[SCENE_ACTORS];
};

struct scene {
    struct trace_writer *writer;
    char path[32];
    uint64_t now;
    uint32_t actor;
    uint32_t site;       /* of the latest call */
    uint64_t entry_ns;   /* of the latest call */
    uint32_t fixed_site; /* if not 0, every call has this one */
    /* These three apply to the next call only. */
    uint64_t duration;
    int32_t status;
    bool overlapped;
    bool minds_exit; /* most scenes just stop, so pending-at-exit is left out of their verdict */
    handle last_handle, context, device;
    struct scene_lock known[SCENE_ACTORS], written[SCENE_ACTORS];
    uint64_t latest[SCENE_ACTORS];
    struct analysis_options options;
    struct verdict verdict;
};

/* A command. Its event, if asked for, is the result of scene_enqueue. */
struct scene_command {
    enum trace_command kind;
    const char *function;
    handle queue, waits[4], object, command_buffer, semaphore, callback;
    struct trace_region regions[2];
    uint64_t mapped_pointer, mapped_size;
    size_t work_items;
    bool blocking, wants_event;
};

/* The usual start: two in-order queues and a buffer of 4096 bytes. */
struct stage {
    struct scene *scene;
    handle first, second, buffer;
};

/* Declares a cmocka test. */
#define SCENE_TEST(name) static void name(__attribute__((unused)) void **state)

struct stage stage_new(void);
struct scene *scene_new(void);
/* Ends the trace and analyses it. */
const struct verdict *scene_analyse(struct scene *scene);
void scene_free(struct scene *scene);
/* Analyses, compares the findings with a list such as "memory-race error, deadlock warning", and
 * frees the scene. */
#define scene_expect(scene, expected) scene_expect_at(scene, expected, __FILE__, __LINE__)
void scene_expect_at(struct scene *scene, const char *expected, const char *file, int line);
bool scene_has_gap(const struct scene *scene, const char *words);

void scene_call(struct scene *scene, const char *function, struct trace_record record);
void scene_unlock(struct scene *scene, struct scene_lock *lock);
void scene_lock(struct scene *scene, const struct scene_lock *lock);
/* The current actor hands over to another through a lock, or by creating or being joined by it. */
void scene_hand_over(struct scene *scene, uint32_t to);
void scene_hand_over_by_lineage(struct scene *scene, uint32_t to);

handle scene_create(struct scene *scene, struct trace_create create);
handle scene_device(struct scene *scene);
handle scene_queue(struct scene *scene, bool out_of_order);
handle scene_buffer(struct scene *scene, uint64_t size);
handle scene_sub_buffer(struct scene *scene, handle parent, uint64_t origin, uint64_t size);
handle scene_host_buffer(struct scene *scene, uint64_t address, uint64_t size);
handle scene_allocation(struct scene *scene, enum trace_allocation_kind kind, uint64_t size);
handle scene_user_event(struct scene *scene);
/* A kernel of a program that came as a binary, and so is not analysed. */
handle scene_kernel(struct scene *scene);
void scene_retain(struct scene *scene, enum trace_object type, handle object);
void scene_release(struct scene *scene, enum trace_object type, handle object);
void scene_set_arg(struct scene *scene, handle kernel, uint32_t index, uint64_t value);

struct trace_region scene_bytes(handle buffer, uint64_t first, uint64_t size, bool writes);
struct trace_region scene_pointer(uint64_t address, uint64_t size, bool writes);
handle scene_enqueue(struct scene *scene, struct scene_command command);
/* These give an event, and wait for `wait` unless it is 0. They use the first 64 bytes. */
handle scene_fill(struct scene *scene, handle queue, handle buffer, handle wait);
handle scene_peek(struct scene *scene, handle queue, handle buffer, handle wait);
handle scene_launch(struct scene *scene, handle queue, handle kernel);
handle scene_fence(struct scene *scene, enum trace_command kind, handle queue, handle wait);

void scene_flush(struct scene *scene, handle queue);
void scene_finish(struct scene *scene, handle queue);
void scene_wait(struct scene *scene, handle event);
void scene_poll(struct scene *scene, handle event, int32_t status);
void scene_set_event(struct scene *scene, handle event, int32_t status);
handle scene_register(struct scene *scene, enum trace_callback_kind kind, struct trace_handle on);
/* Switches to `actor`, whose next `calls` calls are inside the callback. */
void scene_callback(struct scene *scene, uint32_t actor, struct trace_callback callback,
                    unsigned calls);

#endif
