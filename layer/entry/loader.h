/* Finding the ICD loader, which this library is not linked to. */
#ifndef CLRACE_ENTRY_LOADER_H
#define CLRACE_ENTRY_LOADER_H

#include <stdbool.h>

/* The C library's dlsym, for which RTLD_NEXT means after this library. */
void *loader_real_dlsym(void);
void *loader_symbol(void *handle, const char *name);

bool loader_is_this_library(const void *address);

/* The definition that the module at `caller` would get without this library, or NULL. */
void *loader_find_in_scope(const char *name, const void *caller);
/* The same, or else that of any loader to be had. Keeps errno. */
void *loader_find(const char *name, const void *caller);

/* If an ICD loader defines the function at this address, keeps that loader for loader_find. */
bool loader_adopt(const void *function);

/* Adds this library to OPENCL_LAYERS if it is not there, for the calls that avoid both the exports
 * and dlsym: those from libraries opened with RTLD_DEEPBIND, and through dlvsym. */
void loader_offer_layer(void);

/* The library in which this thread last looked up clGetLayerInfo, as a loader does before it
 * initialises a layer. */
extern _Thread_local void *loader_probed_layer;

#endif
