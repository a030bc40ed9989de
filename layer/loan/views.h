/* The mappings that are open, as the host sees them. The guards' lock covers these functions. */
#ifndef CLRACE_LOAN_VIEWS_H
#define CLRACE_LOAN_VIEWS_H

#include <stdbool.h>
#include <stdint.h>

struct view {
    uint64_t start, end;
    uint64_t object; /* 0 for SVM */
    bool writes;
};

/* After that, views_overlap always says yes. */
bool views_have_overflowed(void);
void views_open(struct view view);
/* False if there is no such mapping. */
bool views_close(uint64_t object, uint64_t start, struct view *closed);
/* The handle now names another object. */
void views_forget_object(uint64_t object);
bool views_overlap(uint64_t start, uint64_t end, bool only_writing);
void views_after_fork(void);

#endif
