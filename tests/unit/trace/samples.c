#include "samples.h"

#include "base/array.h"

#define TEXT(literal)                \
    {                                \
        literal, sizeof(literal) - 1 \
    }
#define WORDS(array)           \
    {                          \
        array, COUNT_OF(array) \
    }
#define RECORD(kind, ...) (&(const struct trace_record){kind, .function = __VA_ARGS__})
#define REGIONS(array) .regions = (array), .region_count = COUNT_OF(array)

enum { CONTEXT = 0x100, QUEUE, BUFFER, IMAGE, PROGRAM, KERNEL, EVENT, RECORDING, DEVICE };

static const uint64_t words[] = {0, 127, 128, UINT64_MAX};
static const uint64_t events[] = {EVENT}, queues[] = {QUEUE}, programs[] = {PROGRAM};
static const struct trace_handle uses[] = {{TRACE_OBJECT_KERNEL, KERNEL},
                                           {TRACE_OBJECT_SEMAPHORE, 0x7fffffffffff}};
static const struct trace_knowledge knowledge[] = {{2, 5, 3}, {3, 9, 0}};
static const struct trace_region range[] = {
    {TRACE_IN_BUFFER, true, BUFFER, {16}, {32, 1, 1}, 0, 0, 0}};
static const struct trace_region boxes[] = {
    {TRACE_IN_IMAGE, false, IMAGE, {1, 2, 3}, {4, 5, 6}, 0, 0, 2},
    {TRACE_IN_POINTER, true, 0x7000, {7, 8, 9}, {16, 5, 6}, 64, 1024, 0}};

