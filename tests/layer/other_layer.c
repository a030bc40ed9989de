/* Another ICD layer. Like many, it has one of its two initialisers call the other by name. */
#include "rig.h"

#include <CL/cl_icd.h>

cl_int clGetLayerInfo(cl_uint parameter, size_t capacity, void *value, size_t *size);
cl_int clInitLayer(cl_uint target_count, const cl_icd_dispatch *target, cl_uint *count,
                   const cl_icd_dispatch **dispatch);
cl_int clInitLayerWithProperties(cl_uint target_count, const cl_icd_dispatch *target,
                                 cl_uint *count, const cl_icd_dispatch **dispatch,
                                 const cl_ulong *properties);

cl_int clGetLayerInfo(cl_uint parameter, size_t capacity, void *value, size_t *size)
{
    (void)parameter, (void)size;
    if (capacity != sizeof(cl_uint))
        return CL_INVALID_VALUE;
    *(cl_uint *)value = 100;
    return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint target_count, const cl_icd_dispatch *target,
                                 cl_uint *count, const cl_icd_dispatch **dispatch,
                                 const cl_ulong *properties)
{
    (void)properties;
    puts("the other layer");
    *count = target_count;
    *dispatch = target;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint target_count, const cl_icd_dispatch *target, cl_uint *count,
                   const cl_icd_dispatch **dispatch)
{
    return clInitLayerWithProperties(target_count, target, count, dispatch, NULL);
}
