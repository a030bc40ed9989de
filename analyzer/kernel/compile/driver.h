/* What drivers say about their macros (see probe.h). An answer comes from the trace, from the
 * user's cache, or from the driver itself by way of clrace-ask. */
#ifndef CLRACE_KERNEL_COMPILE_DRIVER_H
#define CLRACE_KERNEL_COMPILE_DRIVER_H

#include "kernel/compile/options.h"
#include "kernel/compile/settings.h"

/* One device under one set of options. */
struct driver;

/* A zeroed one is ready. */
struct drivers {
    struct driver *table;
    /* By the driver's key and the question: what the trace keeps, and what has been used. */
    GHashTable *kept, *used;
};

void drivers_free(struct drivers *drivers);
/* The answers that have been used, as bytes to keep with a trace; and taking them back. They come
 * back from an untrusted file, so they never enter the cache. */
struct text drivers_export(const struct drivers *drivers);
void drivers_import(struct drivers *drivers, struct trace_bytes bytes);

struct driver *drivers_find(struct drivers *drivers, const struct kernel_program *build,
                            const struct build_options *options,
                            const struct kernel_options *settings);

/* NULL if it is not known yet, and the question then waits for driver_ask. */
const char *driver_answer(struct driver *driver, const char *question);
/* A question that is not worth asking for its own sake. */
void driver_foresee(struct driver *driver, const char *question);
/* Asks the waiting questions. False if there are none, or if the driver cannot be asked. */
bool driver_ask(struct driver *driver);
/* Why an answer is missing, as a clause. */
const char *driver_excuse(const struct driver *driver);

/* For facts about the recording machine that are kept like answers. NULL if the trace has none. */
const char *driver_kept_fact(struct driver *driver, const char *question);
void driver_keep_fact(struct driver *driver, const char *question, const char *answer);

#endif
