/* One platform with two devices, its contexts, and the entry for the ICD loader. */
#include "driver.h"
#include <stdio.h>
#include <stdlib.h>

enum { DEVICE_COUNT = 2, UNSUPPORTED = 77, PLATFORM_SVM_TYPES = 0x0909 };

static cl_icd_dispatch dispatch;
static struct object platform = {&dispatch};
static struct object device_objects[DEVICE_COUNT] = {{&dispatch}, {&dispatch}};
static const cl_device_id devices[DEVICE_COUNT] = {(cl_device_id)&device_objects[0],
                                                   (cl_device_id)&device_objects[1]};
static const char version[] = "OpenCL 2.1 stand-in";
static const char extensions[] =
    "cl_khr_icd cl_khr_command_buffer cl_khr_external_memory cl_khr_gl_event cl_khr_gl_sharing "
    "cl_khr_image2d_from_buffer cl_khr_mipmap_image cl_khr_semaphore "
    "cl_ext_buffer_device_address cl_intel_exec_by_local_thread "
    "cl_intel_unified_shared_memory cl_standin_unknown";

void *object_new(size_t size, cl_int *status)
{
    struct object *object = calloc(1, size);
    if (!object)
        abort();
    object->dispatch = &dispatch;
    if (status)
        *status = CL_SUCCESS;
    return object;
}

cl_int answer_with(const void *value, size_t size, ANSWER_SPACE)
{
    if (answer && space < size)
        return CL_INVALID_VALUE;
    if (answer)
        memcpy(answer, value, size);
    if (answer_size)
        *answer_size = size;
    return CL_SUCCESS;
}

static cl_int get_platforms(cl_uint space, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms)
        platforms[0] = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id self, cl_platform_info name, ANSWER_SPACE)
{
    /* Coarse, fine, device, host and shared, in the bits of cl_khr_unified_svm. */
    static const cl_bitfield svm_types[] = {0x0f11, 0x1fd1, 0x0e05, 0x0ef1, 0x0ec1};
    switch (name) {
    case PLATFORM_SVM_TYPES:
        return answer_with(svm_types, sizeof svm_types, space, answer, answer_size);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return ANSWER_TEXT("stand-in");
    case CL_PLATFORM_VERSION:
        return ANSWER_TEXT(version);
    case CL_PLATFORM_EXTENSIONS:
        return ANSWER_TEXT(extensions);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return ANSWER_TEXT("STANDIN");
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_devices(cl_platform_id self, cl_device_type type, cl_uint space,
                          cl_device_id *found, cl_uint *count)
{
    for (cl_uint i = 0; i < space && i < DEVICE_COUNT; i++)
        found[i] = devices[i];
    if (count)
        *count = DEVICE_COUNT;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, ANSWER_SPACE)
{
    cl_name_version command_buffer = {command_buffer_revision(), "cl_khr_command_buffer"};
    switch (name) {
    case CL_DEVICE_NAME:
        return ANSWER_TEXT("stand-in device");
    case CL_DEVICE_VERSION:
        return ANSWER_TEXT(version);
    case CL_DEVICE_OPENCL_C_VERSION:
        return ANSWER_TEXT("OpenCL C 2.0");
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT(extensions);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return answer_with(&command_buffer, sizeof command_buffer, space, answer, answer_size);
    case CL_DEVICE_PLATFORM:
        return ANSWER(void *, &platform);
    case CL_DEVICE_PARENT_DEVICE:
        return ANSWER(cl_device_id, NULL);
    case CL_DEVICE_ADDRESS_BITS:
        return ANSWER(cl_uint, 64);
    case CL_DEVICE_IMAGE_SUPPORT:
        return ANSWER(cl_bool, CL_TRUE);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return ANSWER(cl_bitfield, CL_EXEC_KERNEL);
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
        return ANSWER(size_t, 65536);
    case CL_DEVICE_SVM_CAPABILITIES:
        return ANSWER(cl_bitfield, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                       CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                       CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    default:
        return CL_INVALID_VALUE;
    }
}

typedef void(CL_CALLBACK *context_notify)(const char *, const void *, size_t, void *);

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *chosen, context_notify notify, void *data,
                                 cl_int *status)
{
    return object_new(sizeof(struct object), status);
}

static cl_int context_info(cl_context context, cl_context_info name, ANSWER_SPACE)
{
    if (name != CL_CONTEXT_DEVICES)
        return CL_INVALID_VALUE;
    return answer_with(devices, sizeof devices, space, answer, answer_size);
}

static void *function_for_platform(cl_platform_id self, const char *name)
{
    void *function = extension_function(name);
    return function ? function : command_buffer_function(name);
}

static void unsupported(void)
{
    fputs("skipped: the stand-in driver lacks this call\n", stderr);
    exit(UNSUPPORTED);
}

__attribute__((constructor)) static void fill_dispatch(void)
{
    void (*const missing)(void) = unsupported;
    for (size_t at = 0; at < sizeof dispatch; at += sizeof missing)
        memcpy((char *)&dispatch + at, &missing, sizeof missing);
    dispatch.clGetPlatformIDs = get_platforms;
    dispatch.clGetPlatformInfo = platform_info;
    dispatch.clGetDeviceIDs = get_devices;
    dispatch.clGetDeviceInfo = device_info;
    dispatch.clCreateContext = create_context;
    dispatch.clGetContextInfo = context_info;
    dispatch.clGetExtensionFunctionAddressForPlatform = function_for_platform;
    extensions_fill_dispatch(&dispatch);
    memory_fill_dispatch(&dispatch);
    program_fill_dispatch(&dispatch);
    schedule_fill_dispatch(&dispatch);
    transfer_fill_dispatch(&dispatch);
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    static const struct extension_function for_the_loader[] = {
        LISTED(clIcdGetPlatformIDsKHR, get_platforms),
        LISTED(clGetPlatformInfo, platform_info),
        {0},
    };
    return function_named(for_the_loader, name);
}
