/* Contexts, and the facts about their devices. */
#include "calls/callback.h"
#include "calls/query.h"
#include "calls/signature.h"

#include <string.h>

enum { DEEPEST_PARTITION = 16 };

static uint64_t device_number(uint64_t device, cl_device_info parameter, size_t size)
{
    return query_number(GETTER(clGetDeviceInfo), device, parameter, size);
}

static struct trace_bytes device_text(struct call *call, uint64_t device, cl_device_info parameter)
{
    return query_text(call, GETTER(clGetDeviceInfo), device, parameter);
}

static uint64_t root_of(uint64_t device)
{
    for (int depth = 0; depth < DEEPEST_PARTITION; depth++) {
        uint64_t parent = device_number(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id));
        if (!parent)
            break;
        device = parent;
    }
    return device;
}

static struct trace_bytes features_of(struct call *call, uint64_t device)
{
    struct trace_bytes list =
        query_bytes(call, GETTER(clGetDeviceInfo), device, CL_DEVICE_OPENCL_C_FEATURES);
    const cl_name_version *features = list.data;
    char *text = call_allocate(call, list.size);
    size_t length = 0;
    for (size_t i = 0; text && i < list.size / sizeof *features; i++) {
        size_t name_length = strnlen(features[i].name, sizeof features[i].name);
        memcpy(text + length, features[i].name, name_length);
        length += name_length;
        text[length++] = ' ';
    }
    return (struct trace_bytes){text, length ? length - 1 : 0};
}

static struct trace_bytes driver_of(struct call *call, uint64_t platform, uint64_t device)
{
    struct trace_bytes first = device_text(call, device, CL_DRIVER_VERSION);
    struct trace_bytes second =
        query_text(call, GETTER(clGetPlatformInfo), platform, CL_PLATFORM_VERSION);
    size_t size = first.size + strlen(", ") + second.size;
    char *text = call_allocate(call, size);
    if (text)
        memcpy(mempcpy(mempcpy(text, first.data, first.size), ", ", strlen(", ")), second.data,
               second.size);
    return (struct trace_bytes){text, text ? size : 0};
}

static bool has_system_svm(uint64_t device)
{
    return device_number(device, CL_DEVICE_SVM_CAPABILITIES, sizeof(cl_bitfield)) &
               CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ||
           device_number(device, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL,
                         sizeof(cl_bitfield));
}

/* Every device of a queue or a build has been given to a context or split from another before, and
 * by then the driver has vouched for the handle. */
static void note_device(struct call *call, uint64_t device)
{
    uint64_t platform = device_number(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id));
    struct trace_record note = {.kind = TRACE_DEVICE};
    note.device = (struct trace_device){
        .device = device,
        .root = root_of(device),
        .address_bits = (uint32_t)device_number(device, CL_DEVICE_ADDRESS_BITS, sizeof(cl_uint)),
        .has_images = device_number(device, CL_DEVICE_IMAGE_SUPPORT, sizeof(cl_bool)),
        .has_system_svm = has_system_svm(device),
        .name = device_text(call, device, CL_DEVICE_NAME),
        .platform = query_text(call, GETTER(clGetPlatformInfo), platform, CL_PLATFORM_NAME),
        .version = device_text(call, device, CL_DEVICE_VERSION),
        .c_version = device_text(call, device, CL_DEVICE_OPENCL_C_VERSION),
        .extensions = device_text(call, device, CL_DEVICE_EXTENSIONS),
        .driver = driver_of(call, platform, device),
        .features = features_of(call, device)};
    record_note(&note);
}

static cl_context context_created(struct call *call, cl_context context)
{
    if (call_created(call, context) && record_is_on()) {
        struct trace_words devices =
            query_words(call, GETTER(clGetContextInfo), word(context), CL_CONTEXT_DEVICES);
        for (size_t i = 0; i < devices.count; i++)
            note_device(call, devices.items[i]);
    }
    return context;
}

cl_context on_create_context(const cl_context_properties *properties, cl_uint device_count,
                             const cl_device_id *devices, __typeof__(run_context_callback) *notify,
                             void *user_data, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    call_enter_create(&call, TRACE_OBJECT_CONTEXT, NULL);
    struct closure *closure = closure_lasting(&call, notify, user_data);
    return context_created(&call, NEXT(clCreateContext)(properties, device_count, devices,
                                                        closure ? run_context_callback : notify,
                                                        closure ? closure : user_data,
                                                        call_errcode(&call, errcode)));
}

cl_context on_create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                       __typeof__(run_context_callback) *notify, void *user_data,
                                       cl_int *errcode)
{
    CALL(TRACE_CREATE);
    call_enter_create(&call, TRACE_OBJECT_CONTEXT, NULL);
    struct closure *closure = closure_lasting(&call, notify, user_data);
    return context_created(&call, NEXT(clCreateContextFromType)(
                                      properties, type, closure ? run_context_callback : notify,
                                      closure ? closure : user_data, call_errcode(&call, errcode)));
}

cl_int on_create_sub_devices(cl_device_id device, const cl_device_partition_property *properties,
                             cl_uint capacity, cl_device_id *devices, cl_uint *count)
{
    CALL(TRACE_OTHER);
    signature_describe(&call, (const uint64_t[]){word(device), word(properties), capacity,
                                                 word(devices), word(count)});
    call_enter(&call);
    cl_uint own_count = 0;
    count = count || !devices ? count : &own_count;
    cl_int status = NEXT(clCreateSubDevices)(device, properties, capacity, devices, count);
    if (status == CL_SUCCESS && devices && record_is_on())
        for (cl_uint i = 0; i < *count && i < capacity; i++)
            note_device(&call, word(devices[i]));
    return call_status(&call, status);
}
