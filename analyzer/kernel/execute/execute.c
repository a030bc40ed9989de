#include "kernel/execute/execute.h"

#include "kernel/compile/compile.h"
#include "kernel/execute/client/child.h"
#include "kernel/execute/client/validity.h"

#include <sched.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 3600, MAX_KERNELS_IN_CHILD = 512 };

struct executor_kernel {
    UT_hash_handle hh;
    uint64_t key;           /* its struct kernel_code */
    uint32_t number;        /* in the child; EXECUTE_NONE if that has not been given it */
    struct obstacle broken; /* it has crashed a child, and would again */
};

struct executor {
    struct execute_child child;
    struct executor_kernel *kernels;
    GStringChunk *names;
    struct wire reply;
    struct obstacle obstacle;
    struct execute_result result;
};

struct executor *executor_new(void)
{
    struct executor *executor = NEW(struct executor);
    executor->names = g_string_chunk_new(256);
    return executor;
}

static void free_kernel(struct executor_kernel *kernel)
{
    obstacle_free(&kernel->broken);
    free(kernel);
}

void executor_free(struct executor *executor)
{
    if (!executor)
        return;
    child_stop(&executor->child);
    TABLE_CLEAR(executor->kernels, free_kernel);
    g_string_chunk_free(executor->names);
    ARRAY_FREE(&executor->reply.bytes);
    obstacle_free(&executor->obstacle);
    free(executor);
}

static struct executor_kernel *kernel_of(struct executor *executor, const struct kernel_code *code)
{
    uint64_t key = (uintptr_t)code;
    struct executor_kernel *kernel;
    TABLE_FIND(executor->kernels, &key, kernel);
    if (!kernel) {
        kernel = NEW(struct executor_kernel);
        *kernel = (struct executor_kernel){.key = key, .number = EXECUTE_NONE};
        TABLE_ADD(executor->kernels, key, kernel);
    }
    return kernel;
}

static struct execute_limits with_defaults(struct execute_limits limits)
{
    cpu_set_t cores;
    if (!limits.threads)
        limits.threads =
            sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
    if (!limits.memory)
        limits.memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 2;
    if (!limits.seconds)
        limits.seconds = DEFAULT_SECONDS;
    return limits;
}

static bool have_child(struct executor *executor)
{
    struct execute_child *child = &executor->child;
    if (child->process && (child->kernel_count == MAX_KERNELS_IN_CHILD || child_is_worn(child)))
        child_stop(child);
    if (child->process)
        return true;
    for (struct executor_kernel *kernel = executor->kernels; kernel; kernel = kernel->hh.next)
        kernel->number = EXECUTE_NONE;
    return child_start(child, &executor->obstacle);
}

static enum child_outcome ask(struct executor *executor, struct kernel_code *code,
                              struct executor_kernel *kernel, const struct execute_launch *launch)
{
    struct execute_request request = {.launch = *launch};
    request.launch.limits = with_defaults(launch->limits);
    modules units = {0};
    ARRAY(struct execute_module) sent = {0};
    if (kernel->number == EXECUTE_NONE) {
        if (!compile_modules(code->compiler, code->program, code->name, &units,
                             &executor->obstacle)) {
            ARRAY_FREE(&units);
            return CHILD_FAILED;
        }
        ARRAY_FOREACH (unit, &units)
            ARRAY_PUSH(&sent, (struct execute_module){unit->data, unit->size});
        request.function = compile_function(code->program, code->name);
        request.modules = sent.items;
        request.module_count = sent.count;
        kernel->number = executor->child.kernel_count++;
    }
    request.kernel = kernel->number;
    enum child_outcome outcome =
        child_ask(&executor->child, &request, &executor->reply, &executor->obstacle);
    ARRAY_FREE(&units);
    ARRAY_FREE(&sent);
    return outcome;
}

static void keep_name(struct executor *executor, const char **name)
{
    if (*name)
        *name = g_string_chunk_insert_const(executor->names, *name);
}

static void keep_place(const struct kernel_code *code, const struct kernel_place **place)
{
    if (*place)
        *place = compile_place(code->program, (*place)->file, (*place)->line);
}

/* The reply is the executor's own to change. */
static void adopt_reply(struct executor *executor, const struct kernel_code *code,
                        const struct execute_launch *launch)
{
    struct execute_result *result = &executor->result;
    for (size_t i = 0; i < result->hazard_count; i++) {
        struct execute_hazard *hazard = (struct execute_hazard *)&result->hazards[i];
        keep_name(executor, &hazard->target.name);
        for (size_t k = 0; k < COUNT_OF(hazard->events); k++) {
            keep_name(executor, &hazard->events[k].function);
            keep_place(code, &hazard->events[k].place);
        }
    }
    for (size_t i = 0; result->footprints && i < launch->object_count; i++)
        for (size_t action = 0; action < COUNT_OF(result->footprints->places); action++)
            keep_place(code, (const struct kernel_place **)&result->footprints[i].places[action]);
    keep_place(code, &result->long_loop);
    uint64_t start = 0;
    for (size_t i = 0; i < result->output_count && i < launch->storage_count; i++) {
        struct execute_output *output = (struct execute_output *)&result->outputs[i];
        output->bytes = executor->child.storages + start;
        keep_name(executor, &output->unset.source.name);
        keep_place(code, &output->unset.place);
        start = messages_storage_end(start, &launch->storages[i]);
    }
}

static const struct execute_result *unchecked(struct executor *executor,
                                              const struct obstacle *obstacle, bool is_over_limit)
{
    executor->result =
        (struct execute_result){obstacle->reason, obstacle->remedy, .is_over_limit = is_over_limit};
    return &executor->result;
}

const struct execute_result *executor_run(struct executor *executor, struct kernel_code *code,
                                          const struct execute_launch *launch)
{
    struct obstacle *obstacle = &executor->obstacle;
    obstacle_free(obstacle);
    struct executor_kernel *kernel = kernel_of(executor, code);
    if (code->obstacle.reason || kernel->broken.reason)
        return unchecked(executor, code->obstacle.reason ? &code->obstacle : &kernel->broken,
                         false);
    if (!validity_of_launch(launch))
        obstacle_set(obstacle, "record again", "the launch's data do not fit together");
    if (obstacle->reason || !have_child(executor))
        return unchecked(executor, obstacle, false);
    enum child_outcome outcome = ask(executor, code, kernel, launch);
    if (outcome == CHILD_FAILED)
        obstacle_set(&kernel->broken, obstacle->remedy, "%s", obstacle->reason);
    if (outcome != CHILD_REPLIED)
        return unchecked(executor, obstacle, outcome == CHILD_OVER_LIMIT);
    messages_reply(&executor->reply, &executor->result, launch->object_count);
    if (executor->reply.is_broken) {
        child_stop(&executor->child);
        obstacle_set(obstacle, "install clrace again",
                     "clrace-execute gave a reply that makes no sense");
        return unchecked(executor, obstacle, false);
    }
    adopt_reply(executor, code, launch);
    return &executor->result;
}
