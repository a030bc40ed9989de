/* A fixed list of calls, one of them in a callback and one through an extension's pointer. */
#include <dlfcn.h>

#ifdef BY_DLSYM
#define CL(function) ((__typeof__(function) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))
#endif

#include "rig.h"

static void retain_queue(cl_event event, cl_int status, void *queue)
{
    (void)event, (void)status;
    REQUIRE(CL(clRetainCommandQueue)(queue) == CL_SUCCESS);
}

int workload(void)
{
    struct rig rig = rig_open();
    rig_call_back(&rig, retain_queue, rig.queue);
    cl_int (*release)(void *) =
        CL(clGetExtensionFunctionAddressForPlatform)(rig.platform, "clReleaseSemaphoreKHR");
    REQUIRE(release && release(NULL) == CL_SUCCESS);
    rig_finish(&rig, 1);
    return 0;
}
