/* The layer's own calls to the driver. They are not recorded, and must be made inside one of the
 * program's calls, so that they are not taken for the program's. */
#ifndef CLRACE_OBJECTS_DRIVER_H
#define CLRACE_OBJECTS_DRIVER_H

#include "base/opencl.h"

#include <stddef.h>

#define DRIVER_SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))
/* A core function. NULL if the loader is too old to have it. */
#define DRIVER(name) ((__typeof__(name) *)driver_function(DRIVER_SLOT(name), #name))

/* Whether a clGet...Info function has put its answer into `*place`. */
#define DRIVER_TELLS(getter, object, parameter, place) \
    (DRIVER(getter)(object, parameter, sizeof(__typeof__(*(place))), place, NULL) == CL_SUCCESS)

void *driver_function(size_t slot, const char *name);

/* Before the first call: `find` gives the loader's function of a name. */
void driver_start(void *(*find)(const char *name));
/* What lies beneath this library as an ICD layer, which is used instead of the loader's. */
void driver_set_function(size_t slot, void *function);

#endif
