/* Programs that open the loader themselves get entrances in place of its functions. */
#include "entry/entrance.h"
#include "entry/loader.h"
#include "entry/stubs.h"
#include "record/options.h"
#include "record/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* Stands in for dlsym, so its return address is the caller's. */
static __attribute__((noinline)) void *look_up_function(void *handle, const char *name)
{
    int saved_errno = errno;
    options_read();
    void *symbol = loader_symbol(handle, name);
    /* A program that probes for OpenCL must not take our export for a loader's. */
    if (stubs_hold(symbol)) {
        symbol = loader_find_in_scope(name, __builtin_return_address(0));
        if (!symbol)
            loader_symbol(RTLD_NEXT, name); /* fails again, for dlerror to tell of */
    }
    if (symbol && !options.disabled && loader_adopt(symbol))
        symbol = entrance_open(entrance_named(name), symbol);
    errno = saved_errno;
    return symbol;
}

/* Everything else goes on to the real dlsym by a jump, since the meaning of RTLD_NEXT and
 * RTLD_DEFAULT depends on who calls. This can run before any constructor. */
void *dlsym_route(const void *unused, const void *return_address, void *const *arguments)
{
    (void)unused, (void)return_address;
    const char *name = arguments[1];
    if (arguments[0] == RTLD_NEXT || !name || name[0] != 'c' || name[1] != 'l')
        return loader_real_dlsym();
    if (strcmp(name, "clGetLayerInfo") == 0)
        loader_probed_layer = arguments[0];
    const struct entrance *known = this_thread.in_call ? NULL : entrance_named(name);
    return known && known->is_core ? (void *)look_up_function : loader_real_dlsym();
}
