/* The guards that stand, and raising, sealing and lifting each. */
#ifndef CLRACE_LOAN_GUARD_GUARDS_H
#define CLRACE_LOAN_GUARD_GUARDS_H

#include "loan/guard/guard.h"

#include <stdatomic.h>

enum { MOST_GUARDS = 64 };

/* The table, oldest first. Each function here that does not take the lock needs it. */
extern struct guard guards[MOST_GUARDS];
extern _Atomic size_t guard_count;

/* The caller must be muted. */
void guards_lock(void);
void guards_unlock(void);
bool guards_is_holder(void);

/* Needs no lock, and may give a false yes. */
bool guards_may_overlap(uint64_t start, uint64_t size);

/* Gives its serial. The oldest guard makes room if there is none. */
uint64_t guards_add(const struct guard *guard);
void guards_remove(struct guard *guard);
/* Takes the bytes out of every guard but those of loans. */
void guards_cut(uint64_t start, uint64_t end);
/* These two take the lock themselves. The first also looks whether hashed bytes have changed. */
void guards_end(uint64_t serial);
void guards_forget(uint64_t start, uint64_t size);

/* Seals the guard, whose examined pages are protected if `may_protect`. */
void guard_seal(struct guard *guard, bool may_protect);
/* Notes the guards whose hashed bytes have changed, and lifts them. */
void guards_unseal(void);
/* Opens the pages that need the net. Other guards stay as they are. */
void guards_open_arrays(void);
/* Grows whenever a page is opened. */
extern _Atomic uint64_t guards_openings;
/* For a fault of the lock's own holder, which must leave the table as it is. */
bool guards_open_page(uint64_t address);

/* Says in the trace, once for each guard and cause, that accesses may have gone unseen. */
void guard_count_gap(struct guard *guard, enum format_unguarded cause);
/* The same for bytes that no means reaches, unless the guard has another cause already. */
void guard_count_unwatched(struct guard *guard);
void guard_note_access(const struct guard *guard, struct trace_access access, uint32_t stack);
void guards_after_fork(void);

#endif
