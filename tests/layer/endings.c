#include "faults.h"

#include <signal.h>
#include <unistd.h>

static void plain(struct rig *rig)
{
    rig_finish(rig, CALLS);
}

static void many(struct rig *rig)
{
    rig_finish(rig, 40L * CALLS);
}

static void killed(struct rig *rig)
{
    plain(rig);
    raise(SIGKILL);
}

static void aborted(struct rig *rig)
{
    plain(rig);
    abort();
}

static void quit(struct rig *rig)
{
    plain(rig);
    _exit(7);
}

/* The loader reads through the handle. */
static void crash_in_call(struct rig *rig)
{
    plain(rig);
    clFinish((cl_command_queue)0x10);
}

static void die(cl_event event, cl_int status, void *rig)
{
    (void)event, (void)status;
    killed(rig);
}

static void killed_in_callback(struct rig *rig)
{
    rig_call_back(rig, die, rig);
}

static void finish_at_exit(int status, void *rig)
{
    (void)status;
    plain(rig);
}

static void exit_handler(struct rig *rig)
{
    on_exit(finish_at_exit, rig);
}

/* Blocks for good, in a call whose region lies behind pointers. */
static void stuck(struct rig *rig)
{
    static char host[64];
    cl_mem buffer = clCreateBuffer(rig->context, 0, sizeof host, NULL, NULL);
    cl_event never = clCreateUserEvent(rig->context, NULL);
    const size_t origin[] = {1, 2, 0}, zero[] = {0, 0, 0}, extent[] = {3, 4, 1};
    clEnqueueReadBufferRect(rig->queue, buffer, CL_TRUE, origin, zero, extent, 8, 0, 0, 0, host, 1,
                            &never, NULL);
}

const struct fault ending_faults[] = {{"plain", plain},
                                      {"many", many},
                                      {"killed", killed},
                                      {"aborted", aborted},
                                      {"quit", quit},
                                      {"crash-in-call", crash_in_call},
                                      {"killed-in-callback", killed_in_callback},
                                      {"exit-handler", exit_handler},
                                      {"stuck", stuck},
                                      {0}};
