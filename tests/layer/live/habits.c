/* Sets and launches that repeat.
 *
 *     habits fixed loop|random|foreign|{fork,crash}-in-{set,launch} */
#include "scenario.h"

#include "intercept.h"

#include <inttypes.h>
#include <sys/wait.h>

enum { TURNS = 100, LOOP_TURNS = 50000, RANDOM_CALLS = 30000, KERNELS = 100 };

static cl_kernel new_kernel(void)
{
    return case_kernel(case_program("kernel void k(global int *a, int b) {}", ""), "k");
}

static void loop(void)
{
    cl_mem buffer = case_buffer(SIZE);
    for (cl_int turn = 0; turn < LOOP_TURNS; turn++) {
        CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        CHECK(clSetKernelArg(kernel, 1, sizeof turn, &turn));
        LAUNCH();
    }
}

static cl_int refuse(void)
{
    return CL_INVALID_ARG_VALUE;
}

static void set_at_random(cl_kernel chosen)
{
    static const size_t sizes[] = {8, 4, 8, 4, 2, 64};
    cl_uint index = (cl_uint)random() % 6;
    size_t size = sizes[random() % 50 ? index : (cl_uint)random() % 6];
    uint64_t value = random() % 2 ? 7 : (uint64_t)random() * (uint64_t)random() >> random() % 64;
    value &= size < 8 ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX;
    within_next_call = random() % 50 ? NULL : refuse;
    cl_int status = clSetKernelArg(chosen, index, size, size == 64 ? NULL : &value);
    printf("set %p %u %zu %d", (void *)chosen, index, size, status);
    printf(status || size == 64 ? "\n" : " %" PRIu64 "\n", value);
}

static void launch_at_random(cl_kernel chosen)
{
    size_t items = random() % 4 ? 16 : 1 + (size_t)random() % 1000;
    cl_event done = NULL;
    within_next_call = random() % 50 ? NULL : refuse;
    cl_int status = clEnqueueNDRangeKernel(queue, chosen, 1, NULL, &items, NULL, 0, NULL, random() % 2 ? &done : NULL);
    printf("launch %p %d %zu %" PRIuPTR "\n", (void *)chosen, status, status ? 0 : items, (uintptr_t)done);
    CHECK(done ? clReleaseEvent(done) : CL_SUCCESS);
}

/* Prints each call. A few kernels get most of them, and the rest crowd the slots. */
static void at_random(void)
{
    cl_kernel kernels[KERNELS];
    for (size_t i = 0; i < KERNELS; i++)
        kernels[i] = new_kernel();
    srandom(1);
    for (size_t call = 0; call < RANDOM_CALLS; call++) {
        cl_kernel chosen = kernels[random() % (random() % 2 ? 3 : KERNELS)];
        (random() % 5 ? set_at_random : launch_at_random)(chosen);
    }
}

static cl_mem _Atomic foreign_buffer;

static void *create_buffer(void *unused)
{
    await(1);
    foreign_buffer = case_buffer(SIZE);
    reach(2);
    return unused;
}

static void *set_foreign_buffer(void *unused)
{
    for (int turn = 0; turn <= TURNS; turn++) {
        if (turn == TURNS) {
            reach(1);
            await(2);
        }
        set_buffer(kernel, 0, foreign_buffer);
    }
    return unused;
}

static cl_int fork_and_go_on(void)
{
    pid_t child = fork();
    int status = 0;
    if (child && (waitpid(child, &status, 0) != child || status))
        exit(CASE_BROKEN);
    return CL_SUCCESS;
}

static cl_int crash(void)
{
    _exit(9);
}

static void repeat_until(cl_int (*event)(void), bool is_in_set)
{
    for (uint64_t turn = 0; turn <= TURNS + 2; turn++) {
        within_next_call = turn == TURNS && is_in_set ? event : NULL;
        CHECK(clSetKernelArg(kernel, 0, sizeof turn, &turn));
        within_next_call = turn == TURNS && !is_in_set ? event : NULL;
        LAUNCH();
    }
}

int main(int argc, char **argv)
{
    case_start(argc - 1, argv);
    intercept_calls(context);
    queue = case_queue(IN_ORDER);
    kernel = new_kernel();
    const char *mode = argv[argc - 1];
    if (strcmp(mode, "loop") == 0)
        loop();
    else if (strcmp(mode, "random") == 0)
        at_random();
    else if (strcmp(mode, "foreign") == 0)
        run_both(set_foreign_buffer, create_buffer);
    else
        repeat_until(strstr(mode, "fork") ? fork_and_go_on : crash, strstr(mode, "set"));
    CHECK(clFinish(queue));
    return 0;
}
