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

static const char *const bindings[] = {
    "*/CL/*.h",        "*/CL/*.hpp",   "*/opencl.hpp",
    "*/cl2.hpp",       "*/cl.hpp",     "*/pyopencl/__init__.py",
    "*/pyopencl/_cl*", "*<pyopencl *", "*<generated *",
};

static const char *const library_sources[] = {
    "/usr/include/*",    "/usr/local/include/*", "/usr/lib/*",
    "*/include/c++/*",   "*/boost/*.hpp",        "*/site-packages/*",
    "*/dist-packages/*", "*/lib/python[0-9]*",   "<frozen *",
    "/rustc/*",          "*/.cargo/registry/*",
};

static bool matches_any(const char *path, const char *const *patterns, size_t count)
{
    for (size_t i = 0; path && i < count; i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

static bool lies_in_driver(const struct frame *frame)
{
    return matches_any(frame->module, driver_modules, COUNT_OF(driver_modules));
}

static bool lies_in_binding(const struct frame *frame)
{
    return (frame->function && fnmatch("cl::*", frame->function, 0) == 0) ||
           matches_any(frame->file, bindings, COUNT_OF(bindings)) ||
           matches_any(frame->module, bindings, COUNT_OF(bindings));
}

bool frame_looks_own(const struct frame *frame)
{
    return (frame->module || frame->file) && !lies_in_driver(frame) && !lies_in_binding(frame) &&
           !matches_any(frame->module, library_modules, COUNT_OF(library_modules)) &&
           !matches_any(frame->file, library_sources, COUNT_OF(library_sources));
}

void frame_classify(struct frame *frame)
{
    frame->is_own = frame_looks_own(frame);
    frame->is_binding = lies_in_binding(frame);
    frame->is_driver = lies_in_driver(frame);
}
