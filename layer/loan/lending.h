/* Host memory on loan. An enqueue opens a loan on the host bytes that its command may touch later.
 * The loan is closed when the command is seen to complete, after a last look at the bytes, or when
 * the memory is freed. Only what is amiss goes into the trace, and the analyzer judges it. */
#ifndef CLRACE_LOAN_LENDING_H
#define CLRACE_LOAN_LENDING_H

#include "loan/custody.h"

void lending_start(void);
/* May move the entry's stamp behind a note. */
void lending_before_driver(struct trace_record *record);
/* Before order_after_call. `kernel` is that of a launch, or NULL. */
void lending_after_driver(struct order_call *call, struct custody_call *custody,
                          const struct trace_record *record, struct live_kernel *kernel);
void lending_before_callback(const struct trace_callback *callback);
/* The program is about to give this memory back. */
void lending_before_free(enum trace_loan_fate fate, uint64_t address, uint64_t size);
void lending_after_fork(void);

#endif
