/* The calls that GCC makes for OpenMP. libomp offers them too, under the same versions. */
#include "sync/openmp.h"

static void run_member(const struct team *team)
{
    struct member member;
    member_begin(&member, team);
    ((void (*)(word))team->function)(team->data);
    member_end(&member);
}

/* The longest takes eight arguments. */
#define REGION_HOOK(name, version, first)                                                        \
    VERSIONED_HOOK(name, name, version, SIX_PARAMETERS, word g, word h)                          \
    {                                                                                            \
        struct team team = {.first_word = (first)};                                              \
        team_fork(&team, a, b);                                                                  \
        word result = REAL_FOR(twelve_words, name, a)((word)run_member, (word)&team, c, d, e, f, \
                                                      g, h, 0, 0, 0, 0);                         \
        team_join(&team);                                                                        \
        return result;                                                                           \
    }

/* The longest takes eleven arguments. The task may have run, or been waited for, on return. */
#define TASK_HOOK(name, version)                                                                \
    VERSIONED_HOOK(name, name, version, SIX_PARAMETERS, word g, word h, word i, word j, word k) \
    {                                                                                           \
        tasks_submit();                                                                         \
        word result =                                                                           \
            REAL_FOR(twelve_words, name, a)(tasks_wrap(a), b, c, d, e, f, g, h, i, j, k, 0);    \
        tasks_await();                                                                          \
        return result;                                                                          \
    }

static const char unnamed_critical;

/* clang-format off */
REGION_HOOK(GOMP_parallel, "GOMP_4.0", 0)
REGION_HOOK(GOMP_parallel_sections, "GOMP_4.0", 0)
REGION_HOOK(GOMP_parallel_loop_static, "GOMP_4.0", 0)
REGION_HOOK(GOMP_parallel_loop_dynamic, "GOMP_4.0", 0)
REGION_HOOK(GOMP_parallel_loop_guided, "GOMP_4.0", 0)
REGION_HOOK(GOMP_parallel_loop_runtime, "GOMP_4.0", 0)
REGION_HOOK(GOMP_parallel_loop_nonmonotonic_dynamic, "GOMP_4.5", 0)
REGION_HOOK(GOMP_parallel_loop_nonmonotonic_guided, "GOMP_4.5", 0)
REGION_HOOK(GOMP_parallel_loop_nonmonotonic_runtime, "GOMP_5.0", 0)
REGION_HOOK(GOMP_parallel_loop_maybe_nonmonotonic_runtime, "GOMP_5.0", 0)
REGION_HOOK(GOMP_parallel_reductions, "GOMP_5.0", *(const word *)b)
REGION_HOOK(GOMP_teams_reg, "GOMP_5.0", 0)

BARRIER_HOOK(GOMP_barrier, GOMP_barrier, "GOMP_1.0")
BARRIER_HOOK(GOMP_loop_end, GOMP_loop_end, "GOMP_1.0")
BARRIER_HOOK(GOMP_sections_end, GOMP_sections_end, "GOMP_1.0")
BARRIER_HOOK(GOMP_barrier_cancel, GOMP_barrier_cancel, "GOMP_4.0")
BARRIER_HOOK(GOMP_loop_end_cancel, GOMP_loop_end_cancel, "GOMP_4.0")
BARRIER_HOOK(GOMP_sections_end_cancel, GOMP_sections_end_cancel, "GOMP_4.0")

ENTER_HOOK(GOMP_critical_start, GOMP_critical_start, "GOMP_1.0", &unnamed_critical)
EXIT_HOOK(GOMP_critical_end, GOMP_critical_end, "GOMP_1.0", &unnamed_critical)
ENTER_HOOK(GOMP_critical_name_start, GOMP_critical_name_start, "GOMP_1.0", a)
EXIT_HOOK(GOMP_critical_name_end, GOMP_critical_name_end, "GOMP_1.0", a)
ENTER_HOOK(GOMP_ordered_start, GOMP_ordered_start, "GOMP_1.0", team_turn())
EXIT_HOOK(GOMP_ordered_end, GOMP_ordered_end, "GOMP_1.0", team_turn())
ENTER_HOOK(GOMP_single_copy_start, GOMP_single_copy_start, "GOMP_1.0", team_turn())
EXIT_HOOK(GOMP_single_copy_end, GOMP_single_copy_end, "GOMP_1.0", team_turn())

TASK_HOOK(GOMP_task, "GOMP_2.0")
TASK_HOOK(GOMP_taskloop, "GOMP_4.5")
TASK_HOOK(GOMP_taskloop_ull, "GOMP_4.5")
TASK_WAIT_HOOK(GOMP_taskwait, GOMP_taskwait, "GOMP_2.0")
TASK_WAIT_HOOK(GOMP_taskgroup_end, GOMP_taskgroup_end, "GOMP_4.0")
TASK_WAIT_HOOK(GOMP_taskwait_depend, GOMP_taskwait_depend, "GOMP_5.0")

LOCK_HOOKS(gomp_c, , "OMP_3.0")
LOCK_HOOKS(gomp_fortran, _, "OMP_3.0")
/* clang-format on */
