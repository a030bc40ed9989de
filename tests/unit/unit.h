/* cmocka, with the headers that must come before it, and a seeded random source. */
#ifndef CLRACE_TESTS_UNIT_H
#define CLRACE_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

struct random {
    unsigned short state[3];
};

static inline struct random random_seeded(uint32_t seed)
{
    return (struct random){{0x330e, (unsigned short)seed, (unsigned short)(seed >> 16)}};
}

static inline uint32_t random_below(struct random *random, uint32_t limit)
{
    return (uint32_t)(erand48(random->state) * limit);
}

#endif
