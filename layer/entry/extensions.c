/* The pointers of extension functions lead straight into the driver, so each is replaced. */
#include "calls/call.h"
#include "calls/query.h"
#include "entry/entrance.h"

#include <string.h>

/* From this revision of cl_khr_command_buffer on, every clCommand function takes properties. */
#define ALL_TAKE_PROPERTIES CL_MAKE_VERSION(0, 9, 5)

/* 0 if no device of the platform says. */
static cl_version command_buffer_revision(struct call *call, cl_platform_id platform)
{
    struct trace_words devices = query_platform_devices(call, platform);
    for (size_t i = 0; i < devices.count; i++) {
        struct trace_bytes list = query_bytes(call, GETTER(clGetDeviceInfo), devices.items[i],
                                              CL_DEVICE_EXTENSIONS_WITH_VERSION);
        const cl_name_version *extensions = list.data;
        for (size_t j = 0; j < list.size / sizeof *extensions; j++)
            if (strcmp(extensions[j].name, "cl_khr_command_buffer") == 0)
                return extensions[j].version;
    }
    return 0;
}

static void *replace(struct call *call, cl_platform_id platform, const char *name, void *target)
{
    call_status(call, CL_SUCCESS);
    if (!target || !name)
        return target;
    const struct entrance *known = entrance_named(name);
    struct entrance like = {.name = name};
    bool takes_properties = false;
    if (known && known->handler == (void *)on_command) {
        cl_version revision = platform ? command_buffer_revision(call, platform) : 0;
        bool always_did = known->function == FUNCTION_clCommandNDRangeKernelKHR;
        takes_properties = always_did || revision >= ALL_TAKE_PROPERTIES;
        /* With the wrong idea of its parameters we would read what are not pointers. */
        known = revision || always_did ? known : NULL;
    }
    if (known)
        like = (struct entrance){.handler = known->handler,
                                 .name = known->name,
                                 .signature = known->signature,
                                 .function = known->function,
                                 .takes_properties = takes_properties};
    return entrance_open(&like, target);
}

void *on_get_function(const char *name)
{
    CALL(TRACE_OTHER);
    uint64_t arguments[] = {word(name)};
    call.record.other.arguments = call_copy_words(&call, arguments, 1);
    call_enter(&call);
    return replace(&call, NULL, name, NEXT(clGetExtensionFunctionAddress)(name));
}

void *on_get_platform_function(cl_platform_id platform, const char *name)
{
    CALL(TRACE_OTHER);
    uint64_t arguments[] = {word(platform), word(name)};
    call.record.other.arguments = call_copy_words(&call, arguments, 2);
    call_enter(&call);
    return replace(&call, platform, name,
                   NEXT(clGetExtensionFunctionAddressForPlatform)(platform, name));
}
