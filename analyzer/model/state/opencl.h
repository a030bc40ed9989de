/* OpenCL's constants, which records carry as plain numbers. */
#ifndef CLRACE_MODEL_STATE_OPENCL_H
#define CLRACE_MODEL_STATE_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#ifndef cl_ext_buffer_device_address
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
#endif

#endif
