/* Arms and seals the guards when it is safe, and unseals them when it no longer is. */
#ifndef CLRACE_LOAN_GUARD_RAISING_H
#define CLRACE_LOAN_GUARD_RAISING_H

#include <stdbool.h>
#include <stdint.h>

void raising_start(void);

/* Around anything in which the driver may touch guarded memory, or come to. These may nest. */
void raising_suspend(void);
void raising_resume(void);
/* Outside an OpenCL call, before a fault becomes fatal. Keeps errno. */
void raising_unseal(void);
/* The same before the calling thread blocks SIGTRAP, and after it has let that through again. */
void raising_rejoin_watchpoints(void);
/* The program's code is about to run where there is no net. */
void raising_before_callback(void);

/* 0 if every guard is as high as it can be; otherwise about how many bytes are to be guarded. */
uint64_t raising_due(void);
/* It may wait for the device, if `may_wait`; longer for a transfer of many bytes. */
void raising_raise(bool may_wait, uint64_t moved_size);
/* Instead of that, when the budget is spent. */
void raising_skip(void);
/* Counts the guards that the call leaves unwatched. */
void raising_end_call(void);
void raising_after_fork(void);

#endif
