#include "calls/callback.h"
#include "calls/kernel_files.h"
#include "calls/query.h"

#include <clrace/build_variables.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(TRACE_MAX_CODE <= FORMAT_MAX_RECORD / 2, "code leaves room in its record");

static void enter_program(struct call *call, cl_context context, enum trace_program_origin origin)
{
    call->record.create.program.origin = origin;
    char *files = call_allocate(call, KERNEL_FILES_ROOM);
    call->record.create.program.files_read =
        (struct trace_bytes){files, files ? kernel_files_list(files) : 0};
    call_enter_create(call, TRACE_OBJECT_PROGRAM, context);
}

static size_t length_of(const char *const *strings, const size_t *lengths, size_t index)
{
    if (!strings[index])
        return 0;
    return lengths && lengths[index] ? lengths[index] : strlen(strings[index]);
}

/* With `keep_ends`, a NUL follows each string. There is no data only if they do not fit. */
static struct trace_bytes join(struct call *call, const char *const *strings, const size_t *lengths,
                               size_t count, bool keep_ends)
{
    size_t size = 0;
    for (size_t i = 0; strings && i < count; i++)
        size += length_of(strings, lengths, i) + keep_ends;
    if (!size)
        return (struct trace_bytes){"", 0};
    char *text = size <= TRACE_MAX_CODE ? call_allocate(call, size) : NULL, *end = text;
    for (size_t i = 0; text && i < count; i++) {
        if (strings[i])
            end = mempcpy(end, strings[i], length_of(strings, lengths, i));
        if (keep_ends)
            *end++ = '\0';
    }
    return (struct trace_bytes){text, text ? size : 0};
}

cl_program on_create_from_source(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_program(&call, context, TRACE_FROM_SOURCE);
    cl_program program = NEXT(clCreateProgramWithSource)(context, count, strings, lengths,
                                                         call_errcode(&call, errcode));
    if (call_created(&call, program) && record_is_on()) {
        call.record.create.program.code = join(&call, strings, lengths, count, false);
        call.record.create.program.is_left_out = !call.record.create.program.code.data;
    }
    return program;
}

cl_program on_create_from_il(cl_context context, const void *il, size_t size, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_program(&call, context, TRACE_FROM_IL);
    cl_program program =
        NEXT(clCreateProgramWithIL)(context, il, size, call_errcode(&call, errcode));
    if (call_created(&call, program) && il && size <= TRACE_MAX_CODE)
        call.record.create.program.code = (struct trace_bytes){il, size};
    call.record.create.program.is_left_out = size > TRACE_MAX_CODE;
    return program;
}

cl_program on_create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                 const size_t *sizes, const unsigned char **binaries,
                                 cl_int *statuses, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_program(&call, context, TRACE_FROM_BINARY);
    cl_program program = NEXT(clCreateProgramWithBinary)(context, count, devices, sizes, binaries,
                                                         statuses, call_errcode(&call, errcode));
    if (call_created(&call, program) && record_is_on()) {
        call.record.create.program.hashes =
            call_hash_binaries(&call, (const void *const *)binaries, sizes, count);
        call.record.create.program.devices = call_copy_words(&call, devices, count);
    }
    return program;
}

cl_program on_create_from_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                   const char *names, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_program(&call, context, TRACE_FROM_BUILT_IN);
    cl_program program = NEXT(clCreateProgramWithBuiltInKernels)(context, count, devices, names,
                                                                 call_errcode(&call, errcode));
    call_created(&call, program);
    return program;
}

cl_int on_specialize(cl_program program, cl_uint constant, size_t size, const void *value)
{
    CALL(TRACE_SPECIALIZE);
    call.record.specialize =
        (struct trace_specialize){.program = word(program), .constant = constant};
    call_enter(&call);
    cl_int status = NEXT(clSetProgramSpecializationConstant)(program, constant, size, value);
    if (status == CL_SUCCESS && value) {
        call.record.specialize.value = (struct trace_bytes){value, size};
        call_restate(&call);
    }
    return call_status(&call, status);
}

/* What a build, a compile and a link have in common. */
struct build {
    enum trace_build_step step;
    cl_program program;
    cl_context context;
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options;
    cl_uint input_count;
    const cl_program *inputs;
    const char **header_names;
    /* These two are replaced by what the driver is to be given. */
    __typeof__(run_build_callback) *notify;
    void *user_data;
};

static void read_strings(struct call *call, const struct build *build)
{
    struct trace_build *record = &call->record.build;
    record->options = join(call, &build->options, NULL, 1, false);
    record->header_names = join(call, build->header_names, NULL, record->inputs.count, true);
}

