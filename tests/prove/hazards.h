/* For programs that are run as PROGRAM racy|fixed NAME...: each name is a hazard that luck hides in
 * an ordinary run. The exit status is 1 if one strikes. */
#ifndef HAZARDS_H
#define HAZARDS_H

#include "case.h"

enum { SIZE = 4096, PAUSE_US = 50000 };

struct hazard {
    const char *name;
    bool (*is_right)(void);
};

static cl_command_queue first, second;
static cl_mem data;

static __attribute__((noinline)) void fill(cl_command_queue queue, cl_mem buffer, char byte)
{
    CHECK(clEnqueueFillBuffer(queue, buffer, &byte, 1, 0, SIZE, 0, NULL, NULL));
}

static __attribute__((noinline)) char first_byte(cl_command_queue queue, cl_mem buffer)
{
    char byte = -1;
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 0, NULL, NULL));
    return byte;
}

/* Counts from 0 in each folder. A hazard may ask once. */
static long number_of_run(void)
{
    FILE *runs = fopen("runs", "a");
    CHECK(!runs);
    long number = ftell(runs);
    CHECK(fputc('.', runs) == EOF || fclose(runs));
    return number;
}

/* The list ends with a blank. */
static int run_hazards(int count, char **arguments, const struct hazard *hazards)
{
    case_start(count < 2 ? count : 2, arguments);
    first = case_queue(0);
    second = case_queue(0);
    data = case_buffer(SIZE);
    bool is_right = true;
    for (int i = 2; i < count; i++)
        for (const struct hazard *hazard = hazards; hazard->name; hazard++)
            if (strcmp(arguments[i], hazard->name) == 0)
                is_right &= hazard->is_right();
    CHECK(clFinish(first) || clFinish(second));
    return !is_right;
}

#endif
