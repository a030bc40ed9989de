#include "loan/guard/markers.h"

#include "base/spin.h"
#include "loan/guard/budget.h"
#include "objects/driver.h"
#include "record/stopwatch.h"

atomic_uint markers_loose;

static struct {
    atomic_int enqueued, begun, ended;
} first_launches;

/* For the whole run. Only the one thread that awaits uses it. */
static int64_t patience_for_compiler_ns = 3000000000;

cl_event markers_add(uint64_t queue)
{
    cl_event marker = NULL;
    __typeof__(clEnqueueMarkerWithWaitList) *enqueue = DRIVER(clEnqueueMarkerWithWaitList);
    if (!enqueue || enqueue((cl_command_queue)queue, 0, NULL, &marker) != CL_SUCCESS)
        return NULL;
    DRIVER(clFlush)((cl_command_queue)queue);
    return marker;
}

static void CL_CALLBACK end_loose_marker(cl_event marker, cl_int status, void *unused)
{
    (void)marker, (void)unused;
    if (status == CL_COMPLETE)
        markers_loose--;
}

void markers_add_loose(uint64_t queue)
{
    cl_event marker = markers_add(queue);
    if (!marker)
        return;
    DRIVER(clSetEventCallback)(marker, CL_COMPLETE, end_loose_marker, NULL);
    DRIVER(clReleaseEvent)(marker);
}

static void CL_CALLBACK count_launch(cl_event launch, cl_int status, void *counter)
{
    (void)launch, (void)status;
    ++*(atomic_int *)counter;
}

void markers_follow_first_launch(cl_event launch)
{
    if (DRIVER(clSetEventCallback)(launch, CL_RUNNING, count_launch, &first_launches.begun))
        return;
    first_launches.enqueued++;
    DRIVER(clSetEventCallback)(launch, CL_COMPLETE, count_launch, &first_launches.ended);
}

static bool may_be_compiling(void)
{
    int begun = first_launches.begun;
    return first_launches.enqueued > begun && first_launches.ended >= begun;
}

static cl_int status_of(cl_event marker)
{
    cl_int status;
    return marker && DRIVER(clGetEventInfo)(marker, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                            sizeof status, &status, NULL) == CL_SUCCESS
               ? status
               : CL_INVALID_EVENT;
}

/* By polling, since a driver may run the program's callbacks inside a wait. */
static bool have_ended(const cl_event *markers, size_t count, struct patience patience)
{
    size_t done = 0;
    uint64_t waited_ns = 0, latest_ns = stopwatch_now();
    for (unsigned round = 0; done < count || markers_loose;) {
        cl_int status = done < count ? status_of(markers[done]) : CL_QUEUED;
        if (status == CL_COMPLETE) {
            done++;
            continue;
        }
        if (status < 0 || waited_ns > patience.ns)
            break;
        bool is_free =
            patience.waits_for_compiler && patience_for_compiler_ns > 0 && may_be_compiling();
        spin_pause(round++);
        uint64_t now = stopwatch_now(), passed = now > latest_ns ? now - latest_ns : 0;
        latest_ns = now;
        if (is_free)
            patience_for_compiler_ns -= (int64_t)passed;
        else
            waited_ns += passed;
    }
    budget_pay_wait(waited_ns);
    return done == count && !markers_loose;
}

bool markers_await(const cl_event *markers, size_t count, struct patience patience)
{
    bool has_ended = have_ended(markers, count, patience);
    for (size_t i = 0; i < count; i++)
        if (markers[i])
            DRIVER(clReleaseEvent)(markers[i]);
    return has_ended;
}

void markers_after_fork(void)
{
    markers_loose = 0;
    first_launches.enqueued = first_launches.begun = first_launches.ended = 0;
}
