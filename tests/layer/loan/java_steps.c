/* The native methods of Faults.java. They ignore what the virtual machine passes. */
#include "steps.h"

#include <signal.h>

enum { LARGE = 1 << 18 };

static cl_command_queue queue;
static char result[LARGE];

void Java_Faults_start(void), Java_Faults_use(void), Java_Faults_finish(void);

void Java_Faults_start(void)
{
    /* The compilers of drivers take over signals, which a virtual machine does not survive. */
    static struct sigaction actions[SIGSYS];
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, NULL, &actions[number]);
    case_start(2, (char *[]){(char[]){"java"}, (char[]){"fixed"}});
    queue = case_queue(IN_ORDER);
    cl_mem buffer = case_buffer(LARGE);
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, &actions[number], NULL);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, LARGE, result, 0, NULL, NULL));
}

void Java_Faults_use(void)
{
    (void)*(volatile char *)&result[LARGE / 2];
}

void Java_Faults_finish(void)
{
    CHECK(clFinish(queue));
}
