/* Where a box's access lies, and whether that is within its object. */
#ifndef CLRACE_KERNEL_CHECKS_BOUNDS_H
#define CLRACE_KERNEL_CHECKS_BOUNDS_H

#include "kernel/abstract/code.h"
#include "kernel/checks/hazard.h"
#include "kernel/checks/ledger.h"

struct placement {
    enum {
        PLACED_NOWHERE, /* it touches nothing */
        PLACED_INSIDE,  /* the entry's bytes, counted from the object's start, cover it */
        PLACED_ANYWHERE /* in the entry's object, or if that is IR_NONE in any of the op's targets
                         */
    } kind;
    struct ledger_entry entry;
};

/* In bytes, with those before an interior pointer. */
uint64_t bounds_of_object(const struct machine *machine, uint32_t object);
/* Adds an out-of-bounds hazard or an open question where there is one. False, with the split set,
 * if the box must be split first. */
bool bounds_place(const struct kernel_code *code, struct machine *machine, const struct step *step,
                  struct placement *placement, struct hazards *hazards);
/* The same for an IR_INDEX. */
bool bounds_check_index(const struct kernel_code *code, struct machine *machine,
                        const struct step *step, struct hazards *hazards);

#endif
