/* Common steps, so that a case shows only what it is about. Each command takes one event to wait
 * for, or NULL, and returns its own. None flushes. */
#ifndef STEPS_H
#define STEPS_H

#include "case.h"

enum { SIZE = 4096, HALF = SIZE / 2, ITEMS = SIZE / sizeof(cl_int) };
enum { IN_ORDER = 0, OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };

static const cl_int one = 1;

#define AFTER(event) (event) != NULL, (event) ? &(event) : NULL

static inline cl_event fill_part(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size, cl_event after)
{
    cl_event done;
    CHECK(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, offset, size, AFTER(after), &done));
    return done;
}

static inline cl_event fill(cl_command_queue queue, cl_mem buffer, cl_event after)
{
    return fill_part(queue, buffer, 0, SIZE, after);
}

static inline cl_event copy(cl_command_queue queue, cl_mem from, cl_mem to, cl_event after)
{
    cl_event done;
    CHECK(clEnqueueCopyBuffer(queue, from, to, 0, 0, SIZE, AFTER(after), &done));
    return done;
}

static inline cl_event marker(cl_command_queue queue, cl_event after)
{
    cl_event done;
    CHECK(clEnqueueMarkerWithWaitList(queue, AFTER(after), &done));
    return done;
}

static inline cl_event launch(cl_command_queue queue, cl_kernel kernel, size_t items, cl_event after)
{
    cl_event done;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, AFTER(after), &done));
    return done;
}

static inline void blocking_read(cl_command_queue queue, cl_mem buffer, cl_event after)
{
    char result[SIZE];
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, result, AFTER(after), NULL));
}

static inline void *blocking_map(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    cl_int status;
    void *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, 0, NULL, NULL, &status);
    CHECK(status);
    return view;
}

static inline void unmap(cl_command_queue queue, cl_mem memory, void *view)
{
    CHECK(clEnqueueUnmapMemObject(queue, memory, view, 0, NULL, NULL));
}

static inline void fill_and_finish(cl_command_queue queue, cl_mem buffer)
{
    fill(queue, buffer, NULL);
    CHECK(clFinish(queue));
}

static inline cl_event user_event(void)
{
    cl_int status;
    cl_event event = clCreateUserEvent(context, &status);
    CHECK(status);
    return event;
}

static inline cl_int status_of(cl_event event)
{
    cl_int state;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return state;
}

static inline cl_mem sub_buffer(cl_mem parent, size_t origin, size_t size)
{
    cl_int status;
    cl_buffer_region region = {origin, size};
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    CHECK(status);
    return part;
}

static inline cl_mem buffer_with(cl_mem_flags flags, size_t size, void *host)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, flags, size, host, &status);
    CHECK(status);
    return buffer;
}

/* Adds 1 to an element per work-item; the argument is not set. */
static inline cl_kernel bump_kernel(void)
{
    return case_kernel(case_program("kernel void bump(global int *a) { a[get_global_id(0)] += 1; }", ""), "bump");
}

static inline void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
    CHECK(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
}

static inline void require_capability(cl_device_info name, cl_bitfield wanted, const char *feature)
{
    cl_bitfield offered = 0;
    clGetDeviceInfo(device, name, sizeof offered, &offered, NULL);
    case_require(offered & wanted, feature);
}

static inline char *coarse_svm(size_t size)
{
    require_capability(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, "coarse-grained SVM");
    return clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
}

static inline char *fine_svm(size_t size)
{
    require_capability(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "fine-grained SVM");
    return clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
}

static inline cl_event fill_svm(cl_command_queue queue, void *start, size_t size, cl_event after)
{
    cl_event done;
    CHECK(clEnqueueSVMMemFill(queue, start, &one, sizeof one, size, AFTER(after), &done));
    return done;
}

static inline char *device_usm(size_t size)
{
    cl_int status;
    case_require_extension("cl_intel_unified_shared_memory");
    char *block = LOAD(clDeviceMemAllocINTEL)(context, device, NULL, size, 0, &status);
    CHECK(status);
    return block;
}

static inline cl_event fill_usm(cl_command_queue queue, void *start, size_t size, cl_event after)
{
    cl_event done;
    CHECK(LOAD(clEnqueueMemFillINTEL)(queue, start, &one, sizeof one, size, AFTER(after), &done));
    return done;
}

