/* The calls that Clang and Intel's compilers make for OpenMP. */
#include "sync/openmp.h"

#include <stdarg.h>

/* What libomp calls its one version. */
#define KMP "VERSION"

typedef void fork_function(word location, int count, word function, ...);
typedef int invoke_function(word function, int global_id, int id, int count, const word *arguments,
                            void **frame);

static struct runtime_symbol symbol_invoke = {NULL, "__kmp_invoke_microtask", KMP};

struct region {
    struct team team;
    int count;
};

/* A region's function has an argument for each variable that it shares, however many those are. */
static void run_member(const int *global_id, const int *id, const struct region *region)
{
    const struct team *team = &region->team;
    struct member member;
    void *frame;
    member_begin(&member, team);
    REAL_FOR(invoke_function, invoke, team->function)
    (team->function, *global_id, *id, region->count, (const word *)team->data, &frame);
    member_end(&member);
}

static void fork_region(fork_function *real, word location, int count, word function, va_list list)
{
    word *arguments = __builtin_alloca(((size_t)count + 1) * sizeof *arguments);
    for (int i = 0; i < count; i++)
        arguments[i] = va_arg(list, word);
    struct region region = {.count = count};
    team_fork(&region.team, function, (word)arguments);
    real(location, 1, (word)run_member, &region);
    team_join(&region.team);
}

#define REGION_HOOK(name)                                                                      \
    VERSIONED_HOOK(name, name, KMP, word location, int count, word function, ...)              \
    {                                                                                          \
        va_list list;                                                                          \
        va_start(list, function);                                                              \
        fork_region(REAL_FOR(fork_function, name, function), location, count, function, list); \
        va_end(list);                                                                          \
        return 0;                                                                              \
    }

/* The longest takes twelve arguments. The task may have run, or been waited for, on return. */
#define TASK_HOOK(name)                                                                     \
    VERSIONED_HOOK(name, name, KMP, SIX_PARAMETERS, word g, word h, word i, word j, word k, \
                   word l)                                                                  \
    {                                                                                       \
        tasks_submit();                                                                     \
        word result = REAL(twelve_words, name)(SIX_ARGUMENTS, g, h, i, j, k, l);            \
        tasks_await();                                                                      \
        return result;                                                                      \
    }

VERSIONED_HOOK(__kmpc_omp_task_alloc, __kmpc_omp_task_alloc, KMP, SIX_PARAMETERS)
{
    return REAL(six_words, __kmpc_omp_task_alloc)(a, b, c, d, e, tasks_wrap(f));
}

/* clang-format off */
REGION_HOOK(__kmpc_fork_call)
REGION_HOOK(__kmpc_fork_teams)

BARRIER_HOOK(__kmpc_barrier, __kmpc_barrier, KMP)
BARRIER_HOOK(__kmpc_cancel_barrier, __kmpc_cancel_barrier, KMP)
BARRIER_HOOK(__kmpc_copyprivate, __kmpc_copyprivate, KMP)

ENTER_HOOK(__kmpc_critical, __kmpc_critical, KMP, c)
ENTER_HOOK(__kmpc_critical_with_hint, __kmpc_critical_with_hint, KMP, c)
EXIT_HOOK(__kmpc_end_critical, __kmpc_end_critical, KMP, c)
ENTER_HOOK(__kmpc_ordered, __kmpc_ordered, KMP, team_turn())
EXIT_HOOK(__kmpc_end_ordered, __kmpc_end_ordered, KMP, team_turn())

TASK_HOOK(__kmpc_omp_task)
TASK_HOOK(__kmpc_omp_task_with_deps)
TASK_HOOK(__kmpc_taskloop)
TASK_HOOK(__kmpc_taskloop_5)
TASK_WAIT_HOOK(__kmpc_omp_taskwait, __kmpc_omp_taskwait, KMP)
TASK_WAIT_HOOK(__kmpc_end_taskgroup, __kmpc_end_taskgroup, KMP)
TASK_WAIT_HOOK(__kmpc_omp_wait_deps, __kmpc_omp_wait_deps, KMP)

LOCK_HOOKS(kmp_c, , KMP)
LOCK_HOOKS(kmp_fortran, _, KMP)
/* clang-format on */
