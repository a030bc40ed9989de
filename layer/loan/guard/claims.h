/* Tells which faults, traps and stopped system calls are the guards', and acts on those. */
#ifndef CLRACE_LOAN_GUARD_CLAIMS_H
#define CLRACE_LOAN_GUARD_CLAIMS_H

void claims_start(void);

#endif
