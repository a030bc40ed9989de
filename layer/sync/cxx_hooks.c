/* What libstdc++ does with futexes. Its threads, mutexes and conditions are those of pthreads. */
#include "sync/runtime.h"
#include "sync/sync.h"

VERSIONED_HOOK(guard_acquire, __cxa_guard_acquire, "CXXABI_1.3", word guard)
{
    word must_initialise = REAL(six_words, guard_acquire)(guard, 0, 0, 0, 0, 0);
    sync_acquire((const void *)guard);
    if ((int)must_initialise)
        sync_begin_initialiser();
    return must_initialise;
}

VERSIONED_HOOK(guard_release, __cxa_guard_release, "CXXABI_1.3", word guard)
{
    sync_end_initialiser((const void *)guard);
    return REAL(six_words, guard_release)(guard, 0, 0, 0, 0, 0);
}

VERSIONED_HOOK(guard_abort, __cxa_guard_abort, "CXXABI_1.3", word guard)
{
    sync_end_initialiser((const void *)guard);
    return REAL(six_words, guard_abort)(guard, 0, 0, 0, 0, 0);
}

static void after_future(const void *status, bool has_time_limit)
{
    if (has_time_limit)
        sync_acquire(status);
    else
        sync_acquire_after_sleep(status);
}

/* std::__atomic_futex_unsigned_base, which a future calls only if it has to wait. */
#define FUTURE_WAIT_HOOK(id, name, version)               \
    VERSIONED_HOOK(id, name, version, SIX_PARAMETERS)     \
    {                                                     \
        word result = REAL(six_words, id)(SIX_ARGUMENTS); \
        after_future((const void *)b, (uint8_t)d);        \
        return result;                                    \
    }

/* clang-format off */
FUTURE_WAIT_HOOK(future_wait, _ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE, "GLIBCXX_3.4.21")
FUTURE_WAIT_HOOK(future_wait_steady, _ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE, "GLIBCXX_3.4.29")
/* clang-format on */

VERSIONED_HOOK(future_notify, _ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj,
               "GLIBCXX_3.4.21", word status)
{
    sync_release((const void *)status);
    return REAL(six_words, future_notify)(status, 0, 0, 0, 0, 0);
}