static inline cl_semaphore_khr binary_semaphore(void)
{
    cl_int status;
    cl_semaphore_properties_khr properties[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    case_require_extension("cl_khr_semaphore");
    cl_semaphore_khr semaphore = LOAD(clCreateSemaphoreWithPropertiesKHR)(context, properties, &status);
    case_require(status == CL_SUCCESS, "semaphore that is neither imported nor exported");
    return semaphore;
}

static inline void signal_semaphore(cl_command_queue queue, cl_semaphore_khr semaphore, cl_event after)
{
    CHECK(LOAD(clEnqueueSignalSemaphoresKHR)(queue, 1, &semaphore, NULL, AFTER(after), NULL));
}

static inline cl_event wait_semaphore(cl_command_queue queue, cl_semaphore_khr semaphore, cl_event after)
{
    cl_event done;
    CHECK(LOAD(clEnqueueWaitSemaphoresKHR)(queue, 1, &semaphore, NULL, AFTER(after), &done));
    return done;
}

/* Four bytes a pixel. */
static inline cl_mem image_of(cl_image_desc shape)
{
    cl_int status;
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    require_capability(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE, "images");
    cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, &status);
    CHECK(status);
    return image;
}

/* The fourth coordinate is the mip level of a 3D image or a 2D array. */
#define AT(...) ((const size_t[4]){__VA_ARGS__})

static inline void fill_image(cl_command_queue queue, cl_mem image, const size_t *origin, const size_t *extent)
{
    static const cl_uint colour[4] = {1, 2, 3, 4};
    CHECK(clEnqueueFillImage(queue, image, colour, origin, extent, 0, NULL, NULL));
}

static inline void blocking_read_image(cl_command_queue queue, cl_mem image, const size_t *origin, const size_t *extent)
{
    char pixels[SIZE];
    CHECK(clEnqueueReadImage(queue, image, CL_TRUE, origin, extent, 0, 0, pixels, 0, NULL, NULL));
}

/* Replaces the context by one of two devices, and gives a queue on each. */
static inline void queues_on_two_devices(cl_command_queue queues[2])
{
    cl_int status;
    cl_uint count;
    cl_device_id devices[2];
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
    case_require(count >= 2, "second device");
    context = clCreateContext(NULL, 2, devices, NULL, NULL, &status);
    CHECK(status);
    for (int i = 1; i >= 0; i--) {
        device = devices[i];
        queues[i] = case_queue(IN_ORDER);
    }
}

/* For what a real driver offers only beside another API, or gets wrong. */
static inline void require_stand_in(void)
{
    case_require_extension("cl_standin_unknown");
}

static inline pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument));
    return thread;
}

/* Runs `body` on two threads, each given an in-order queue of its own. */
static inline void on_two_threads(void *(*body)(void *))
{
    cl_command_queue queues[2] = {case_queue(IN_ORDER), case_queue(IN_ORDER)};
    pthread_t first = start_thread(body, queues[0]), second = start_thread(body, queues[1]);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}

/* The steps below stand in for a lucky sleep, without its dependence on load. A wait that never gave
 * up would be a true order, so in the racy mode the luck runs out once a schedule holds threads back. */
static inline bool by_luck_nap(int *naps)
{
    enum { NAP_US = 200, MOST_NAPS = 200 };
    usleep(NAP_US);
    return ++*naps < MOST_NAPS || !racy || !getenv("CLRACE_FORCE");
}

/* Holds the thread until the flag is set, in a way that orders nothing. */
static inline void by_luck_after(atomic_bool *flag)
{
    int naps = 0;
    while (!atomic_load_explicit(flag, memory_order_relaxed) && by_luck_nap(&naps))
        continue;
    by_luck_nap(&naps);
}

static inline void by_luck_reached(atomic_bool *flag)
{
    atomic_store_explicit(flag, true, memory_order_relaxed);
}

/* Lets one thread at a time go on, in the same unseen way. */
static inline void by_luck_enter(atomic_bool *busy)
{
    int naps = 0;
    while (atomic_exchange_explicit(busy, true, memory_order_relaxed) && by_luck_nap(&naps))
        continue;
    by_luck_nap(&naps);
}

static inline void by_luck_leave(atomic_bool *busy)
{
    atomic_store_explicit(busy, false, memory_order_relaxed);
}

#endif
