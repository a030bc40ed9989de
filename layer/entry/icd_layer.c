/* The entrance for a loader that finds this library in OPENCL_LAYERS. */
#include "entry/entrance.h"
#include "entry/loader.h"
#include "objects/driver.h"

#include <dlfcn.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

static const char layer_name[] = "clrace";

EXPORT cl_int clGetLayerInfo(cl_layer_info parameter, size_t capacity, void *value, size_t *size)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    bool is_version = parameter == CL_LAYER_API_VERSION;
    size_t needed = is_version ? sizeof version : sizeof layer_name;
    if ((!is_version && parameter != CL_LAYER_NAME) || (value && capacity < needed))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, is_version ? (const void *)&version : layer_name, needed);
    if (size)
        *size = needed;
    return CL_SUCCESS;
}

/* Two copies of this library would record each call twice. */
static bool another_copy_is_preloaded(void)
{
    __typeof__(clGetLayerInfo) *get_info = loader_symbol(RTLD_DEFAULT, "clGetLayerInfo");
    char name[sizeof layer_name] = "";
    dlerror();
    return get_info && !loader_is_this_library((void *)get_info) &&
           get_info(CL_LAYER_NAME, sizeof name, name, NULL) == CL_SUCCESS &&
           memcmp(name, layer_name, sizeof name) == 0;
}

static const size_t slots[FUNCTION_COUNT] = {
#define CORE(name, handler, signature) [FUNCTION_##name] = DRIVER_SLOT(name),
#define CORE_ANY CORE
#define CORE_3_1(name, handler, signature) \
    [FUNCTION_##name] = DRIVER_SLOT(clSetContextDestructorCallback) + 1,
#define EXTENSION(name, handler, signature)
#define EXTENSION_ANY EXTENSION
#include "calls/functions.def"
};

static cl_int initialise(cl_uint target_count, const cl_icd_dispatch *target, cl_uint *count,
                         const cl_icd_dispatch **dispatch)
{
    /* Loaders copy it at once, so a second loader in the process can be given the same. */
    static void *entries[sizeof(cl_icd_dispatch) / sizeof(void *)];
    const cl_uint capacity = sizeof entries / sizeof *entries;
    if (!target || !count || !dispatch || another_copy_is_preloaded())
        return CL_INVALID_VALUE;
    *count = target_count < capacity ? target_count : capacity;
    memcpy(entries, target, *count * sizeof *entries);
    for (enum function function = 1; entrance_of(function)->is_core; function++) {
        if (slots[function] >= *count)
            continue;
        void **entry = &entries[slots[function]];
        driver_set_function(slots[function], *entry);
        *entry = entrance_open(entrance_of(function), *entry);
    }
    *dispatch = (const cl_icd_dispatch *)entries;
    return CL_SUCCESS;
}

/* Layers have one initialiser call the other by name, which finds ours first if we are preloaded.
 */
static void *other_layers_function(const char *name)
{
    void *function = loader_probed_layer ? loader_symbol(loader_probed_layer, name) : NULL;
    return function && !loader_is_this_library(function) ? function : NULL;
}

EXPORT cl_int clInitLayer(cl_uint target_count, const cl_icd_dispatch *target, cl_uint *count,
                          const cl_icd_dispatch **dispatch)
{
    __typeof__(clInitLayer) *other = other_layers_function("clInitLayer");
    return (other ? other : initialise)(target_count, target, count, dispatch);
}

/* Newer versions of the Khronos loader skip a layer without it. Older headers lack it. */
#ifndef CL_LAYER_PROPERTIES_LIST_END
cl_int clInitLayerWithProperties(cl_uint target_count, const cl_icd_dispatch *target,
                                 cl_uint *count, const cl_icd_dispatch **dispatch,
                                 const cl_properties *properties);
#endif

EXPORT cl_int clInitLayerWithProperties(cl_uint target_count, const cl_icd_dispatch *target,
                                        cl_uint *count, const cl_icd_dispatch **dispatch,
                                        const cl_properties *properties)
{
    __typeof__(clInitLayerWithProperties) *other =
        other_layers_function("clInitLayerWithProperties");
    return other ? other(target_count, target, count, dispatch, properties)
                 : initialise(target_count, target, count, dispatch);
}
