/* Binds a launch's arguments and memory to a program's roots, and finds where pointers lead. */
#ifndef CLRACE_KERNEL_EXECUTE_STATE_VIEWS_H
#define CLRACE_KERNEL_EXECUTE_STATE_VIEWS_H

#include "kernel/execute/state/state.h"

/* `storages` is the mapped file. With `is_bytewise`, granules are single bytes. The banks get no
 * shadows. False if the run is stopped. */
bool views_bind(struct run *run, uint8_t *storages, bool is_bytewise);
struct run_spot views_search(const struct run *run, uint64_t pointer);

static inline struct run_spot views_locate(const struct run *run, const struct run_site *site,
                                           uint64_t pointer)
{
    if (site->root == EXECUTE_NONE)
        return views_search(run, pointer);
    const struct run_view *view = &run->views.items[site->root];
    return (struct run_spot){view, pointer - view->address};
}

static inline bool views_hold(struct run_spot spot, uint64_t size)
{
    return spot.view && size <= spot.view->target.size &&
           spot.offset <= spot.view->target.size - size;
}

#endif
