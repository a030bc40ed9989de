/* Debug sections that are compressed with zstd, which libdw reads only from 0.189 on. */
#ifndef CLRACE_SYMBOLS_UNPACK_H
#define CLRACE_SYMBOLS_UNPACK_H

#include <stdint.h>

#define UNPACK_MAX_SIZE (UINT64_C(8) << 30)

/* Takes over an open ELF file. Gives it back, or a copy in memory in which such sections are plain.
 * Those that are damaged, or would take the copy past the limit, stay as they are. */
int unpack_sections(int file);

#endif
