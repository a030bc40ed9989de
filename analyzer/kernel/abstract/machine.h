/* Runs a slice for a box of work-items at once.
 *
 * Where a branch depends on something unknown, both ways are taken, a block at a time in the IR's
 * order, and their values are joined where they meet. A block is certain to run if no other way is
 * waiting. Loops are assumed to end. */
#ifndef CLRACE_KERNEL_ABSTRACT_MACHINE_H
#define CLRACE_KERNEL_ABSTRACT_MACHINE_H

#include "kernel/abstract/slice.h"
#include "kernel/abstract/value.h"

enum machine_outcome { MACHINE_DONE, MACHINE_NEEDS_SPLIT, MACHINE_OUT_OF_STEPS };

struct machine;

/* What a run is for. A client embeds this, and leaves out the calls that it does not need. */
struct observer {
    /* A watched step. False, after setting machine->split, to ask for that split. */
    bool (*watch)(struct observer *observer, struct machine *machine, const struct step *step);
    /* The successor's position, or IR_NONE if it is unknown. */
    void (*branch)(struct observer *observer, uint32_t block, uint32_t taken);
    unsigned patience; /* how many turns of loops to follow exactly while in doubt */
    bool takes_fingerprint;
    /* Control may pass between two blocks that the slice runs. */
    void (*edge)(struct observer *observer, uint32_t from, uint32_t to);
};

struct cell {
    uint32_t object;
    enum { CELL_VALUE, CELL_BYTES, CELL_FILLED } form;
    uint64_t offset, size;
    const unsigned char *bytes;
    struct value value;
};

/* The latest turn of a loop. */
struct machine_loop {
    uint64_t memory_version;
    uint32_t number; /* from 0 each time that the loop is entered */
    bool began_in_doubt, has_decided;
};

struct machine {
    const struct slice *slice;
    const struct kernel_launch *launch;
    struct observer *observer;
    struct grid grid;
    struct box box;
    /* The parameter, or the dimension of the global offset, that is MOVING_ID; else IR_NONE. */
    uint32_t moving_parameter, moving_offset;
    int64_t steps_left;
    struct split split;
    bool is_in_doubt;
    enum value_cause doubt_cause;
    /* Of all that the run's unknown values were made from. Work-items of a group that agree on it
     * also agree on those values. */
    uint64_t fingerprint;
    /* The rest is working space, which is kept between runs. */
    unsigned patience;
    bool has_ended_a_way;
    ARRAY(struct value) values, arriving;
    ARRAY(uint64_t) waiting;
    ARRAY(struct machine_loop) loops; /* by header */
    ARRAY(struct cell) cells;         /* what private memory holds, newest last */
    uint64_t memory_version;
    uint64_t events; /* of copies, so far; they are numbered from 1 */
    ARRAY(struct box) boxes;
};

/* False if the launch's geometry is impossible. */
bool machine_load(struct machine *machine, const struct slice *slice,
                  const struct kernel_launch *launch, struct observer *observer, int64_t steps);
void machine_free(struct machine *machine);
/* Runs machine->box. */
enum machine_outcome machine_run(struct machine *machine);

/* To cover a launch: start, then run each box that machine_next_box takes. A run that needs a split
 * puts the parts among those still to come. */
void machine_start_boxes(struct machine *machine);
bool machine_next_box(struct machine *machine);

/* NULL for an operand that the op or the slice does not have. */
static inline const struct value *machine_operand(const struct machine *machine,
                                                  const struct step *step, uint32_t index)
{
    uint32_t operand = index < step->op->operands.count
                           ? machine->slice->links.items[step->operands + index]
                           : IR_NONE;
    return operand == IR_NONE ? NULL : &machine->values.items[operand];
}

/* What the launch gives for an object; unset if it is no parameter. */
const struct kernel_argument *machine_argument(const struct machine *machine, uint32_t object);

/* evaluate.c */
void machine_evaluate(struct machine *machine, const struct step *step, struct value *result);
void machine_note(struct machine *machine, const struct value *value);

/* private.c */
void machine_read(struct machine *machine, const struct step *step, struct value *result);
/* False, with the split set, if the box must be split first. */
bool machine_write(struct machine *machine, const struct step *step);

#endif
