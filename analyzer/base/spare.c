#include "base/spare.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

_Thread_local struct spare_list spare_lists[SPARE_LISTS];

/* Reuse would hide a use after free from the sanitizer. */
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
const size_t spare_kept_bytes = 0;
#else
const size_t spare_kept_bytes = 64 << 10;
#endif

void spares_free(void)
{
    for (struct spare_list *list = spare_lists; list < spare_lists + SPARE_LISTS; list++) {
        while (list->first) {
            struct spare_block *block = list->first;
            list->first = block->next;
            free(block);
        }
        list->bytes = 0;
    }
}
