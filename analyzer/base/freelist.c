#include "base/freelist.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

_Thread_local struct freelist freelist;

/* Reuse would hide a use after free from the sanitizer. */
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
const size_t freelist_kept_bytes = 0;
#else
/* More than the history forgets at one time. */
const size_t freelist_kept_bytes = 48 << 20;
#endif

void freelist_free(void)
{
    for (size_t index = 0; index < FREELIST_LISTS; index++) {
        while (freelist.lists[index]) {
            struct freelist_block *block = freelist.lists[index];
            freelist.lists[index] = block->next;
            free(block);
        }
    }
    freelist.bytes = 0;
}
