/* Binary search in an array that is sorted by one member, a number or a pointer. */
#ifndef CLRACE_BASE_SORTED_H
#define CLRACE_BASE_SORTED_H

#include <stddef.h>
#include <stdint.h>

/* How many of the items have `member` below `key`. It halves without
 * branching on the keys. */
#define COUNT_BELOW(items, count, member, key)                                            \
    __extension__({                                                                       \
        size_t below = 0, unsearched = (count);                                           \
        for (size_t half; (half = unsearched / 2); unsearched -= half)                    \
            below += (uint64_t)(items)[below + half].member < (uint64_t)(key) ? half : 0; \
        below + (unsearched && (uint64_t)(items)[below].member < (uint64_t)(key));        \
    })

#endif
