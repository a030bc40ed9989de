#include "base/freelist.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

_Thread_local struct spares spares;

/* Reuse would hide a use after free from the sanitizer. */
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
const size_t spares_kept_bytes = 0;
#else
/* More than the history forgets at one time. */
const size_t spares_kept_bytes = 48 << 20;
#endif

void spares_free(void)
{
    for (size_t index = 0; index < SPARE_LISTS; index++) {
        while (spares.lists[index]) {
            struct spare_block *block = spares.lists[index];
            spares.lists[index] = block->next;
            free(block);
        }
    }
    spares.bytes = 0;
}
