/* A stand-in OpenCL driver, for the features that no CPU driver offers. It keeps OpenCL's order,
 * but moves no data, runs no kernel, frees nothing and trusts its arguments. It is as lazy as the
 * specification allows: a command runs only once its queue is flushed, inside whichever call makes
 * it ready. Choose it with OCL_ICD_VENDORS=BUILD/tests/driver/vendors/. */
#ifndef CLRACE_STAND_IN_DRIVER_H
#define CLRACE_STAND_IN_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <string.h>

/* The parameters that end every enqueue call, and every query. */
#define WAITS_AND_EVENT cl_uint wait_count, const cl_event *waits, cl_event *event
#define PASS_WAITS_AND_EVENT wait_count, waits, event
#define ANSWER_SPACE size_t space, void *answer, size_t *answer_size
#define ANSWER(type, value) answer_with(&(type){value}, sizeof(type), space, answer, answer_size)
#define ANSWER_TEXT(text) answer_with(text, strlen(text) + 1, space, answer, answer_size)

struct object {
    const cl_icd_dispatch *dispatch;
};

struct _cl_command_queue {
    struct object object;
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
};

struct _cl_semaphore_khr {
    struct object object;
    bool signalled;
};

struct command {
    bool blocking;
    bool follows_all; /* waits for every earlier command of its queue */
    bool holds_all;   /* every later command of its queue waits for it */
    cl_semaphore_khr signals, consumes;
};

struct extension_function {
    const char *name;
    void (*function)(void);
};

/* Zeroed, and ready for the loader to dispatch on. Reports success through `status`, if given. */
void *object_new(size_t size, cl_int *status);
cl_int answer_with(const void *value, size_t size, ANSWER_SPACE);

cl_int submit(cl_command_queue queue, struct command command, WAITS_AND_EVENT);
cl_int submit_plain(cl_command_queue queue, cl_bool blocking, WAITS_AND_EVENT);
cl_event event_completed(cl_int *status);

/* STAND_IN_COMMAND_BUFFER names the revision of cl_khr_command_buffer; the default is 1.0.0. */
cl_version command_buffer_revision(void);
void *command_buffer_function(const char *name);
void *extension_function(const char *name);
void *function_named(const struct extension_function *list, const char *name);

void extensions_fill_dispatch(cl_icd_dispatch *table);
void memory_fill_dispatch(cl_icd_dispatch *table);
void program_fill_dispatch(cl_icd_dispatch *table);
void schedule_fill_dispatch(cl_icd_dispatch *table);
void transfer_fill_dispatch(cl_icd_dispatch *table);

#define LISTED(name, function)            \
    {                                     \
#name, (void (*)(void))(function) \
    }

#endif
