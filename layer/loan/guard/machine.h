/* The interrupted code, as a signal handler finds it. Only faults are caught on other processors
 * than x86-64. */
#ifndef CLRACE_LOAN_GUARD_MACHINE_H
#define CLRACE_LOAN_GUARD_MACHINE_H

#include "loan/guard/instruction.h"

bool machine_fault_is_store(const void *context);
struct processor machine_processor(const void *context);

/* The trap flag, which raises SIGTRAP after each instruction. */
bool machine_is_stepping(const void *context);
void machine_set_stepping(void *context, bool is_stepping);

/* Through the kernel, as a jump may have gone astray. Gives how many bytes could be read. */
size_t machine_read_code(uint8_t *code, uint64_t place, size_t size);

#endif
