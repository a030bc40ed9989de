/* A handler takes the place of an OpenCL function: it records the call and forwards it. */
#ifndef CLRACE_CALLS_HANDLERS_H
#define CLRACE_CALLS_HANDLERS_H

#include "base/opencl.h"

#define CORE(name, handler, signature) __typeof__(name)(handler);
#define CORE_ANY(name, handler, signature)
#define EXTENSION CORE
#define EXTENSION_ANY CORE_ANY
#include "calls/functions.def"

cl_int on_retain(void *object);
cl_int on_release(void *object);
cl_int on_destructor_callback(void *object, void (*function)(void *, void *), void *user_data);
cl_int on_get_info(void *object, cl_uint parameter, size_t capacity, void *value, size_t *size);
cl_int on_set_arg_pointer(cl_kernel kernel, cl_uint index, const void *pointer);
cl_int on_update_command_buffer(void *command_buffer, uint64_t second, uint64_t third,
                                uint64_t fourth);

/* These go by the function's signature. On both of our architectures, integers and pointers reach a
 * variadic function just as they reach any other. */
cl_int on_other(uint64_t first, ...);
void *on_create(uint64_t first, ...);
cl_int on_command(uint64_t command_buffer, ...);
/* For an export that the loader lacks: fails with CL_INVALID_OPERATION. */
intptr_t on_missing(uint64_t first, ...);

/* Records that the current entrance was passed. It forwards nothing. */
void on_unmodelled(const void *return_address);

#endif
