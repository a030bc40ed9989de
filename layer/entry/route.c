/* Where a call goes from its stub. */
#include "calls/handlers.h"
#include "entry/entrance.h"
#include "entry/loader.h"
#include "entry/start.h"
#include "entry/stubs.h"
#include "record/thread.h"

#include <stdatomic.h>

_Static_assert(sizeof(struct entrance) == ENTRANCE_SIZE &&
                   offsetof(struct entrance, target) == ENTRANCE_TARGET &&
                   offsetof(struct entrance, handler) == ENTRANCE_HANDLER &&
                   offsetof(struct thread_state, in_call) == THREAD_IN_CALL &&
                   offsetof(struct thread_state, in_recorder) == THREAD_IN_RECORDER &&
                   offsetof(struct thread_state, entrance) == THREAD_ENTRANCE &&
                   LAYER_WATCHING == STATE_WATCHING,
               "the stubs read these");

/* A look-up takes the dynamic linker's lock, which a thread that is waiting for this one may hold.
 * So the first that succeeds does all the others, and only what that loader lacks is left. */
static void find_target(struct entrance *entrance, const void *caller)
{
    static atomic_bool has_found_all;
    entrance->target = loader_find(entrance->name, caller);
    if (!entrance->target || atomic_exchange(&has_found_all, true))
        return;
    for (struct entrance *other = entrance_of(1); other->is_core; other++)
        if (!other->target)
            other->target = loader_find(other->name, caller);
}

/* A call that is made while another is being forwarded is that same call, come in again by the
 * loader's dispatch, or else the driver's own. The program's callbacks, all of which are wrapped,
 * run with `in_call` cleared. */
void *entrance_route(struct entrance *entrance, const void *return_address)
{
    bool is_inside = this_thread.in_call || this_thread.in_recorder;
    bool is_watching = !is_inside && layer_start();
    if (!entrance->target)
        find_target(entrance, return_address);
    if (entrance->target && !is_watching)
        return entrance->target;
    this_thread.entrance = entrance;
    if (!entrance->target)
        return (void *)on_missing;
    if (entrance->handler)
        return entrance->handler;
    on_unmodelled(return_address);
    return entrance->target;
}
