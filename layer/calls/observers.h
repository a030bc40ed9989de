/* Tells the parts that observe calls what the handlers see.
 *
 * Every recorded call, with or without a trace file, goes through these steps:
 *
 *     observers_enter();                       before its stack is taken and its entry is stamped
 *     observers_before_driver(&call, &record); stamped, and not yet on file: this sets `overlapped`
 *     ...the driver...
 *     observers_after_driver(&call, &record);  results filled in; the return not yet stamped
 *     observers_leave(latest_ns);              last, with the stamp of the return or the entry
 *
 * A set calls the live check itself in place of the middle two. None of these
 * functions changes errno. */
#ifndef CLRACE_CALLS_OBSERVERS_H
#define CLRACE_CALLS_OBSERVERS_H

#include "capture/capture.h"
#include "force/force.h"
#include "loan/custody.h"
#include "objects/order.h"
#include "objects/submission.h"

/* Once, at the first OpenCL call, inside observers_enter and observers_leave, when the options are
 * read and the trace is open. */
void observers_start(void);
/* Whether the program's calls to pthreads and free come through this library. */
bool observers_has_hooks(void);
/* In the child of a fork, before anything else is recorded there. */
void observers_after_fork(void);

/* From here to observers_leave, locks and frees are the driver's or clrace's, and new threads are
 * the driver's. Writes the TRACE_SYNC that is due, if any. */
void observers_enter(void);
/* `latest_ns` is the actor's latest stamp on file, which later unlocks pass on. 0 keeps the one
 * before, as for a poll that was not written. */
void observers_leave(uint64_t latest_ns);

/* Lives on the wrapper's stack, and needs no initialising. */
struct observed_call {
    struct live_kernel *kernel;
    struct order_call order;
    struct custody_call custody;
    struct force_parts forced; /* filled in by force_before_call */
    struct capture_call capture;
    struct submission *submission; /* NULL unless the call has reached observers_before_submit */
};

/* Reads kind, function, actor, thread, stack and entry_ns, and the handles of the payload: queue,
 * command, object and waits of an enqueue, create.kernel.original of a clone (0 in any other
 * creation of a kernel), and the object of a retain or release. Without a trace, `stack` matters
 * only for calls on a kernel, and stack_of_caller is enough. */
void observers_before_driver(struct observed_call *call, struct trace_record *record);
/* For a command that is about to go to the driver, with its entry on file. Here alone may the
 * submission be changed, and commands of the layer's own be put in front of it. */
void observers_before_submit(struct observed_call *call, const struct trace_record *record,
                             struct submission *submission);
/* Reads the whole record. Each kernel of clCreateKernelsInProgram comes through both functions as a
 * TRACE_CREATE. It may write TRACE_LOAN notes, which the return's stamp must follow. */
void observers_after_driver(struct observed_call *call, const struct trace_record *record);

/* Whether a launch without events, on an in-order queue, now concerns only the live check and the
 * second of these. It may then skip the three functions above. */
bool observers_pass_bare_launch(void);
void observers_before_bare_launch(struct queue *queue, uint64_t entry_ns);

/* Lives on the trampoline's stack, and needs no initialising. */
struct observed_callback {
    struct thread_clock *outer;
    uint32_t outer_muted;
    bool has_suspended_guards;
};

/* A callback, native kernel or free function of the program goes through these steps:
 *
 *     ...make the callback's actor the current one...
 *     observers_callback_enter(&callback, &record);  filled in, but not yet stamped
 *     ...stamp and write the entry...
 *     observers_leave(entry_ns);
 *     ...the program's function...
 *     observers_enter();
 *     ...stamp and write the return...
 *     observers_callback_leave(&callback);
 *     ...make the outer actor the current one...
 */
void observers_callback_enter(struct observed_callback *callback,
                              const struct trace_record *record);
void observers_callback_leave(struct observed_callback *callback);

/* For build callbacks, which follow the call that started the build. Release in that call, once
 * its entry is on file, and acquire just after the trampoline's observers_leave, with the same key
 * (such as the address of the closure). */
void observers_release_to_callback(const void *key, uint64_t entry_ns);
void observers_acquire_in_callback(const void *key);

#endif
