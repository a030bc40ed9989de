/* The layer's own questions to the driver, which are not recorded. They keep errno, and give zero
 * or nothing where the driver has no answer. Lists last until the call ends. */
#ifndef CLRACE_CALLS_QUERY_H
#define CLRACE_CALLS_QUERY_H

#include "calls/call.h"
#include "objects/driver.h"

/* A clGet*Info that takes one object. */
typedef __typeof__(on_get_info) info_getter;
#define GETTER(name) ((info_getter *)driver_function(DRIVER_SLOT(name), #name))

/* For values of up to 8 bytes. */
uint64_t query_number(info_getter *getter, uint64_t object, cl_uint parameter, size_t size);
struct trace_bytes query_bytes(struct call *call, info_getter *getter, uint64_t object,
                               cl_uint parameter);
/* Without the final NUL. */
struct trace_bytes query_text(struct call *call, info_getter *getter, uint64_t object,
                              cl_uint parameter);
struct trace_words query_words(struct call *call, info_getter *getter, uint64_t object,
                               cl_uint parameter);
struct trace_words query_platform_devices(struct call *call, cl_platform_id platform);

/* Fills in the type, pixel size, mip levels and sizes of an image. */
void query_image(struct trace_memory *image, uint64_t handle);
/* Fills in the kind and sizes of any memory object. */
void query_memory(struct trace_memory *memory, uint64_t handle);

#endif