/* What tests/formats/version-1.clrace holds, so these never change. */
static const struct trace_record *const first_records[] = {
    RECORD(TRACE_OTHER, "clGetKernelInfo", .status = -48, .uses = uses, .use_count = COUNT_OF(uses),
           .other = {WORDS(words)}),
    RECORD(TRACE_UNMODELLED, "clEnqueueSomethingEXT", .stack = SAMPLE_STACK),
    RECORD(TRACE_DEVICE, "",
           .device = {DEVICE, DEVICE + 1, 64, true, true, TEXT("device"), TEXT("platform"),
                      TEXT("OpenCL 3.0"), TEXT("OpenCL C 1.2"), TEXT("cl_khr_fp64"),
                      .features = TEXT("__opencl_c_images")}),
    RECORD(TRACE_CREATE, "clCreateContext", .create = {.object = {TRACE_OBJECT_CONTEXT, CONTEXT}}),
    RECORD(TRACE_CREATE, "clCreateCommandQueue",
           .create = {{TRACE_OBJECT_QUEUE, QUEUE}, CONTEXT, .queue = {DEVICE, 3}}),
    RECORD(TRACE_CREATE, "clCreateSubBuffer",
           .create = {{TRACE_OBJECT_MEMORY, BUFFER},
                      .memory = {TRACE_SUB_BUFFER, 4, 64, .parent = 0x200, .origin = 128}}),
    RECORD(TRACE_CREATE, "clCreateImage",
           .create = {{TRACE_OBJECT_MEMORY, IMAGE},
                      CONTEXT,
                      .memory = {TRACE_IMAGE, 8, 0, 0, 0, 0x9000, 0x10f2, 4, 3, 40, 30, 20, 10, 160,
                                 .slice_pitch = 4800}}),
    RECORD(TRACE_CREATE, "clSharedMemAllocINTEL",
           .create = {{TRACE_OBJECT_ALLOCATION, 0x8000},
                      CONTEXT,
                      .allocation = {TRACE_USM_SHARED, .size = 99}}),
    RECORD(TRACE_CREATE, "clCreateProgramWithIL",
           .create = {{TRACE_OBJECT_PROGRAM, PROGRAM},
                      CONTEXT,
                      .program = {TRACE_FROM_IL, TEXT("\3\2#\7\0\377"), .hashes = WORDS(words)}}),
    RECORD(TRACE_SPECIALIZE, "clSetProgramSpecializationConstant",
           .specialize = {PROGRAM, 5, TEXT("ab")}),
    RECORD(TRACE_BUILD, "clCompileProgram",
           .build = {TRACE_COMPILE, PROGRAM, DEVICE, true, TEXT("-DN=1"), TEXT("project"),
                     WORDS(programs), .header_names = TEXT("a.h\0")}),
    RECORD(TRACE_QUERY_BINARIES, "clGetProgramInfo",
           .query_binaries = {PROGRAM, .hashes = WORDS(words)}),
    RECORD(TRACE_CREATE, "clCloneKernel",
           .create = {{TRACE_OBJECT_KERNEL, KERNEL}, .kernel = {PROGRAM, 0x300, TEXT("scale")}}),
    RECORD(TRACE_CREATE, "clCreateUserEvent",
           .create = {{TRACE_OBJECT_EVENT, EVENT}, CONTEXT, .is_user_event = true}),
    RECORD(TRACE_CREATE, "clCreateCommandBufferKHR",
           .create = {{TRACE_OBJECT_COMMAND_BUFFER, RECORDING}, .queues = WORDS(queues)}),
    RECORD(TRACE_RETAIN, "clRetainKernel", .reference = {{TRACE_OBJECT_KERNEL, KERNEL}, false}),
    RECORD(TRACE_RELEASE, "clMemBlockingFreeINTEL",
           .reference = {{TRACE_OBJECT_ALLOCATION, 0x8000}, true}),
    RECORD(
        TRACE_QUERY_HANDLES, "clGetEventInfo",
        .query_handles = {{TRACE_OBJECT_EVENT, EVENT}, 0x11d0, TRACE_OBJECT_QUEUE, WORDS(queues)}),
    RECORD(TRACE_SET_ARG, "clSetKernelArgSVMPointer", .overlapped = true,
           .set_arg = {KERNEL, 2, TRACE_ARG_POINTER, 8, TEXT("\0\x80\0\0\0\0\0\0")}),
    RECORD(TRACE_SET_ARG, "clSetKernelArg",
           .set_arg = {KERNEL, 0, TRACE_ARG_VALUE, 8, TEXT("a handle")}),
    RECORD(TRACE_SET_ARG, "clSetKernelArg",
           .set_arg = {KERNEL, 300, TRACE_ARG_VALUE, 3, TEXT("abc")}),
    RECORD(TRACE_SET_ARG, "clSetKernelArg", .status = -51,
           .set_arg = {KERNEL, 1, TRACE_ARG_VALUE, 4, TEXT("")}),
    RECORD(TRACE_SET_EXEC_INFO, "clSetKernelExecInfo",
           .set_exec_info = {KERNEL, 0x11b6, WORDS(words)}),
    RECORD(TRACE_SET_QUEUE_ORDER, "clSetCommandQueueProperty", .set_queue_order = {QUEUE, true}),
    RECORD(TRACE_ENQUEUE, "clEnqueueNDRangeKernel", .stack = SAMPLE_STACK,
           .enqueue = {TRACE_LAUNCH, QUEUE, .waits = WORDS(events), .event = 0x400,
                       .object = KERNEL, .geometry = {3, {1, 2, 3}, {40, 50, 60}, {4, 5, 6}}}),
    RECORD(TRACE_ENQUEUE, "clCommandNDRangeKernelKHR",
           .enqueue = {TRACE_LAUNCH, 0, RECORDING, .event = 1, .object = KERNEL,
                       .geometry = {1, {0}, {9, 1, 1}, {0}}}),
    RECORD(TRACE_ENQUEUE, "clEnqueueReadImage",
           .enqueue = {TRACE_TRANSFER, QUEUE, .blocking = true, REGIONS(boxes)}),
    RECORD(
        TRACE_ENQUEUE, "clEnqueueMapBuffer",
        .enqueue = {TRACE_MAP, QUEUE, REGIONS(range), .mapped_pointer = 0xa000, .mapped_size = 32}),
    RECORD(TRACE_ENQUEUE, "clEnqueueUnmapMemObject",
           .enqueue = {TRACE_UNMAP, QUEUE, .object = BUFFER, .mapped_pointer = 0xa000}),
    RECORD(TRACE_ENQUEUE, "clEnqueueNativeKernel",
           .enqueue = {TRACE_NATIVE_KERNEL, QUEUE, .callback = 2}),
    RECORD(TRACE_ENQUEUE, "clEnqueueSignalSemaphoresKHR",
           .enqueue = {TRACE_SIGNAL_SEMAPHORES, QUEUE, .semaphores = WORDS(words)}),
    RECORD(TRACE_CHANGE_COMMAND_BUFFER, "clUpdateMutableCommandsKHR",
           .change_command_buffer = {RECORDING, true}),
    RECORD(TRACE_REGISTER_CALLBACK, "clSetEventCallback",
           .register_callback = {1, TRACE_ON_EVENT, {TRACE_OBJECT_EVENT, EVENT}, 2}),
    RECORD(TRACE_SET_USER_EVENT, "clSetUserEventStatus", .event_status = {EVENT, INT32_MIN}),
    RECORD(TRACE_CALLBACK, "", .callback = {2, TRACE_AS_COMMAND, {TRACE_OBJECT_QUEUE, QUEUE}, -5}),
    RECORD(TRACE_FLUSH, "clFlush", .queue = QUEUE),
    RECORD(TRACE_POLL, "clGetEventInfo", .event_status = {EVENT, 3}),
    RECORD(TRACE_WAIT, "clWaitForEvents", .events = WORDS(events)),
    RECORD(TRACE_FINISH, "clFinish", .queue = QUEUE),
    RECORD(TRACE_SYNC, "", .sync = {knowledge, .count = COUNT_OF(knowledge)}),
    RECORD(TRACE_LOAN, "", .loan = {1, 2400, TRACE_LOAN_OFF_STACK, 0x7000, 16}),
    RECORD(TRACE_NAME, "", .name = {BUFFER, TEXT("samples")}),
    RECORD(TRACE_THREAD_END, "", .stack = 0),
};

