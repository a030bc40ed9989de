/* Hashes of addresses and other single words, which are too small for a library call. */
#ifndef CLRACE_BASE_HASH_H
#define CLRACE_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The top `bits` bits of a hash that keeps neighbouring addresses apart. */
static inline size_t spread(uint64_t key, unsigned bits)
{
    return (size_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - bits));
}

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ (hash >> 32);
}

#endif
