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
void *on_remap_command_buffer(void *original, cl_bool automatic, cl_uint queue_count,
                              const cl_command_queue *queues, cl_uint handle_count,
                              const void *handles, void *new_handles, cl_int *errcode);
void *on_svm_alloc_of_type(cl_context context, const cl_properties *properties, cl_uint type,
                           size_t size, cl_int *errcode);
cl_int on_svm_free_with_properties(cl_context context, const cl_properties *properties,
                                   cl_bitfield flags, void *pointer);
typedef cl_int host_pipe_function(cl_command_queue queue, cl_program program, const char *pipe,
                                  cl_bool blocking, void *pointer, size_t size, cl_uint wait_count,
                                  const cl_event *waits, cl_event *event);
host_pipe_function on_read_host_pipe, on_write_host_pipe;

/* These go by the function's signature. On both of our architectures, integers and pointers reach a
 * variadic function just as they reach any other. */
cl_int on_other(uint64_t first, ...);
void *on_create(uint64_t first, ...);
/* For an object that has no bearing on order or memory. */
void *on_create_other(uint64_t first, ...);
cl_int on_command(uint64_t command_buffer, ...);
/* For an export that the loader lacks: fails with CL_INVALID_OPERATION. */
intptr_t on_missing(uint64_t first, ...);

/* Records that the current entrance was passed. It forwards nothing. */
void on_unmodelled(const void *return_address);

#endif
