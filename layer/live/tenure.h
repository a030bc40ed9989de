/* An actor that has had a kernel to itself for a while, and follows all of its other users, becomes
 * its owner. The owner's calls need no check, and its sets no lock. Any other actor's call ends the
 * tenure, even in the middle of such a set. */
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

/* In place of live_begin_use, for an argument that has been set under this tenure. False if the
 * tenure is over. */
bool tenure_begin_set(struct live_kernel *kernel, uint64_t number, struct use use);
/* In place of live_end_set; `value` is NULL if the set failed. */
enum tenure_outcome {
    TENURE_LASTS,
    TENURE_ENDED_AFTER, /* live_end_use must follow */
    TENURE_ENDED_DURING /* live_end_set or live_end_use must follow */
};
enum tenure_outcome tenure_end_set(struct live_kernel *kernel, uint64_t number,
                                   const struct value *value, uint32_t index);

#endif
