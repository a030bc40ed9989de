/* Shares the few watchpoints out among the guards. */
#ifndef CLRACE_LOAN_GUARD_ARMING_H
#define CLRACE_LOAN_GUARD_ARMING_H

/* Needs the guards' lock. */
void arming_arm_all(void);

#endif