/* The kinds and fields that format 2 added. */
static const struct trace_record *const second_records[] = {
    RECORD(TRACE_ACCESS, "",
           .access = {1, 2400, TRACE_READ_MAPPING, TRACE_STORED, 0x7000, 16, TEXT("read")}),
    RECORD(TRACE_DEVICE, "", .device = {DEVICE, DEVICE, .driver = TEXT("7.1, OpenCL 3.0")}),
    RECORD(TRACE_CREATE, "clCreateProgramWithBinary",
           .create = {{TRACE_OBJECT_PROGRAM, PROGRAM},
                      CONTEXT,
                      .program = {TRACE_FROM_BINARY, .devices = WORDS(words),
                                  .files_read = TEXT("/a.cl\0"), .is_left_out = true}}),
    RECORD(
        TRACE_BUILD, "clBuildProgram",
        .build = {TRACE_BUILD_ALL, PROGRAM, .devices = WORDS(words), .environment = TEXT("A=1\0")}),
    RECORD(TRACE_QUERY_BINARIES, "clGetProgramInfo",
           .query_binaries = {PROGRAM, .devices = WORDS(words)}),
    RECORD(TRACE_CREATE, "clCreateBuffer",
           .create = {{TRACE_OBJECT_MEMORY, 0x9100},
                      .memory = {.size = 64, .copied_pointer = 0x7000, .has_properties = true}}),
    RECORD(TRACE_CREATE, "clSVMAlloc",
           .create = {{TRACE_OBJECT_ALLOCATION, 0x9200}, .allocation = {TRACE_SVM_FINE, 64, true}}),
    RECORD(TRACE_ENQUEUE, "clEnqueueMapImage",
           .enqueue = {TRACE_MAP, QUEUE, .mapped_pointer = 0x7000, .mapped_size = 64,
                       .mapped_pitches = {16, 32}}),
    RECORD(TRACE_THREAD_BEGIN, "", .thread_begin = {1022, 50}),
    RECORD(TRACE_SYNC, "", .sync = {.defines = 2, .recalls = 1, .has_slept = true}),
    RECORD(TRACE_ENQUEUE, "clEnqueueTask",
           .enqueue = {TRACE_LAUNCH, QUEUE, .object = KERNEL, .capture = 4096}),
    RECORD(TRACE_ENQUEUE, "clEnqueueNDRangeKernel", .stack = SAMPLE_STACK,
           .enqueue = {TRACE_LAUNCH, QUEUE, .event = 0x500, .object = KERNEL,
                       .geometry = {3, {1, 2, 3}, {40, 50, 60}, {4, 5, 6}}}),
    RECORD(TRACE_SET_ARG, "clSetKernelArg", .latest_ns = 1,
           .set_arg = {KERNEL, 1, TRACE_ARG_VALUE, 4, TEXT("word")}),
    RECORD(TRACE_FLUSH, "clFlush", .queue = QUEUE),
    RECORD(TRACE_SET_ARG, "clSetKernelArg", .latest_ns = 1,
           .set_arg = {KERNEL, 0, TRACE_ARG_VALUE, 8, TEXT("a handle")}),
    RECORD(TRACE_FINISH, "clFinish", .queue = QUEUE),
};

