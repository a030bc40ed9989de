/* An actor that has had a kernel to itself for a while, and follows all of its other users, becomes
 * its owner. The owner's calls need no check, and those that it repeats no lock. Any other actor's
 * call ends the tenure, even in the middle of one of them. */
#ifndef CLRACE_LIVE_TENURE_H
#define CLRACE_LIVE_TENURE_H

#include "objects/kernels.h"
#include "sync/thread_clock.h"

/* These three need the kernel's lock. */

/* Counts a use by the most recent user, and says whether that is now the owner. */
bool tenure_note_use(struct live_kernel *kernel, const struct thread_clock *clock);
/* Before another user comes to the front. */
void tenure_end(struct live_kernel *kernel);

/* The number of the user's tenure, or 0. */
static inline uint64_t tenure_of(const struct live_kernel *kernel, const struct user *user)
{
    return kernel->users == user ? kernel->tenure.number : 0;
}

/* The rest needs no lock, and takes the place of live.h. */

/* The number of the actor's tenure if it has launched under it, or 0. */
static inline uint64_t tenure_of_launcher(const struct live_kernel *kernel, uint32_t actor)
{
    uint64_t number = kernel->tenure.number;
    return kernel->tenure.launcher == actor ? number : 0;
}

/* Each gives false if the tenure is over. The argument must have been set under it. */
bool tenure_begin_set(struct live_kernel *kernel, uint64_t number, uint32_t index, uint64_t ns,
                      const char *function, uint32_t stack);
bool tenure_begin_launch(struct live_kernel *kernel, uint64_t number, uint64_t ns,
                         const char *function, uint32_t stack);

enum tenure_outcome {
    TENURE_LASTS,
    TENURE_ENDED_AFTER, /* the call is taken in, but live_end_use must follow */
    TENURE_ENDED_DURING /* the call must end as live.h says */
};

/* `value` is NULL if the set failed. */
enum tenure_outcome tenure_end_set(struct live_kernel *kernel, uint64_t number, uint32_t index,
                                   const struct value *value);
enum tenure_outcome tenure_end_launch(struct live_kernel *kernel, uint64_t number, bool succeeded);

#endif
