/* Protects the pages that lie wholly inside an area, so that no access to other data can fault, and
 * hashes the rest. The guards' lock covers these functions. */
#ifndef CLRACE_LOAN_GUARD_PROTECTION_H
#define CLRACE_LOAN_GUARD_PROTECTION_H

#include "base/area.h"

/* How many of its bytes can be protected. */
uint64_t protection_reach(const struct area *area);
bool protection_covers(const struct area *area, uint64_t address);

enum page_kind {
    PAGES_UNKNOWN,
    PAGES_PLAIN,    /* readable and writable, and no device's */
    PAGES_CONSTANT, /* nothing can store to them */
    PAGES_STACK,    /* plain, and the main thread's stack */
    PAGES_SPECIAL
};

enum page_kind protection_examine(const struct area *area);
/* Takes PROT_ flags. False if some of it failed. */
bool protection_set(const struct area *area, int access);

/* Of all its bytes, or of those that cannot be protected. 0 if some cannot be read. */
uint64_t protection_digest(const struct area *area, bool skips_pages);

#endif
