#include "entry/entrance.h"

#include "base/spin.h"
#include "calls/handlers.h"
#include "entry/loader.h"
#include "entry/start.h"
#include "entry/stubs.h"
#include "record/message.h"
#include "record/thread.h"

#include <clrace/format.h>
#include <string.h>

_Static_assert(FUNCTION_COUNT + SPARE_STUBS <= FORMAT_MAX_FUNCTION, "each needs a number");
_Static_assert(sizeof(struct entrance) == ENTRANCE_SIZE &&
                   offsetof(struct entrance, target) == ENTRANCE_TARGET &&
                   offsetof(struct entrance, handler) == ENTRANCE_HANDLER &&
                   offsetof(struct thread_state, in_call) == THREAD_IN_CALL &&
                   offsetof(struct thread_state, in_recorder) == THREAD_IN_RECORDER &&
                   offsetof(struct thread_state, entrance) == THREAD_ENTRANCE &&
                   LAYER_WATCHING == STATE_WATCHING,
               "the stubs read these");

struct entrance entrances[SPARE_STUBS + FUNCTION_COUNT] = {
#define ROW(name, handler, signature, is_core) \
    [SPARE_STUBS + FUNCTION_##                 \
        name] = {NULL, (void *)(handler), #name, signature, FUNCTION_##name, is_core, false},
#define CORE(name, handler, signature) ROW(name, handler, signature, true)
#define CORE_ANY CORE
#define EXTENSION(name, handler, signature) ROW(name, handler, signature, false)
#define EXTENSION_ANY EXTENSION
#include "calls/functions.def"
};

static struct entrance *const spares = entrances, *const table = entrances + SPARE_STUBS;
static struct spin spares_lock;

struct entrance *entrance_named(const char *name)
{
    for (size_t function = 1; function < FUNCTION_COUNT; function++)
        if (strcmp(table[function].name, name) == 0)
            return &table[function];
    return NULL;
}

struct entrance *entrance_of(enum function function)
{
    return &table[function];
}

bool entrance_is_ours(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)spare_stubs &&
           (uintptr_t)address < (uintptr_t)end_of_stubs;
}

static bool fill_spare(size_t stub, const struct entrance *like, void *target)
{
    const char *name = like->function ? like->name : strdup(like->name);
    uint32_t function = like->function ? like->function : FUNCTION_COUNT + (uint32_t)stub;
    spares[stub] = (struct entrance){.target = target,
                                     .handler = like->handler,
                                     .name = name,
                                     .signature = like->signature,
                                     .function = function,
                                     .takes_properties = like->takes_properties};
    return name != NULL;
}

void *entrance_open(const struct entrance *like, void *target)
{
    if (!target || entrance_is_ours(target))
        return target;
    size_t stub = like->function ? 0 : FIRST_UNKNOWN_STUB;
    size_t end = like->function ? FIRST_UNKNOWN_STUB : SPARE_STUBS;
    spin_lock(&spares_lock);
    while (stub < end && spares[stub].name &&
           (spares[stub].target != target || strcmp(spares[stub].name, like->name) != 0))
        stub++;
    bool is_open = stub < end && (spares[stub].name || fill_spare(stub, like, target));
    spin_unlock(&spares_lock);
    if (is_open)
        return (void *)(spare_stubs + stub * STUB_SIZE);
    message_line("calls of %s are not seen: too many function pointers are in use", like->name);
    return target;
}

void entrance_after_fork(void)
{
    spin_unlock(&spares_lock);
}

/* A look-up takes the dynamic linker's lock, which a thread that is waiting for this one may hold.
 * So the first that succeeds does all the others, and only what that loader lacks is left. */
static void find_target(struct entrance *entrance, const void *caller)
{
    static atomic_bool has_found_all;
    entrance->target = loader_find(entrance->name, caller);
    if (!entrance->target || atomic_exchange(&has_found_all, true))
        return;
    for (struct entrance *other = &table[1]; other->is_core; other++)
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
