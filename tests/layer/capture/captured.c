/* captured SCENARIO: launches kernels on objects that are each filled with one word. It checks the
 * results and statuses itself, so that it fails if capturing changes them. */
#include "command-buffers/batch.h"

#include <glob.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { LARGE = 1 << 20 };

static const char source[] =
    "kernel void add(global int *to, global const int *from) { size_t i = get_global_id(0); to[i] += from[i]; }\n"
    "kernel void look(global int *to, read_only image2d_t flat, read_only image3d_t deep,\n"
    "                 read_only image1d_array_t rows, sampler_t sampler)\n"
    "{ to[get_global_id(0)] = read_imageui(flat, sampler, (int2)0).x + read_imageui(deep, sampler, (int4)0).x +\n"
    "                         read_imageui(rows, sampler, (int2)0).x; }\n"
    "kernel void pick(global int *to, global const int *from) { to[from[0]] = 1; }\n"
    "kernel void crash(global int *to, global const int *from) { to[(long)from[0] << 42] = 1; }\n";

static cl_program program;
static cl_kernel add;

static cl_event set_to(cl_command_queue queue, cl_mem buffer, cl_int value, cl_event after)
{
    size_t size;
    cl_event done;
    CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    CHECK(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, size, AFTER(after), &done));
    return done;
}

static cl_int *words_of(size_t size, cl_int value)
{
    static cl_int pool[4 * LARGE / sizeof(cl_int)] __attribute__((aligned(4096))), *next = pool;
    cl_int *words = next;
    for (size_t i = 0; i < size / sizeof value; i++)
        *next++ = value;
    return words;
}

static cl_mem filled(cl_mem_flags flags, size_t size, cl_int value)
{
    return buffer_with(flags & CL_MEM_USE_HOST_PTR ? flags : flags | CL_MEM_COPY_HOST_PTR, size, words_of(size, value));
}

static cl_event add_to(cl_command_queue queue, cl_mem to, cl_mem from, cl_event after)
{
    set_buffer(add, 0, to);
    set_buffer(add, 1, from);
    return launch(queue, add, ITEMS, after);
}

static void expect(cl_command_queue queue, cl_mem buffer, cl_int value)
{
    cl_int found;
    CHECK(clFinish(queue));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof found, &found, 0, NULL, NULL));
    CHECK(found != value);
}

static cl_uint references_to(cl_mem buffer)
{
    cl_uint count;
    CHECK(clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

static void buffers(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem sum = filled(0, SIZE, 1), parent = filled(CL_MEM_HOST_NO_ACCESS, 4 * SIZE, 4);
    cl_mem mapped = filled(CL_MEM_USE_HOST_PTR, SIZE, 5);
    add_to(queue, sum, sum, NULL);
    add_to(queue, sum, filled(CL_MEM_HOST_WRITE_ONLY | CL_MEM_READ_ONLY, SIZE, 3), NULL);
    add_to(queue, sum, sub_buffer(parent, SIZE, 2 * SIZE), NULL);
    void *view = blocking_map(queue, mapped, CL_MAP_READ, 0, SIZE);
    add_to(queue, sum, mapped, NULL);
    unmap(queue, mapped, view);
    cl_mem released = filled(0, LARGE, 6);
    add_to(queue, sum, released, NULL);
    CHECK(clReleaseMemObject(released));
    expect(queue, sum, 20);
}

static void gated_in_order(void)
{
    cl_command_queue queue = case_queue(IN_ORDER), other = case_queue(IN_ORDER);
    cl_mem sum = filled(0, SIZE, 1), late = filled(0, SIZE, 2);
    cl_event gate = user_event();
    cl_event first = add_to(queue, sum, late, gate), second = add_to(queue, sum, late, first);
    CHECK(clFlush(queue));
    set_to(other, late, 7, NULL);
    CHECK(clFinish(other));
    CHECK(status_of(first) == CL_COMPLETE);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &second));
    expect(queue, sum, 15);
}

static void out_of_order(void)
{
    cl_command_queue queue = case_queue(OUT_OF_ORDER);
    cl_mem sum = filled(0, SIZE, 1), late = filled(0, LARGE, 2);
    cl_event latest = NULL;
    for (int i = 1; i <= 10; i++)
        latest = add_to(queue, sum, late, set_to(queue, late, i, latest));
    expect(queue, sum, 56);
}

static void gates_fail(void)
{
    cl_mem sum = filled(0, SIZE, 1);
    for (int is_in_order = 1; is_in_order >= 0; is_in_order--) {
        cl_event gate = user_event(), held = add_to(case_queue(is_in_order ? IN_ORDER : OUT_OF_ORDER), sum, sum, gate);
        CHECK(clSetUserEventStatus(gate, -1));
        CHECK(clWaitForEvents(1, &held) == CL_SUCCESS);
    }
    cl_command_queue other = case_queue(IN_ORDER);
    add_to(other, sum, sum, NULL);
    expect(other, sum, 2);
}

