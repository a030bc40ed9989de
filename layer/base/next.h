/* Finds the libc function, or the allocator's or sanitizer's, that a hook stands in front of. */
#ifndef CLRACE_BASE_NEXT_H
#define CLRACE_BASE_NEXT_H

#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

struct next {
    _Atomic(void *) function;
    const char *name;
};

/* Makes NEXT(name) usable. The section lets next_find_all find them all. */
#define DECLARE_NEXT(name) \
    static struct next next_##name __attribute__((used, section("clrace_next"))) = {NULL, #name}

#define NEXT(name) ((__typeof__(&(name)))next_function(&next_##name))

/* Keeps errno. */
void *next_find(struct next *next);
/* At start-up. A later search would take the dynamic linker's lock, whose holder may be a
 * constructor that waits for this very thread. */
void next_find_all(void);

static inline void *next_function(struct next *next)
{
    void *function = atomic_load_explicit(&next->function, memory_order_relaxed);
    return function ? function : next_find(next);
}

#endif
