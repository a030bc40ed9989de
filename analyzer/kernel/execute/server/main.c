/* clrace-execute VERSION
 * Runs the launches that clrace sends it. It is a program of its own so that neither LLVM nor a
 * kernel can crash the analyzer or exhaust its memory. */
#include "kernel/execute/native/machine_code.h"
#include "kernel/execute/passes/pass.h"
#include "kernel/execute/server/kernels.h"
#include "kernel/execute/state/stop.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAPPED_BLOCK = 4 << 20, KEPT_HEAP = 256 << 20 };
enum { STEPS_WORTH_OPTIMISING = 1 << 20, SUSPECT_LAUNCHES_IN_A_ROW = 2 };

static void send_or_exit(const struct wire *wire)
{
    if (!wire_send(wire, EXECUTE_SOCKET))
        _exit(0);
}

static void receive_or_exit(struct wire *wire)
{
    if (!wire_receive(wire, EXECUTE_SOCKET))
        _exit(0);
}

/* The file only grows. */
static uint8_t *map_storages(void)
{
    static uint8_t *bytes;
    static size_t size;
    struct stat status;
    if (fstat(EXECUTE_STORAGE_FILE, &status) == 0 && (size_t)status.st_size > size) {
        if (bytes)
            munmap(bytes, size);
        size = (size_t)status.st_size;
        bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, EXECUTE_STORAGE_FILE, 0);
    }
    if (bytes == MAP_FAILED)
        alloc_failed();
    return bytes;
}

static void refill_storages(void)
{
    struct wire empty = {0};
    send_or_exit(&empty);
    receive_or_exit(&empty);
    ARRAY_FREE(&empty.bytes);
}

static uint64_t item_count(const struct trace_geometry *geometry)
{
    uint64_t items = 1;
    for (uint32_t axis = 0; axis < geometry->dimensions && axis < 3; axis++)
        items *= geometry->global[axis];
    return items;
}

static enum execute_pass first_pass(const struct served_kernel *kernel,
                                    const struct execute_launch *launch)
{
    if (launch->first_pass)
        return launch->first_pass;
    if (kernel->suspect_launches >= SUSPECT_LAUNCHES_IN_A_ROW)
        return EXECUTE_CAREFUL;
    uint64_t steps = kernel->steps + item_count(&launch->geometry);
    return steps > STEPS_WORTH_OPTIMISING ? EXECUTE_OPTIMISED : EXECUTE_QUICK;
}

/* Each pass that cannot give the result is followed by a slower one that comes closer. All give the
 * same result, so which comes first is only a matter of speed. */
static void run_passes(struct served_kernel *kernel, const struct execute_launch *launch,
                       struct run *run, struct execute_result *result)
{
    enum execute_pass pass = first_pass(kernel, launch);
    struct pass_plan plan = {.threads = launch->limits.threads,
                             .is_bytewise = kernel->is_misaligned};
    while ((plan.program = kernels_compile(kernel, pass))) {
        if (plan.program->needs_care && pass != EXECUTE_CAREFUL) {
            pass = EXECUTE_CAREFUL;
            continue;
        }
        pass_run(run, plan, launch, map_storages(), result);
        if (run->stop == STOP_SUSPECT) {
            pass = EXECUTE_CAREFUL;
            kernel->suspect_launches++;
        } else if (run->stop == STOP_MISALIGNED) {
            plan.is_bytewise = kernel->is_misaligned = true;
        } else if (run->stop && run->is_parallel) {
            plan.threads = 1;
        } else {
            kernel->suspect_launches *= pass == EXECUTE_CAREFUL;
            kernel->steps += result->steps;
            return;
        }
        pass_free(run);
        refill_storages();
    }
    char *reason = alloc_format("the kernel cannot be run, because %.300s", kernel->reason);
    *result = (struct execute_result){.unchecked = arena_keep(&run->arena, reason),
                                      .remedy = stop_other_means};
}

static void serve(struct wire *message)
{
    struct execute_request request;
    messages_request(message, &request);
    if (message->is_broken)
        _exit(1);
    struct run run = {0};
    struct execute_result result;
    run_passes(kernels_find(&request), &request.launch, &run, &result);
    struct wire reply = {0};
    messages_reply(&reply, &result, request.launch.object_count);
    send_or_exit(&reply);
    ARRAY_FREE(&reply.bytes);
    pass_free(&run);
}

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], CLRACE_VERSION) != 0) {
        fputs("this program is a part of clrace " CLRACE_VERSION ", which runs it\n", stderr);
        return EXECUTE_OTHER_RELEASE;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alloc_failure_status = EXECUTE_OUT_OF_MEMORY;
    /* Launch after launch then reuses the same pages for its stacks and small shadows. */
    mallopt(M_MMAP_THRESHOLD, MAPPED_BLOCK);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
    machine_code_start();
    for (struct wire message = {0};;) {
        receive_or_exit(&message);
        serve(&message);
    }
}
