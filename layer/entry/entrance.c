#include "entry/entrance.h"

#include "base/spin.h"
#include "calls/handlers.h"
#include "entry/stubs.h"
#include "record/message.h"

#include <clrace/format.h>
#include <string.h>

_Static_assert(FUNCTION_COUNT + SPARE_STUBS <= FORMAT_MAX_FUNCTION, "each needs a number");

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
    if (!target || stubs_hold(target))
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
