#include "stack/stack.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/word_cache.h"
#include "record/options.h"
#include "record/record.h"
#include "stack/modules.h"
#include "stack/python.h"
#include "stack/unwind.h"

#include <errno.h>

/* A program with more stacks than fit here has some of them written again under new ids. */
enum { SITES = 1 << 16 };

static struct word_cache ids;

static struct spin lock;
static uint32_t last_id;
static struct stack_site sites[SITES];

struct sighting {
    uint64_t caller; /* the innermost address */
    uint64_t hash;
    bool caller_only;
    const struct walk *walk; /* with its addresses, if it cannot be made again */
};

__attribute__((noinline)) static uint32_t
define(struct sighting sighting, const struct script_frame **scripts, size_t script_count)
{
    spin_lock(&lock);
    uint32_t id = last_id == UINT32_MAX ? 0 : ++last_id;
    if (id)
        sites[id % SITES] = (struct stack_site){sighting.caller, script_count ? scripts[0] : NULL};
    spin_unlock(&lock);
    if (!id)
        return 0;

    uint64_t addresses[MAX_STACK_DEPTH];
    struct walk walk = {.addresses = addresses, .limit = options.stack_depth, .count = 1};
    addresses[0] = sighting.caller;
    if (sighting.walk)
        walk = *sighting.walk;
    else if (!sighting.caller_only)
        unwind_stack(&walk);
    struct catalogue_script_frame places[PYTHON_MOST_FRAMES];
    for (size_t i = 0; i < script_count; i++)
        places[i] = scripts[i]->place;
    stack_note_modules();
    record_stack(&(struct catalogue_stack){
        id, {walk.addresses, walk.count}, sighting.caller_only, places, script_count});
    return id;
}

static inline uint32_t intern(struct sighting sighting)
{
    const struct script_frame *scripts[PYTHON_MOST_FRAMES];
    size_t script_count = python_is_present ? python_frames(sighting.caller, scripts) : 0;
    uint64_t key = sighting.hash + sighting.caller_only, id;
    for (size_t i = 0; i < script_count; i++)
        key = mix(key, (uintptr_t)scripts[i]);

    if (!word_cache_get(&ids, key, &id)) {
        id = define(sighting, scripts, script_count);
        word_cache_put(&ids, key, id);
    }
    return (uint32_t)id;
}

static inline uint32_t capture_frames(bool caller_only)
{
    struct walk walk = {.limit = caller_only ? 1 : options.stack_depth};
    unwind_stack(&walk);
    return walk.count ? intern((struct sighting){walk.first_address, walk.hash, caller_only, NULL})
                      : 0;
}

__attribute__((noinline)) uint32_t stack_capture(void)
{
    return capture_frames(false);
}

uint32_t stack_capture_access(enum walk_start start)
{
    uint64_t addresses[MAX_STACK_DEPTH];
    struct walk walk = {.addresses = addresses, .limit = options.stack_depth};
    unwind_from(&walk, start);
    if (!walk.count)
        return 0;
    /* An interpreter's access is often made for it by memcpy. */
    bool is_for_caller = walk.count > 1 && python_is_present && !python_may_take_lock(addresses[0]);
    return intern((struct sighting){addresses[is_for_caller], walk.hash, false, &walk});
}

static uint64_t key_of_caller(const void *return_address)
{
    return word_cache_key((uintptr_t)return_address, modules_epoch());
}

static __attribute__((cold, noinline)) uint32_t learn_caller(const void *return_address)
{
    uint64_t key = key_of_caller(return_address);
    uint64_t address = (uintptr_t)return_address, hash = unwind_hash_of_frame(address);
    if (!hash)
        return capture_frames(true);
    uint32_t id = intern((struct sighting){address, hash, true, NULL});
    if (!python_is_present)
        word_cache_put(&ids, key, id);
    return id;
}

uint32_t stack_of_known_caller(const void *return_address)
{
    uint64_t id;
    return word_cache_get(&ids, key_of_caller(return_address), &id) ? (uint32_t)id : 0;
}

uint32_t stack_of_caller(const void *return_address)
{
    uint32_t id = stack_of_known_caller(return_address);
    return id ? id : learn_caller(return_address);
}

struct stack_site stack_site(uint32_t id)
{
    spin_lock(&lock);
    struct stack_site site =
        id && last_id - id < SITES ? sites[id % SITES] : (struct stack_site){0};
    spin_unlock(&lock);
    return site;
}

void stack_start(void)
{
    if (!modules_precede_libc())
        modules_in_doubt++;
    python_start();
}

void stack_note_modules(void)
{
    int saved_errno = errno;
    modules_write();
    errno = saved_errno;
}

void stack_after_fork(void)
{
    if (last_id)
        wipe(&ids, sizeof ids);
    spin_unlock(&lock);
    modules_after_fork();
    python_after_fork();
}
