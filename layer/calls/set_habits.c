#include "calls/set_habits.h"

#include "base/hash.h"
#include "base/pages.h"
#include "objects/handles.h"
#include "record/log.h"
#include "record/record.h"
#include "record/thread.h"
#include "stack/modules.h"
#include "stack/stack.h"

#include <string.h>

/* So that a thread with too many habits does not spend its trace on describing them. */
enum { MISSES_PER_EVICTION = 7 };

/* A set has two slots that it may take. */
struct known_sets {
    struct known_set slots[SET_HABITS];
    uint64_t handles_epoch, modules_epoch;
    uint32_t misses;
};

static struct known_sets *own_sets(void)
{
    return this_thread.log ? this_thread.log->sets.pages : NULL;
}

static size_t home_of(const struct trace_set_arg *set, const void *caller)
{
    _Static_assert(SET_HABITS == 1 << 8, "a slot is a byte");
    return spread(set->kernel + (uintptr_t)caller + set->index, 8);
}

static bool is_of_site(const struct known_set *habit, const struct trace_set_arg *set,
                       const void *caller)
{
    return habit->caller == caller && habit->handle == set->kernel && habit->index == set->index;
}

static struct known_set *look_up(struct known_sets *sets, const struct trace_set_arg *set,
                                 const void *caller)
{
    size_t home = home_of(set, caller);
    if (is_of_site(&sets->slots[home], set, caller))
        return &sets->slots[home];
    return is_of_site(&sets->slots[home ^ 1], set, caller) ? &sets->slots[home ^ 1] : NULL;
}

static bool has_shape(const struct known_set *habit, const struct trace_set_arg *set,
                      const struct entrance *entrance)
{
    return value_size(habit->value) == set->size && value_form(habit->value) == set->form &&
           habit->entrance == entrance;
}

struct known_set *set_habits_find(const struct trace_set_arg *set, const void *caller)
{
    struct known_sets *sets = own_sets();
    struct known_set *habit = sets && !this_thread.level ? look_up(sets, set, caller) : NULL;
    return habit && has_shape(habit, set, this_thread.entrance) &&
                   sets->handles_epoch == handles_epoch && sets->modules_epoch == modules_epoch()
               ? habit
               : NULL;
}

void set_habits_catch_up(void)
{
    struct known_sets *sets = own_sets();
    if (!sets || this_thread.level)
        return;
    sets->handles_epoch = handles_epoch;
    uint64_t epoch = modules_epoch();
    if (sets->modules_epoch != epoch)
        memset(sets->slots, 0, sizeof sets->slots);
    sets->modules_epoch = epoch;
}

static struct known_sets *make_sets(void)
{
    struct thread_log *log = log_get();
    struct known_sets *sets = log ? pages_map(sizeof *sets) : NULL;
    if (sets) {
        log->sets = (struct log_table){sets, sizeof *sets};
        sets->modules_epoch = modules_epoch();
    }
    return sets;
}

static bool is_alive(const struct known_set *habit)
{
    return habit->kernel && habit->kernel->tenure.number == habit->tenure;
}

static struct known_set *find_room(struct known_sets *sets, size_t home)
{
    if (!is_alive(&sets->slots[home]))
        return &sets->slots[home];
    if (!is_alive(&sets->slots[home ^ 1]))
        return &sets->slots[home ^ 1];
    return ++sets->misses % MISSES_PER_EVICTION ? NULL : &sets->slots[home ^ (sets->misses & 1)];
}

void set_habits_learn(const struct encode_set *entry, const struct entrance *entrance,
                      const void *caller, struct live_kernel *kernel, uint64_t tenure)
{
    const struct trace_set_arg *set = &entry->set;
    size_t size = habit_value_size(set->form, set->size);
    bool fits_word = size == sizeof(uint32_t) || size == sizeof(uint64_t);
    if (this_thread.level || !(fits_word || set->form == TRACE_ARG_NULL) ||
        entry->stack != stack_of_known_caller(caller) || !entry->stack)
        return;
    struct known_sets *sets = own_sets() ? own_sets() : make_sets();
    struct known_set *habit = sets ? look_up(sets, set, caller) : NULL;
    if (habit && habit->tenure == tenure && habit->kernel == kernel &&
        has_shape(habit, set, entrance))
        return;
    if (sets && !habit)
        habit = find_room(sets, home_of(set, caller));
    if (!habit)
        return;
    struct value value = {0, value_layout(set->size, set->form)};
    if (size)
        memcpy(&value.word, set->value.data, size);
    *habit = (struct known_set){set->kernel,
                                caller,
                                entrance,
                                kernel,
                                tenure,
                                value,
                                entry->stack,
                                (uint16_t)set->index,
                                (uint8_t)(habit - sets->slots)};
    record_set_habit(habit->slot,
                     &(struct set_habit){entrance->function, entry->stack, set->kernel, set->index,
                                         set->form, set->size, value.word});
}
