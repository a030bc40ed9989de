#include "kernel/abstract/machine.h"

#include "base/invariant.h"

#include <string.h>

bool machine_load(struct machine *machine, const struct slice *slice,
                  const struct kernel_launch *launch, struct observer *observer, int64_t steps)
{
    machine->slice = slice;
    machine->launch = launch;
    machine->observer = observer;
    machine->steps_left = steps;
    machine->moving_parameter = machine->moving_offset = IR_NONE;
    ARRAY_RESERVE(&machine->values, slice->steps.count + 1);
    ARRAY_RESERVE(&machine->arriving, slice->steps.count + 1);
    ARRAY_RESERVE(&machine->loops, slice->ir->blocks.count);
    return grid_from(&machine->grid, slice->ir, &launch->geometry);
}

void machine_free(struct machine *machine)
{
    ARRAY_FREE(&machine->values);
    ARRAY_FREE(&machine->arriving);
    ARRAY_FREE(&machine->waiting);
    ARRAY_FREE(&machine->loops);
    ARRAY_FREE(&machine->cells);
    ARRAY_FREE(&machine->boxes);
}

const struct kernel_argument *machine_argument(const struct machine *machine, uint32_t object)
{
    static const struct kernel_argument unset = {.form = KERNEL_ARG_UNSET};
    return object < machine->launch->argument_count &&
                   object < machine->slice->ir->header.parameter_count
               ? &machine->launch->arguments[object]
               : &unset;
}

/* Waiting ways go on in the order of these keys. One that returns to a header waits for the rest
 * of its loop, and the inner of two loops that end together comes first. */
static uint64_t way_key(const struct ir *ir, uint32_t block, bool returns)
{
    return returns ? (uint64_t)ir->blocks.items[block].last << 32 | (uint32_t)~block
                   : (uint64_t)block << 32;
}

/* False if the way joins one that was waiting there already. */
static bool add_way(struct machine *machine, uint64_t key)
{
    size_t at = machine->waiting.count;
    while (at > 0 && machine->waiting.items[at - 1] < key)
        at--;
    machine->steps_left -= (int64_t)(machine->waiting.count - at);
    if (at > 0 && machine->waiting.items[at - 1] == key)
        return false;
    ARRAY_PUSH(&machine->waiting, key);
    for (size_t i = machine->waiting.count - 1; i > at; i--)
        machine->waiting.items[i] = machine->waiting.items[i - 1];
    machine->waiting.items[at] = key;
    return true;
}

static void take_edge(struct machine *machine, uint32_t from, uint32_t to)
{
    const struct slice *slice = machine->slice;
    to = to == IR_NONE ? to : slice->blocks[to].entry;
    if (to == IR_NONE) {
        machine->has_ended_a_way = true;
        return;
    }
    if (machine->observer->edge)
        machine->observer->edge(machine->observer, from, to);
    INVARIANT(to > from || slice->ir->blocks.items[to].loop == to);
    bool is_first = add_way(machine, way_key(slice->ir, to, to <= from));
    const struct slice_block *block = &slice->blocks[to];
    if (block->first == block->first_plain)
        return;
    uint32_t edge = 0;
    while (ir_link(slice->ir, slice->ir->blocks.items[to].predecessors, edge) != from)
        edge++;
    machine->steps_left -= edge;
    for (uint32_t phi = block->first; phi < block->first_plain; phi++) {
        const struct step *step = &slice->steps.items[phi];
        const struct value *value = machine_operand(machine, step, edge);
        struct value *arriving = &machine->arriving.items[phi];
        if (is_first) {
            *arriving = *value;
        } else if (!value_equals(arriving, value)) {
            machine_note(machine, arriving);
            machine_note(machine, value);
            value_join(arriving, value, step->op->width, machine->doubt_cause);
        }
    }
}

/* False if the box must be split first. */
static bool take_branch(struct machine *machine, uint32_t number, const struct step *step)
{
    const struct ir *ir = machine->slice->ir;
    const struct ir_block *block = &ir->blocks.items[number];
    const struct value *condition = machine_operand(machine, step, 0);
    struct operation equal = {&machine->box, IR_EQUAL, 1, step->operand_width, false};
    uint32_t taken = 0;
    bool is_known = true;
    for (; taken + 1 < block->successors.count; taken++) {
        struct value matches = {.kind = VALUE_UNKNOWN};
        if (step->operand_width)
            value_operate(&equal, condition, machine_operand(machine, step, taken + 1), &matches);
        machine->steps_left--;
        if (matches.kind == VALUE_SPLIT) {
            machine->split = matches.split;
            return false;
        }
        if (matches.kind != VALUE_EXACT) {
            is_known = false;
            machine->doubt_cause = matches.cause;
            take_edge(machine, number, ir_link(ir, block->successors, taken));
        } else if (matches.constant) {
            break;
        }
    }
    take_edge(machine, number,
              block->successors.count ? ir_link(ir, block->successors, taken) : IR_NONE);
    if (condition && is_known && block->loop != IR_NONE)
        machine->loops.items[block->loop].has_decided = true;
    if (condition && machine->observer->branch)
        machine->observer->branch(machine->observer, number, is_known ? taken : IR_NONE);
    return true;
}

