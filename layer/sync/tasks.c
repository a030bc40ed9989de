#include "sync/tasks.h"

#include "base/hash.h"
#include "sync/sync.h"

enum { THUNK_BITS = 8, THUNKS = 1 << THUNK_BITS };

typedef word job(word, word);

static _Atomic word functions[THUNKS];

void tasks_submit(void)
{
    sync_release(functions);
}

void tasks_await(void)
{
    sync_acquire(functions);
}

__attribute__((noinline)) static word run(word a, word b, size_t thunk)
{
    word function = functions[thunk];
    const void *outer = runtime_client;
    runtime_client = (const void *)function;
    tasks_await();
    word result = ((job *)function)(a, b);
    tasks_submit();
    runtime_client = outer;
    return result;
}

/* Applies EACH to the octal numbers below THUNKS. */
/* clang-format off */
#define EIGHT(EACH, n) \
    EACH(n##0) EACH(n##1) EACH(n##2) EACH(n##3) EACH(n##4) EACH(n##5) EACH(n##6) EACH(n##7)
#define SIXTY_FOUR(EACH, n) \
    EIGHT(EACH, n##0) EIGHT(EACH, n##1) EIGHT(EACH, n##2) EIGHT(EACH, n##3) \
    EIGHT(EACH, n##4) EIGHT(EACH, n##5) EIGHT(EACH, n##6) EIGHT(EACH, n##7)
#define ALL(EACH) \
    SIXTY_FOUR(EACH, 00) SIXTY_FOUR(EACH, 01) SIXTY_FOUR(EACH, 02) SIXTY_FOUR(EACH, 03)

#define DEFINE_THUNK(n) static word thunk_##n(word a, word b) { return run(a, b, n); }
#define NAME_THUNK(n) thunk_##n,

ALL(DEFINE_THUNK)
static job *const thunks[THUNKS] = {ALL(NAME_THUNK)};
/* clang-format on */

word tasks_wrap(word function)
{
    for (size_t step = 0; step < THUNKS && function; step++) {
        size_t thunk = (spread(function, THUNK_BITS) + step) % THUNKS;
        word found = functions[thunk];
        if ((!found && atomic_compare_exchange_strong(&functions[thunk], &found, function)) ||
            found == function)
            return (word)thunks[thunk];
    }
    return function;
}
