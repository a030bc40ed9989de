/* The kernel files that the program has opened lately, so that a report can name them. */
#ifndef CLRACE_CALLS_KERNEL_FILES_H
#define CLRACE_CALLS_KERNEL_FILES_H

#include <stddef.h>

enum { KERNEL_FILES_ROOM = 16 << 10 };

/* Writes their absolute paths, each ended by a NUL, and gives the size. */
size_t kernel_files_list(char list[KERNEL_FILES_ROOM]);

#endif
