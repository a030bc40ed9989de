/* What every box of a launch does to the memory that work-items share. */
#ifndef CLRACE_KERNEL_CHECKS_LEDGER_H
#define CLRACE_KERNEL_CHECKS_LEDGER_H

#include "kernel/abstract/value.h"

enum { ENTRY_REPEATS = 3 };

/* One access by one box, in one or more turns of the loops around it. */
struct ledger_entry {
    const struct ir_op *op;
    const char *doubt; /* why it may not touch all these bytes, or NULL */
    uint32_t object, box;
    /* The barriers that fence its memory cut a group's time into phases. Only a copy spans several.
     */
    uint32_t first_phase, last_phase;
    uint32_t first_time, last_time; /* by the box's count of accesses */
    bool is_buffer, is_local;
    uint64_t storage;
    int64_t start, size;  /* of the first work-item in the first turn, within the storage */
    int64_t slopes[AXES]; /* along the box's axes */
    struct repeat {
        int64_t stride;
        uint64_t count;
    } repeats[ENTRY_REPEATS]; /* a copy's elements, then turns */
};

/* The last two entries of one step, or IR_NONE. */
struct open_entries {
    uint32_t latest, before;
};

struct ledger {
    struct grid grid;
    ARRAY(struct box) boxes;
    ARRAY(struct ledger_entry) entries;
    const struct ir_op *doubtful_barrier; /* if there is one, phases mean nothing */
    /* Of the box that is running. */
    size_t first_entry;
    uint32_t time;
    ARRAY(struct open_entries) open; /* by step */
};

/* Forgets what a run that was not kept has added. */
void ledger_begin_box(struct ledger *ledger, size_t step_count);
/* Fills in the box and the times, and joins it to those of the same step if it continues them. */
void ledger_add(struct ledger *ledger, size_t step, struct ledger_entry entry);
void ledger_keep_box(struct ledger *ledger, const struct box *box);
void ledger_free(struct ledger *ledger);

/* The hull of all its bytes. */
void entry_measure(const struct box *box, const struct ledger_entry *entry, int64_t *first,
                   int64_t *end);

#endif
