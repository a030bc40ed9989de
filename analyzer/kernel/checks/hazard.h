/* Lists of hazards, and the three checks that fill them. */
#ifndef CLRACE_KERNEL_CHECKS_HAZARD_H
#define CLRACE_KERNEL_CHECKS_HAZARD_H

#include "kernel/abstract/code.h"
#include "kernel/checks/check.h"

/* It owns `unchecked`, each message and each witness's detail. The other strings are static. */
struct hazards {
    ARRAY(struct kernel_hazard) list;
    char *unchecked;
};

struct advice {
    const char *explanation, *fix;
};

/* Each takes over its last argument. */
struct kernel_hazard *hazard_add(struct hazards *hazards, enum kernel_hazard_kind kind, bool proven,
                                 const struct advice *advice, char *message);
void hazard_add_witness(struct kernel_hazard *hazard, const char *role,
                        const struct kernel_place *place, char *detail);
/* Keeps a reason that is already there. */
__attribute__((format(printf, 2, 3))) void hazards_leave_unchecked(struct hazards *hazards,
                                                                   const char *format, ...);
void hazards_free(struct hazards *hazards);

/* spin.c. Sets `waits` for the header of each loop that it reports. */
void spin_check(const struct kernel_code *code, bool *waits, struct hazards *hazards);

/* barrier.c */
struct barriers {
    struct slice *slice; /* NULL if every barrier is reached by whole groups in any launch */
    bool *controls;      /* by block: its branch bears on whether such a barrier is reached */
    const bool *waits;
};

struct barriers barriers_find(const struct ir *ir, const bool *waits);
void barriers_free(struct barriers *barriers);
/* `launch` may be NULL. */
void barriers_check(struct kernel_code *code, const struct barriers *barriers,
                    const struct kernel_launch *launch, struct hazards *hazards);

/* race.c. Where arguments share memory, even the buffers that are only read matter. */
struct slice *race_slice(const struct ir *ir, bool arguments_alias);
struct race_effort {
    int64_t steps;
    bool used_stored_values; /* which may depend on arguments outside the slice */
};
struct race_effort race_check(struct kernel_code *code, const struct slice *slice,
                              const struct kernel_launch *launch, struct hazards *hazards);

#endif
