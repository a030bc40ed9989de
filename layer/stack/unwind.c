#include "stack/unwind.h"

#include "base/hash.h"
#include "base/word_cache.h"
#include "stack/cfi.h"
#include "stack/modules.h"
#include "stack/trails.h"

#include <errno.h>
#include <unwind.h>

enum { MOST_FRAMES = 1 << 16 };

#ifdef __x86_64__
enum { HAS_QUICK_STEPS = true };
#else
enum { HAS_QUICK_STEPS = false };
#endif

static struct word_cache steps;

union packed_step {
    struct step step;
    uint64_t word;
};

__attribute__((noinline)) static uint64_t learn_step(uint64_t key, uint64_t address)
{
    int saved_errno = errno;
    struct module_facts module = modules_find(address - 1);
    union packed_step packed = {.step = cfi_step(address)};
    packed.step.is_hidden = module.is_hidden;
    packed.step.module = module.identity & 0x3fffff;
    /* Generated code changes without notice. */
    if (!module.identity && packed.step.kind != STEP_LAST)
        packed.step.kind = STEP_HARD;
    word_cache_put(&steps, key, packed.word);
    errno = saved_errno;
    return packed.word;
}

static inline struct step step_at(uint64_t address, uint64_t epoch)
{
    uint64_t key = word_cache_key(address, epoch);
    union packed_step packed;
    if (!word_cache_get(&steps, key, &packed.word))
        packed.word = learn_step(key, address);
    return packed.step;
}

static inline uint64_t hash_frame(uint64_t hash, uint64_t address, struct step step)
{
    return mix(hash, address + ((uint64_t)step.module << 42));
}

/* Whether there is room for more. */
static inline bool add_frame(struct walk *walk, uint64_t address, uint64_t sp, struct step step)
{
    if (step.is_hidden)
        return true;
    if (!walk->count) {
        walk->first_address = address;
        walk->first_sp = sp;
    }
    walk->farthest_sp = sp;
    if (walk->addresses)
        walk->addresses[walk->count] = address;
    walk->hash = hash_frame(walk->hash, address, step);
    return ++walk->count < walk->limit;
}

struct slow_walk {
    enum walk_start start; /* until the walk has got there */
    struct walk *walk;
    uint64_t epoch;
    size_t visited;
    uint64_t held_address;
    struct frame_mark mark;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
    struct slow_walk *slow = context;
    int was_interrupted = 0;
    uint64_t address = _Unwind_GetIPInfo(frame, &was_interrupted), sp = _Unwind_GetCFA(frame);
    if (!address || ++slow->visited > MOST_FRAMES)
        return _URC_END_OF_STACK;
    if (slow->start != WALK_FROM_CALLER && !was_interrupted)
        return _URC_NO_REASON;
    /* Readers look just before a return address, which is where a trap's instruction is. */
    address += was_interrupted && slow->start != WALK_FROM_TRAP;
    slow->start = WALK_FROM_CALLER;
    if (slow->walk)
        return add_frame(slow->walk, address, sp, step_at(address, slow->epoch))
                   ? _URC_NO_REASON
                   : _URC_END_OF_STACK;
    if (sp > slow->held_address)
        slow->mark = (struct frame_mark){sp, address};
    return slow->mark.sp ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void walk_slowly(struct slow_walk *slow)
{
    int saved_errno = errno;
    _Unwind_Backtrace(visit, slow);
    errno = saved_errno;
}

void unwind_from(struct walk *walk, enum walk_start start)
{
    *walk = (struct walk){.addresses = walk->addresses, .limit = walk->limit};
    walk_slowly(&(struct slow_walk){.start = start, .walk = walk, .epoch = modules_epoch()});
}

struct frame_mark unwind_mark_frame(uint64_t address, enum walk_start start)
{
    struct slow_walk slow = {.start = start, .held_address = address};
    walk_slowly(&slow);
    return slow.mark;
}

/* Starts from the frame record of a function that keeps one. False if libgcc must do it. */
static bool walk_quickly(struct walk *result, const uint64_t *record, uint64_t epoch,
                         struct trail *trail)
{
    struct walk walk = *result;
    /* Where the frame pointer is kept. Most code uses it for other things, so it is read late. */
    const uint64_t *bp_place = record;
    uint64_t sp = (uintptr_t)(record + 2);
    for (uint64_t address; (address = trail_read(trail, (const uint64_t *)sp - 1));) {
        struct step step = step_at(address, epoch);
        if (!add_frame(&walk, address, sp, step) || step.kind == STEP_LAST)
            break;
        if (step.kind == STEP_HARD)
            return false;
        uint64_t base = step.kind == STEP_FROM_SP ? sp : trail_read(trail, bp_place);
        uint64_t frame = base + (uint64_t)(int64_t)step.offset;
        if (step.kind == STEP_REALIGNED) {
            frame = trail_read(trail, (const uint64_t *)frame);
            bp_place = (const uint64_t *)base;
        } else if (frame <= sp) {
            break;
        } else if (step.saved_bp) {
            bp_place = (const uint64_t *)frame - step.saved_bp;
        }
        sp = frame;
    }
    *result = walk;
    return true;
}

static __attribute__((noinline)) void walk_anew(struct walk *walk, struct trail_key key,
                                                uint64_t epoch)
{
    *walk = (struct walk){.addresses = walk->addresses, .limit = walk->limit};
    struct trail *trail = HAS_QUICK_STEPS && !walk->addresses ? trails_draft(key) : NULL;
    if (HAS_QUICK_STEPS && walk_quickly(walk, key.start, epoch, trail)) {
        trails_keep(trail, walk);
        return;
    }
    walk_slowly(&(struct slow_walk){.walk = walk, .epoch = epoch});
}

__attribute__((noinline)) void unwind_stack(struct walk *walk)
{
    uint64_t epoch = modules_epoch();
    struct trail_key key = {__builtin_frame_address(0), word_cache_key(walk->limit, epoch)};
    const struct walk *known = walk->addresses ? NULL : trails_recall(&key);
    if (known)
        *walk = *known;
    else
        walk_anew(walk, key, epoch);
    /* A tail call would give up the frame that the walk starts from. */
    __asm__ volatile("");
}

uint64_t unwind_hash_of_frame(uint64_t return_address)
{
    struct step step = step_at(return_address, modules_epoch());
    return step.is_hidden ? 0 : hash_frame(0, return_address, step);
}
