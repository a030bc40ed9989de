#include "symbols/own_code.h"

#include <fnmatch.h>

static const char *const driver_modules[] = {
    "*/libOpenCL*",     "*/libclrace.so*",     "*/libpocl*",          "*/libintelocl*",
    "*/libcpu_device*", "*/libtask_executor*", "*/libigdrcl*",        "*/libnvidia-opencl*",
    "*/libamdocl*",     "*/libMesaOpenCL*",    "*/libRusticlOpenCL*", "*/libmali*",
    "*/liboclgrind*",
};

static const char *const library_modules[] = {
    "/lib/*",
    "/lib64/*",
    "/usr/lib/*",
    "/usr/lib64/*",
    "/usr/local/lib/*",
    "/usr/local/cuda*",
    "/opt/rocm*",
    "/opt/intel/*",
    "*/site-packages/*",
    "*/dist-packages/*",
    "*/bin/python*",
    "*/libpython*",
    "*/lib-dynload/*",

    "*/libclFFT.so*",
    "*/libclblast.so*",
    "*/libclBLAS.so*",
    "*/libopencv_*",
    "*/libc.so*",
    "*/libstdc++.so*",
    "*/libgomp.so*",
    "*/libomp.so*",
    "*/libtbb*",
};

static const char *const library_sources[] = {
    "/usr/include/*",     "/usr/local/include/*",
    "/usr/lib/*",         "*/include/c++/*",
    "*/CL/*.h",           "*/CL/*.hpp",
    "*/opencl.hpp",       "*/cl2.hpp",
    "*/cl.hpp",           "*/boost/*.hpp",
    "*/site-packages/*",  "*/dist-packages/*",
    "*/lib/python[0-9]*", "<frozen *",
    "/rustc/*",           "*/.cargo/registry/*",
    "*<pyopencl *",       "*<generated *",
};

static bool matches_any(const char *path, const char *const *patterns, size_t count)
{
    for (size_t i = 0; path && i < count; i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

bool frame_lies_in_driver(const struct frame *frame)
{
    return matches_any(frame->module, driver_modules, COUNT_OF(driver_modules));
}

bool frame_looks_own(const struct frame *frame)
{
    if (frame->function && fnmatch("cl::*", frame->function, 0) == 0)
        return false;
    return (frame->module || frame->file) && !frame_lies_in_driver(frame) &&
           !matches_any(frame->module, library_modules, COUNT_OF(library_modules)) &&
           !matches_any(frame->file, library_sources, COUNT_OF(library_sources));
}