size_t samples_count_of_format_1(void)
{
    return COUNT_OF(first_records);
}

size_t samples_count(void)
{
    return COUNT_OF(first_records) + COUNT_OF(second_records);
}

void samples_get(size_t index, struct trace_record *record)
{
    size_t firsts = COUNT_OF(first_records);
    memcpy(record, index < firsts ? first_records[index] : second_records[index - firsts],
           sizeof *record);
    record->actor = 1;
    record->thread = 4711;
    record->entry_ns = 100 * (index + 1);
    /* A set without a time lies between the return before it and the entry after it. */
    if (record->latest_ns) {
        record->latest_ns = record->entry_ns + 100;
        record->entry_ns = 100 * index + index;
    }
    bool takes_time = record->kind < TRACE_FIRST_NOTE && record->kind != TRACE_SET_ARG;
    record->return_ns = record->entry_ns + (takes_time ? index : 0);
}

size_t samples_item_size(const void *items)
{
    if (items == words || items == events || items == queues || items == programs)
        return sizeof *words;
    if (items == range || items == boxes)
        return sizeof *range;
    return items == uses ? sizeof *uses : items == knowledge ? sizeof *knowledge : 1;
}

void samples_write(const char *path)
{
    static const uint64_t addresses[] = {SAMPLE_MODULE_START + 0x1234, 0x999};
    static const struct catalogue_script_frame script[] = {{TEXT("main"), TEXT("app.py"), 12}};
    struct trace_writer *writer = writer_open(path);
    writer_header(writer)->run_id = 0xfeed;
    writer_header(writer)->rank = 3;
    writer_add_module(writer, &(struct catalogue_module){TEXT("app"), TEXT("\1\2\3"),
                                                         SAMPLE_MODULE_START - 0x1000,
                                                         SAMPLE_MODULE_START, SAMPLE_MODULE_END});
    writer_add_stack(writer,
                     &(struct catalogue_stack){SAMPLE_STACK, WORDS(addresses), true, script, 1});
    for (size_t i = 0; i < samples_count(); i++) {
        struct trace_record record;
        samples_get(i, &record);
        writer_add(writer, &record);
    }
    writer_close(writer);
}