static void gated_out_of_order(void)
{
    cl_command_queue queue = case_queue(OUT_OF_ORDER);
    cl_mem sum = filled(0, SIZE, 1), late = filled(0, SIZE, 2);
    cl_event gate = user_event();
    add_to(queue, sum, late, add_to(queue, sum, late, gate));
    cl_event changed = set_to(queue, late, 7, NULL);
    CHECK(clWaitForEvents(1, &changed));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    expect(queue, sum, 15);
}

static void gate_never_opens(void)
{
    cl_command_queue queue = case_queue(IN_ORDER), other = case_queue(IN_ORDER);
    cl_mem sum = filled(0, SIZE, 1), idle = filled(0, SIZE, 5);
    add_to(queue, idle, idle, user_event());
    add_to(other, sum, sum, NULL);
    expect(other, sum, 2);
    /* Some drivers wait for their commands in their exit handlers. */
    _exit(0);
}

/* More is held back than the layer likes to have pending. */
static void gate_opens_late(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem sum = filled(0, SIZE, 0), large = filled(0, LARGE, 1);
    cl_event gate = user_event();
    for (int i = 0; i < 40; i++)
        add_to(queue, sum, large, gate);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    expect(queue, sum, 40);
}

static cl_mem image_with(cl_mem_flags flags, cl_image_desc shape, cl_int value)
{
    cl_int status;
    cl_mem image = clCreateImage(context, flags | CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_UNSIGNED_INT32}, &shape,
                                 words_of(SIZE, value), &status);
    CHECK(status);
    return image;
}

static void images(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel look = case_kernel(program, "look");
    cl_mem sum = filled(0, SIZE, 0);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    set_buffer(look, 0, sum);
    set_buffer(look, 1, image_with(0, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 5, 3, .image_row_pitch = 64}, 1));
    set_buffer(look, 2, image_with(CL_MEM_HOST_NO_ACCESS, (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 4, 3, .image_depth = 2}, 2));
    set_buffer(look, 3, image_with(0, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 8, .image_array_size = 4}, 3));
    CHECK(clSetKernelArg(look, 4, sizeof sampler, &sampler));
    launch(queue, look, 1, NULL);
    expect(queue, sum, 6);
}

static void svm(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    char *sum = coarse_svm(SIZE), *outer = coarse_svm(2 * SIZE), *named = coarse_svm(64);
    fill_svm(queue, sum, SIZE, fill_svm(queue, outer, 2 * SIZE, fill_svm(queue, named, 64, NULL)));
    CHECK(clSetKernelArgSVMPointer(add, 0, sum));
    CHECK(clSetKernelArgSVMPointer(add, 1, outer + SIZE));
    CHECK(clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof named, &named));
    launch(queue, add, ITEMS, NULL);
    launch(queue, add, ITEMS, NULL);
    CHECK(clFinish(queue));
}

/* The launch may reach every block, and one that it does not use is freed while it waits. */
static void usm(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    char *sum = device_usm(SIZE), *unused = device_usm(LARGE);
    fill_usm(queue, sum, SIZE, fill_usm(queue, unused, LARGE, NULL));
    CHECK(clFinish(queue));
    CHECK(LOAD(clSetKernelArgMemPointerINTEL)(add, 0, sum));
    CHECK(LOAD(clSetKernelArgMemPointerINTEL)(add, 1, sum));
    CHECK(clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    cl_event gate = user_event();
    launch(queue, add, ITEMS, gate);
    CHECK(LOAD(clMemFreeINTEL)(context, unused));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    CHECK(LOAD(clMemFreeINTEL)(context, unused) == CL_SUCCESS);
}

static void svm_freed_by_a_command(void)
{
    cl_command_queue queue = case_queue(IN_ORDER), other = case_queue(IN_ORDER);
    char *sum = coarse_svm(SIZE);
    void *unused = coarse_svm(40 * LARGE);
    fill_svm(queue, sum, SIZE, NULL);
    CHECK(clFinish(queue));
    CHECK(clSetKernelArgSVMPointer(add, 0, sum) || clSetKernelArgSVMPointer(add, 1, sum));
    CHECK(clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof unused, &unused));
    cl_event gate = user_event();
    launch(queue, add, ITEMS, gate);
    CHECK(clEnqueueSVMFree(other, 1, &unused, NULL, NULL, 0, NULL, NULL) || clFinish(other));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue));
}

