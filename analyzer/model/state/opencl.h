/* OpenCL's constants, which records carry as plain numbers. */
#ifndef CLRACE_MODEL_STATE_OPENCL_H
#define CLRACE_MODEL_STATE_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#endif
