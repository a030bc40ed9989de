/* The devices that the trace describes. */
#ifndef CLRACE_MODEL_OBJECTS_DEVICE_H
#define CLRACE_MODEL_OBJECTS_DEVICE_H

#include "base/table.h"

#include <clrace/records.h>

struct model;

enum { DEVICES_MAX = 4096 };

struct device {
    uint64_t address;
    struct trace_device facts;
    bool has_queue;
    UT_hash_handle hh;
};

void device_add(struct model *model, const struct trace_device *record);
struct device *device_find(const struct model *model, uint64_t address);
void devices_free(struct model *model);

#endif
