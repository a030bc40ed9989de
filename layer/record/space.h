/* Parts of a file, mapped so that a store to them cannot fail for want of disk. */
#ifndef CLRACE_RECORD_SPACE_H
#define CLRACE_RECORD_SPACE_H

#include <stddef.h>
#include <stdint.h>

/* Where the file system has huge pages, a part of this size costs a fifth as much per byte. */
enum { SPACE_HUGE_PAGE = 2 << 20 };

/* Writing past this raises a signal that kills the program. */
uint64_t space_largest_file(void);
/* Both give NULL with errno set. The second first writes zeros there. */
void *space_map(int file, uint64_t offset, size_t size);
void *space_add(int file, uint64_t offset, size_t size);

#endif
