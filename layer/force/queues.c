#include "force/queues.h"

#include "objects/driver.h"

#include <string.h>

enum { LONGEST_NAME = 256 };

#define ASK(queue, name, type)                                                   \
    __extension__({                                                              \
        type answer = 0;                                                         \
        DRIVER(clGetCommandQueueInfo)(queue, name, sizeof(type), &answer, NULL); \
        answer;                                                                  \
    })

cl_context queues_context(cl_command_queue queue)
{
    return ASK(queue, CL_QUEUE_CONTEXT, cl_context);
}

static bool device_says(cl_command_queue queue, cl_device_info name, const char *beginning)
{
    cl_device_id device = ASK(queue, CL_QUEUE_DEVICE, cl_device_id);
    char text[LONGEST_NAME] = "";
    return device && !DRIVER(clGetDeviceInfo)(device, name, sizeof text, text, NULL) &&
           strncmp(text, beginning, strlen(beginning)) == 0;
}

bool queues_mishandle_user_events(cl_command_queue queue)
{
    return device_says(queue, CL_DEVICE_NAME, "basic-") ||
           device_says(queue, CL_DEVICE_NAME, "cpu-minimal-");
}

bool queues_drain_needlessly(cl_command_queue queue)
{
    return ASK(queue, CL_QUEUE_PROPERTIES, cl_command_queue_properties) &
               CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE &&
           (device_says(queue, CL_DEVICE_NAME, "pthread-") ||
            device_says(queue, CL_DEVICE_NAME, "cpu-"));
}

cl_command_queue queues_make_twin(cl_command_queue queue)
{
    return DRIVER(clCreateCommandQueue)(
        queues_context(queue), ASK(queue, CL_QUEUE_DEVICE, cl_device_id),
        ASK(queue, CL_QUEUE_PROPERTIES, cl_command_queue_properties) & CL_QUEUE_PROFILING_ENABLE,
        NULL);
}