static struct trace_bytes working_directory(struct call *call)
{
    int saved_errno = errno;
    char *directory = call_allocate(call, PATH_MAX);
    size_t length = directory && getcwd(directory, PATH_MAX) ? strlen(directory) : 0;
    errno = saved_errno;
    return (struct trace_bytes){directory, length};
}

static struct trace_bytes driver_variables(struct call *call)
{
    enum { PARTS = 4 };
    const char *parts[PARTS * BUILD_VARIABLE_COUNT];
    size_t lengths[PARTS * BUILD_VARIABLE_COUNT] = {0}, count = 0;
    for (size_t i = 0; i < BUILD_VARIABLE_COUNT; i++) {
        const char *name = build_variables[i].name, *value = getenv(name);
        if (!value)
            continue;
        memcpy(parts + count, (const char *[PARTS]){name, "=", value, ""}, PARTS * sizeof *parts);
        count += PARTS;
        lengths[count - 1] = 1; /* the NUL */
    }
    return join(call, parts, lengths, count, false);
}

static struct trace_words all_devices(struct call *call, const struct build *build)
{
    return build->context ? query_words(call, GETTER(clGetContextInfo), word(build->context),
                                        CL_CONTEXT_DEVICES)
                          : query_words(call, GETTER(clGetProgramInfo), word(build->program),
                                        CL_PROGRAM_DEVICES);
}

/* A callback may release the program and free the strings before the call returns, so what is
 * needed of them is then taken beforehand. */
static void enter_build(struct call *call, struct build *build)
{
    struct trace_build *record = &call->record.build;
    record->step = build->step;
    record->program = word(build->program);
    record->devices = call_copy_words(call, build->devices, build->device_count);
    record->environment = driver_variables(call);
    record->blocking = !build->notify;
    record->inputs = call_copy_words(call, build->inputs, build->input_count);
    record->directory = working_directory(call);
    call_use(call, TRACE_OBJECT_CONTEXT, word(build->context));
    if (!record->blocking)
        read_strings(call, build);
    call_enter(call);
    if (!record->devices.count && record_is_on())
        record->devices = all_devices(call, build);
    record->device = record->devices.count ? record->devices.items[0] : 0;
    struct closure *closure = closure_lasting(call, build->notify, build->user_data);
    if (closure) {
        build->notify = run_build_callback;
        build->user_data = closure;
    }
}

static cl_int build_done(struct call *call, const struct build *build, cl_int status)
{
    bool driver_read_strings = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
                               status == CL_COMPILE_PROGRAM_FAILURE ||
                               status == CL_LINK_PROGRAM_FAILURE;
    if (driver_read_strings && call->record.build.blocking)
        read_strings(call, build);
    call_restate(call);
    return call_status(call, status);
}

cl_int on_build(cl_program program, cl_uint device_count, const cl_device_id *devices,
                const char *options, __typeof__(run_build_callback) *notify, void *user_data)
{
    CALL(TRACE_BUILD);
    struct build build = {
        TRACE_BUILD_ALL,       program, NULL, device_count, devices, options, .notify = notify,
        .user_data = user_data};
    enter_build(&call, &build);
    return build_done(&call, &build,
                      NEXT(clBuildProgram)(program, device_count, devices, options, build.notify,
                                           build.user_data));
}

cl_int on_compile(cl_program program, cl_uint device_count, const cl_device_id *devices,
                  const char *options, cl_uint header_count, const cl_program *headers,
                  const char **header_names, __typeof__(run_build_callback) *notify,
                  void *user_data)
{
    CALL(TRACE_BUILD);
    struct build build = {TRACE_COMPILE, program, NULL,         device_count, devices,  options,
                          header_count,  headers, header_names, notify,       user_data};
    enter_build(&call, &build);
    return build_done(&call, &build,
                      NEXT(clCompileProgram)(program, device_count, devices, options, header_count,
                                             headers, header_names, build.notify, build.user_data));
}

cl_program on_link(cl_context context, cl_uint device_count, const cl_device_id *devices,
                   const char *options, cl_uint input_count, const cl_program *inputs,
                   __typeof__(run_build_callback) *notify, void *user_data, cl_int *errcode)
{
    CALL(TRACE_BUILD);
    struct build build = {TRACE_LINK,  NULL,   context, device_count, devices,  options,
                          input_count, inputs, NULL,    notify,       user_data};
    enter_build(&call, &build);
    cl_program program =
        NEXT(clLinkProgram)(context, device_count, devices, options, input_count, inputs,
                            build.notify, build.user_data, call_errcode(&call, errcode));
    call.record.build.program = word(program);
    build_done(&call, &build, *call.errcode);
    return program;
}
