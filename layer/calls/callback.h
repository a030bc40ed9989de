/* The program's callbacks are wrapped, so that each runs as an actor of its own. */
#ifndef CLRACE_CALLS_CALLBACK_H
#define CLRACE_CALLS_CALLBACK_H

#include "calls/call.h"

/* A function of the program with its user data. It is the user data of one of the run_ functions.
 * Wherever a closure is NULL, the program's own function is to be passed on. */
struct closure;

/* For a callback that runs once. `type` is that of the handle which it receives. */
struct closure *closure_once(void *function, void *user_data, enum trace_object type);
/* For one that may run any number of times, and follows the call that has just been entered. */
struct closure *closure_lasting(const struct call *call, void *function, void *user_data);
/* 0 for NULL. */
uint64_t closure_id(const struct closure *closure);
/* Takes the status of the call that was given a closure_once, and gives it back. */
cl_int closure_settle(struct closure *closure, cl_int status);

void run_event_callback(cl_event event, cl_int status, void *closure);
void run_destructor(void *object, void *closure);
void run_free_function(cl_command_queue queue, cl_uint count, void **pointers, void *closure);
void run_build_callback(cl_program program, void *closure);
void run_context_callback(const char *message, const void *details, size_t size, void *closure);

/* A native kernel has no user data, so this goes in front of the arguments that the driver copies.
 * Its size keeps their alignment. */
union native_prefix {
    struct {
        void (*function)(void *);
        uint64_t id;
        bool has_arguments;
    };
    char size_of_largest_type[sizeof(cl_long16)];
};

uint64_t callback_new_id(void);
void run_native_kernel(void *prefix);

#endif
