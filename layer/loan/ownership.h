/* The guards on memory that is not lent but belongs to the device: coarse SVM and device USM,
 * mappings outside their lives or against their flags, and the arrays of CL_MEM_USE_HOST_PTR
 * objects that commands have written. The caller holds no lock. */
#ifndef CLRACE_LOAN_OWNERSHIP_H
#define CLRACE_LOAN_OWNERSHIP_H

#include "objects/kernels.h"
#include "objects/order.h"

/* Before the driver. This one gives the serial of a guard that the unmap raises, or 0. */
uint64_t ownership_before_unmap(const struct trace_record *record);
void ownership_before_launch(const struct trace_record *record, struct live_kernel *kernel);
void ownership_before_release(struct trace_handle object);

/* After success. */
void ownership_after_creation(const struct trace_record *record);
void ownership_after_map(const struct trace_record *record, struct order_call *order);
void ownership_after_transfer(const struct trace_record *record);

#endif
