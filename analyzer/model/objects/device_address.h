/* cl_ext_buffer_device_address: buffers that kernels reach by an address. */
#ifndef CLRACE_MODEL_OBJECTS_DEVICE_ADDRESS_H
#define CLRACE_MODEL_OBJECTS_DEVICE_ADDRESS_H

#include "model/objects/memory.h"

void device_address_learn(struct model *model, const struct trace_query_handles *record);
/* The buffer that holds an address, or NULL. It is a released one only if no other does. */
struct memory *device_address_find(const struct model *model, uint64_t address);
uint64_t device_address_offset(const struct memory *buffer, uint64_t address);

#endif
