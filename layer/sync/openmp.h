/* What the hooks on libgomp and on libomp share. Both runtimes wait on futexes and atomics, so
 * their own entry points are the place to see order. */
#ifndef CLRACE_SYNC_OPENMP_H
#define CLRACE_SYNC_OPENMP_H

#include "sync/sync.h"
#include "sync/tasks.h"

/* A parallel region, on the stack of the thread that starts it. */
struct team {
    word first_word; /* libgomp looks for task reductions at the start of a region's data */
    word function, data;
    bool is_drivers;
    /* Only their addresses matter. Barriers take turns, so that a thread that is slow to leave one
     * does not learn what the others did on their way to the next. */
    char fork[2], join[2], barriers[2], ordered;
};

/* One thread's part in it. */
struct member {
    const struct team *team;
    unsigned barriers;
    struct member *outer;
    const void *outer_client;
};

void team_fork(struct team *team, word function, word data);
void team_join(const struct team *team);
void member_begin(struct member *member, const struct team *team);
void member_end(const struct member *member);

/* Gives what to pass to barrier_leave. */
const void *barrier_arrive(void);
void barrier_leave(const void *barrier);
/* The key for `ordered` sections and `copyprivate` in the current region. */
const void *team_turn(void);

#define ENTER_HOOK(id, name, version, key)                \
    VERSIONED_HOOK(id, name, version, SIX_PARAMETERS)     \
    {                                                     \
        word result = REAL(six_words, id)(SIX_ARGUMENTS); \
        sync_acquire((const void *)(key));                \
        return result;                                    \
    }

#define EXIT_HOOK(id, name, version, key)             \
    VERSIONED_HOOK(id, name, version, SIX_PARAMETERS) \
    {                                                 \
        sync_release((const void *)(key));            \
        return REAL(six_words, id)(SIX_ARGUMENTS);    \
    }

#define BARRIER_HOOK(id, name, version)                   \
    VERSIONED_HOOK(id, name, version, SIX_PARAMETERS)     \
    {                                                     \
        const void *barrier = barrier_arrive();           \
        word result = REAL(six_words, id)(SIX_ARGUMENTS); \
        barrier_leave(barrier);                           \
        return result;                                    \
    }

#define TASK_WAIT_HOOK(id, name, version)                 \
    VERSIONED_HOOK(id, name, version, SIX_PARAMETERS)     \
    {                                                     \
        word result = REAL(six_words, id)(SIX_ARGUMENTS); \
        tasks_await();                                    \
        return result;                                    \
    }

#define TRY_LOCK_HOOK(id, name, version)                        \
    VERSIONED_HOOK(id, name, version, word lock)                \
    {                                                           \
        word result = REAL(six_words, id)(lock, 0, 0, 0, 0, 0); \
        if ((int)result)                                        \
            sync_acquire((const void *)lock);                   \
        return result;                                          \
    }

/* The omp_*_lock functions. `suffix` is empty for C, and an underscore for Fortran. */
#define LOCK_HOOKS(id, suffix, version)                                \
    ENTER_HOOK(id##_set, omp_set_lock##suffix, version, a)             \
    ENTER_HOOK(id##_set_nest, omp_set_nest_lock##suffix, version, a)   \
    TRY_LOCK_HOOK(id##_test, omp_test_lock##suffix, version)           \
    TRY_LOCK_HOOK(id##_test_nest, omp_test_nest_lock##suffix, version) \
    EXIT_HOOK(id##_unset, omp_unset_lock##suffix, version, a)          \
    EXIT_HOOK(id##_unset_nest, omp_unset_nest_lock##suffix, version, a)

#endif
