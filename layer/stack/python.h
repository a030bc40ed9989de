/* The innermost frames of a Python program, read through the API that its interpreter exports. */
#ifndef CLRACE_STACK_PYTHON_H
#define CLRACE_STACK_PYTHON_H

#include <clrace/catalogue.h>

enum { PYTHON_MOST_FRAMES = 4 };

/* One for each place, for the life of the process. */
struct script_frame {
    struct catalogue_script_frame place;
    bool is_wrapper; /* pyopencl's own */
    uint64_t hash;
    struct script_frame *next;
};

/* Set by python_start if the process has an interpreter of version 3.9 or later. */
extern bool python_is_present;

void python_start(void);
/* Whether `caller` lies in pyopencl, NumPy or the interpreter itself. */
bool python_may_take_lock(uint64_t caller);
/* Gives none unless this thread holds the interpreter's lock, or may take it. */
size_t python_frames(uint64_t caller, const struct script_frame *frames[PYTHON_MOST_FRAMES]);
/* Around a long wait: lets other Python threads run, if this one holds the interpreter's lock. */
void *python_give_lock(void);
void python_take_lock(void *given);
void python_after_fork(void);

#endif
