/* Arms and seals the guards when it is safe, and unseals them when it no longer is. */
#ifndef CLRACE_LOAN_GUARD_RAISING_H
#define CLRACE_LOAN_GUARD_RAISING_H

#include <stdbool.h>
#include <stdint.h>

void raising_start(void);

/* Around anything in which the driver may touch guarded memory, or come to. These may nest. */
void raising_suspend(void);
void raising_resume(void);

/* 0 if every guard is as high as it can be; otherwise about how many bytes are to be guarded. */
uint64_t raising_due(void);
/* It may wait for the device, if `may_wait`. */
void raising_raise(bool may_wait);
/* Instead of that, when the budget is spent. */
void raising_skip(void);
void raising_after_fork(void);

#endif
