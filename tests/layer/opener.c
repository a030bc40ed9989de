/* A program that is not linked to OpenCL: opener local|deepbind|reload|probe [MODULE] */
#include "rig.h"

#include <dlfcn.h>
#include <string.h>

static void run_module(const char *path, int flags)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    REQUIRE(module != NULL);
    __typeof__(workload) *run = dlsym(module, "workload");
    REQUIRE(run && run() == 0);
    REQUIRE(dlclose(module) == 0);
}

/* Look-ups give what they give without the layer. */
static void probe(void)
{
    REQUIRE(!dlsym(RTLD_DEFAULT, "clGetPlatformIDs") && dlerror());
    REQUIRE(!dlsym(dlopen(NULL, RTLD_NOW), "clFinish") && dlerror());
    REQUIRE(dlsym(RTLD_DEFAULT, "close") && !dlerror());
    REQUIRE(dlsym(RTLD_NEXT, "dlsym") == (void *)dlsym);
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    REQUIRE(dlsym(loader, "clFinish") == dlsym(loader, "clFinish") && !dlerror());
    REQUIRE(!dlsym(loader, "clNoSuchFunction") && dlerror());
}

int main(int count, char **arguments)
{
    REQUIRE(count > 1);
    if (strcmp(arguments[1], "probe") == 0) {
        probe();
        return 0;
    }
    if (strcmp(arguments[1], "reload") == 0)
        run_module(arguments[2], 0);
    run_module(arguments[2], strcmp(arguments[1], "deepbind") == 0 ? RTLD_DEEPBIND : 0);
    return 0;
}