/* Nobody opens the gate for launches that the driver has refused. */
static void refused_behind_a_gate(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem sum = filled(0, SIZE, 1);
    cl_event gate = user_event();
    set_buffer(add, 0, sum);
    CHECK(!clEnqueueNDRangeKernel(queue, add, 1, NULL, AT(ITEMS), NULL, AFTER(gate), NULL));
    set_buffer(add, 1, sum);
    CHECK(!clEnqueueNDRangeKernel(queue, add, 1, NULL, AT(1 << 24), AT(1 << 24), AFTER(gate), NULL));
    expect(queue, sum, 1);
}

static void command_buffer(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_command_buffer_khr batch = batch_for(queue);
    cl_mem sum = filled(0, SIZE, 1);
    set_buffer(add, 0, sum);
    set_buffer(add, 1, filled(0, 2 * SIZE, 2));
    record_launch(batch, add);
    finalize(batch);
    for (int i = 0; i < 2; i++) {
        replay(batch, NULL);
        CHECK(clFinish(queue));
    }
    expect(queue, sum, 5);
}

static void command_buffer_on_two_queues(void)
{
    cl_command_queue queues[] = {case_queue(IN_ORDER), case_queue(IN_ORDER)};
    case_require_extension("cl_khr_command_buffer_multi_device");
    cl_int status;
    cl_command_buffer_khr batch = LOAD(clCreateCommandBufferKHR)(2, queues, NULL, &status);
    case_require(status == CL_SUCCESS, "command buffers on two queues");
    cl_mem sum = filled(0, SIZE, 1);
    set_buffer(add, 0, sum);
    set_buffer(add, 1, filled(0, LARGE, 2));
    CHECK(LOAD(clCommandNDRangeKernelKHR)(batch, queues[1], NULL, add, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL, NULL));
    finalize(batch);
    for (int i = 0; i < 2; i++)
        CHECK(clWaitForEvents(1, (cl_event[]){replay(batch, NULL)}));
    expect(queues[0], sum, 5);
}

static void crash(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    add = case_kernel(program, "crash");
    add_to(queue, filled(0, SIZE, 1), filled(0, LARGE, 9), NULL);
    clFinish(queue);
}

static void repeats(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem sum = filled(0, SIZE, 0), large = filled(0, LARGE, 1);
    for (int i = 0; i < 200; i++)
        CHECK(clReleaseEvent(add_to(queue, sum, large, NULL)));
    expect(queue, sum, 200);
    /* A driver may let go of a buffer a little after its commands have ended. */
    for (int i = 0; i < 1000 && references_to(large) > 1; i++)
        usleep(1000);
    CHECK(references_to(large) != 1);
}

/* Each launch has new data, and the last one overruns by an index from it. Prints the most disk
 * that the run's private folder has taken. */
static void stream(void)
{
    enum { LAUNCHES = 100 };
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel pick = case_kernel(program, "pick");
    cl_mem large = buffer_with(0, 2 * LARGE, NULL);
    set_buffer(pick, 0, filled(0, (LAUNCHES - 1) * sizeof(cl_int), 0));
    set_buffer(pick, 1, large);
    glob_t files = {0};
    char pattern[PATH_MAX];
    struct stat status;
    long most = 0;
    snprintf(pattern, sizeof pattern, "%s/*.data", getenv("CLRACE_DATA_FOLDER"));
    for (int i = 0; i < LAUNCHES; i++) {
        launch(queue, pick, 1, set_to(queue, large, i, NULL));
        CHECK(clFinish(queue));
        CHECK((!files.gl_pathc && glob(pattern, 0, NULL, &files)) || stat(*files.gl_pathv, &status));
        most = MAX(most, status.st_blocks * S_BLKSIZE);
    }
    printf("%ld\n", most);
    globfree(&files);
}

static void too_large(void)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem sum = filled(0, SIZE, 0);
    add_to(queue, sum, buffer_with(0, 100 * LARGE, NULL), NULL);
    add_to(queue, sum, filled(0, SIZE, 1), set_to(queue, sum, 0, NULL));
    expect(queue, sum, 1);
}

int main(int count, char **arguments)
{
#define SCENARIO(name) \
    {                  \
#name, name    \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(buffers),
                     SCENARIO(gated_in_order),
                     SCENARIO(out_of_order),
                     SCENARIO(gate_never_opens),
                     SCENARIO(gates_fail),
                     SCENARIO(gate_opens_late),
                     SCENARIO(images),
                     SCENARIO(svm),
                     SCENARIO(usm),
                     SCENARIO(svm_freed_by_a_command),
                     SCENARIO(refused_behind_a_gate),
                     SCENARIO(command_buffer),
                     SCENARIO(crash),
                     SCENARIO(repeats),
                     SCENARIO(stream),
                     SCENARIO(too_large),
                     SCENARIO(gated_out_of_order),
                     SCENARIO(command_buffer_on_two_queues)};
    case_start(2, (char *[]){arguments[0], (char[]){"fixed"}});
    program = case_program(source, "");
    add = case_kernel(program, "add");
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
