/* cl_ext_buffer_device_address, which the installed headers may lack. */
#ifndef DEVICE_ADDRESS_H
#define DEVICE_ADDRESS_H

#include "steps.h"

enum { MEM_DEVICE_PRIVATE_ADDRESS = 0x5000, MEM_DEVICE_ADDRESS = 0x5001, EXEC_INFO_DEVICE_PTRS = 0x5002 };

cl_int clSetKernelArgDevicePointerEXT(cl_kernel, cl_uint, cl_ulong);

static inline cl_mem buffer_with_address(size_t size, cl_ulong *address)
{
    cl_int status;
    case_require_extension("cl_ext_buffer_device_address");
    cl_mem buffer = clCreateBufferWithProperties(context, (cl_mem_properties[]){MEM_DEVICE_PRIVATE_ADDRESS, CL_TRUE, 0}, 0, size,
                                                 NULL, &status);
    CHECK(status);
    CHECK(clGetMemObjectInfo(buffer, MEM_DEVICE_ADDRESS, sizeof *address, address, NULL));
    return buffer;
}

#endif
