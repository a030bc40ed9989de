/* Which host memory the program may not touch just now, and why. This raises and lifts the guards
 * as calls go by; the analyzer judges the accesses that they catch. */
#ifndef CLRACE_LOAN_CUSTODY_H
#define CLRACE_LOAN_CUSTODY_H

#include "base/area.h"
#include "loan/guard/budget.h"
#include "loan/guard/quiet.h"
#include "objects/kernels.h"
#include "objects/order.h"
#include "objects/submission.h"

/* The other functions are to be called only if this is set. */
extern bool custody_is_on;

/* Lives on the caller's stack, and needs no initialising. */
struct custody_call {
    struct quiet_call quiet;
    bool has_suspended, has_asked;
    struct allowance allowance;
    uint64_t moved_size;  /* of a transfer that lends memory */
    uint64_t unmap_guard; /* the serial of one that stands only if the call succeeds */
    const struct submission *first_launch; /* of a kernel on a processor, or NULL */
};

/* Once, if the program's calls to free come through this library. */
void custody_start(bool sees_frees);

/* The steps of a call. `kernel` is that of a launch, or NULL. The first may move the entry's stamp
 * behind a note. */
void custody_before_driver(struct custody_call *call, struct trace_record *record,
                           struct live_kernel *kernel);
void custody_before_submit(struct custody_call *call, struct submission *submission,
                           const struct live_kernel *kernel);
/* For each loan of a command that has succeeded. Gives the serial of its guard, or 0. */
uint64_t custody_lend(struct custody_call *call, const struct trace_record *record,
                      const struct area *area, bool forbids_loads);
/* Before order_after_call. */
void custody_after_driver(struct custody_call *call, struct order_call *order,
                          const struct trace_record *record);
/* Last of all, as it may wait for the device. */
void custody_end_call(struct custody_call *call, const struct trace_record *record);

/* Around a callback. The second takes what the first gave. */
bool custody_before_callback(const struct trace_callback *callback);
void custody_after_callback(bool has_suspended);
void custody_after_fork(void);

#endif