/* Whether another turn of a loop could show anything new. In doubt a loop might never be seen to
 * end, so what it changes becomes unknown once it shows no sign of counting or patience runs out.
 */
static bool goes_round(struct machine *machine, uint32_t header)
{
    const struct slice_block *block = &machine->slice->blocks[header];
    const struct machine_loop *loop = &machine->loops.items[header];
    bool widens = machine->is_in_doubt && !(loop->has_decided && machine->patience);
    machine->patience -= machine->is_in_doubt && !widens;
    bool differs = loop->memory_version != machine->memory_version ||
                   loop->began_in_doubt != machine->is_in_doubt;
    for (uint32_t phi = block->first; phi < block->first_plain; phi++) {
        struct value *arriving = &machine->arriving.items[phi];
        if (widens) {
            machine_note(machine, arriving);
            value_widen(arriving, &machine->values.items[phi], machine->doubt_cause);
        }
        differs = differs || !value_equals(arriving, &machine->values.items[phi]);
    }
    return differs;
}

/* False if the box must be split first. */
static bool run_block(struct machine *machine, uint32_t number, bool returns)
{
    const struct slice *slice = machine->slice;
    const struct slice_block *block = &slice->blocks[number];
    machine->steps_left -= block->end - block->first + 1;
    struct machine_loop *loop = &machine->loops.items[number];
    *loop = (struct machine_loop){machine->memory_version, returns ? loop->number + 1 : 0,
                                  machine->is_in_doubt, false};
    for (uint32_t phi = block->first; phi < block->first_plain; phi++)
        machine->values.items[phi] = machine->arriving.items[phi];
    for (uint32_t index = block->first_plain; index < block->end; index++) {
        const struct step *step = &slice->steps.items[index];
        if (step->op->code <= IR_LOAD)
            machine_evaluate(machine, step, &machine->values.items[index]);
        else if (step->op->code <= IR_ACCESS && !machine_write(machine, step))
            return false;
        if (step->is_watched && !machine->observer->watch(machine->observer, machine, step))
            return false;
    }
    if (block->branch != IR_NONE) {
        const struct step *step = &slice->steps.items[block->branch];
        return (!step->is_watched || machine->observer->watch(machine->observer, machine, step)) &&
               take_branch(machine, number, step);
    }
    take_edge(machine, number, slice->ir->blocks.items[number].rejoin);
    return true;
}

static void push_parts(struct machine *machine)
{
    struct box parts[2];
    for (size_t count = box_split(&machine->box, machine->split, parts); count-- > 0;)
        ARRAY_PUSH(&machine->boxes, parts[count]);
}

enum machine_outcome machine_run(struct machine *machine)
{
    enum { STEPS_PER_RUN = 10 };
    machine->steps_left -= STEPS_PER_RUN;
    machine->waiting.count = machine->cells.count = 0;
    machine->has_ended_a_way = false;
    machine->fingerprint = machine->events = 0;
    machine->patience = machine->observer->patience;
    add_way(machine, 0);
    while (machine->waiting.count) {
        if (machine->steps_left < 0)
            return MACHINE_OUT_OF_STEPS;
        uint64_t key = machine->waiting.items[--machine->waiting.count];
        bool returns = (uint32_t)key;
        uint32_t block = returns ? ~(uint32_t)key : (uint32_t)(key >> 32);
        machine->is_in_doubt = machine->waiting.count || machine->has_ended_a_way;
        if ((!returns || goes_round(machine, block)) && !run_block(machine, block, returns)) {
            push_parts(machine);
            return MACHINE_NEEDS_SPLIT;
        }
    }
    return MACHINE_DONE;
}

void machine_start_boxes(struct machine *machine)
{
    ARRAY_RESERVE(&machine->boxes, GRID_MAX_BOXES);
    machine->boxes.count = grid_boxes(&machine->grid, machine->boxes.items);
}

bool machine_next_box(struct machine *machine)
{
    if (!machine->boxes.count)
        return false;
    machine->box = machine->boxes.items[--machine->boxes.count];
    return true;
}
