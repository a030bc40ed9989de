#include "objects/driver.h"

static void *_Atomic functions[sizeof(cl_icd_dispatch) / sizeof(void *)];
static void *(*find_function)(const char *name);

void *driver_function(size_t slot, const char *name)
{
    if (!functions[slot])
        functions[slot] = find_function(name);
    return functions[slot];
}

void driver_start(void *(*find)(const char *name))
{
    find_function = find;
}

void driver_set_function(size_t slot, void *function)
{
    functions[slot] = function;
}
