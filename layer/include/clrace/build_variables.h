/* The variables of the environment by which drivers change a build. The layer records them with
 * each build. */
#ifndef CLRACE_BUILD_VARIABLES_H
#define CLRACE_BUILD_VARIABLES_H

#include <stdbool.h>

#define PLATFORM_POCL "Portable Computing Language"
#define PLATFORM_INTEL_CPU "Intel(R) OpenCL"
#define PLATFORM_NVIDIA "NVIDIA CUDA"

static const struct build_variable {
    const char *name;
    const char *platform; /* the name of the one that reads it */
    bool adds_options;    /* after the build's own; else only the driver knows what it does */
} build_variables[] = {
    {"POCL_EXTRA_BUILD_FLAGS", PLATFORM_POCL, true},
    {"POCL_IGNORE_CL_STD", PLATFORM_POCL, false},
    {"POCL_KERNELLIB_NAME", PLATFORM_POCL, false},
    {"POCL_LLVM_CPU_NAME", PLATFORM_POCL, false},
    {"OPENCL_PROGRAM_COMPILE_OPTIONS", PLATFORM_INTEL_CPU, true},
    {"CL_CONFIG_CPU_TARGET_ARCH", PLATFORM_INTEL_CPU, false},
    {"CL_CONFIG_USE_FAST_RELAXED_MATH", PLATFORM_INTEL_CPU, false},
    {"AMD_OCL_BUILD_OPTIONS", "AMD Accelerated Parallel Processing", false},
    {"AMD_OCL_BUILD_OPTIONS_APPEND", "AMD Accelerated Parallel Processing", true},
    {"CLOVER_EXTRA_BUILD_OPTIONS", "Clover", false},
    {"CLOVER_EXTRA_COMPILE_OPTIONS", "Clover", false},
};

enum { BUILD_VARIABLE_COUNT = sizeof build_variables / sizeof *build_variables };

#endif
