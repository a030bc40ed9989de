#include "kernel/checks/lock_forms.h"

#include "kernel/abstract/value.h"

enum { MAX_DEPTH = 6 };

/* A value that depends on nothing but constants and a poll, if that gives `result`. */
static struct value value_given(const struct ir *ir, uint32_t id, const struct ir_op *poll,
                                uint64_t result, unsigned depth)
{
    const struct ir_op *op = &ir->ops.items[id];
    struct value value;
    value_set_unknown(&value, CAUSE_UNMODELLED);
    if (op == poll || op->code == IR_CONSTANT) {
        value_set(&value, VALUE_EXACT, op == poll ? result & ir_mask(op->width) : op->number);
    } else if (depth && op->code >= IR_ADD && op->code <= IR_RESIZE) {
        uint32_t first = ir_operand(ir, op, 0), last = ir_operand(ir, op, op->operands.count - 1);
        struct value a = value_given(ir, first, poll, result, depth - 1);
        struct value b = value_given(ir, last, poll, result, depth - 1);
        struct operation operation = {NULL, op->code, op->width, ir->ops.items[first].width,
                                      op->flags & IR_SIGNED};
        if (value_is_constant(&a) && value_is_constant(&b))
            value_operate(&operation, &a, &b, &value);
    }
    return value;
}

/* Whether the branch after the poll certainly keeps to the loop, and could have left it. */
static bool goes_on_after(const struct ir *ir, uint32_t header, const struct ir_op *poll,
                          uint64_t result)
{
    uint32_t condition = ir_condition(ir, poll->block);
    if (condition == IR_NONE || ir->ops.items[condition].width != 1 ||
        !ir_exits_loop(ir, header, poll->block))
        return false;
    struct value value = value_given(ir, condition, poll, result, MAX_DEPTH);
    return value_is_constant(&value) &&
           ir_in_loop(ir, header,
                      ir_link(ir, ir->blocks.items[poll->block].successors, !value.constant));
}

/* What is no constant, such as an id, must not matter: the loop wants one result, the free lock. */
bool bound_takes_lock(const struct ir *ir, uint32_t header, const struct ir_op *poll)
{
    const struct ir_op *stored = &ir->ops.items[ir_operand(ir, poll, 1)];
    if (stored->code == IR_CONSTANT)
        return goes_on_after(ir, header, poll, stored->number);
    return goes_on_after(ir, header, poll, 1) && goes_on_after(ir, header, poll, INT16_MAX);
}

bool swap_takes_lock(const struct ir *ir, uint32_t header, const struct ir_op *poll)
{
    const struct ir_op *expected = &ir->ops.items[ir_operand(ir, poll, 1)];
    if (expected->code == IR_PHI && expected->block == header)
        expected = &ir->ops.items[ir_operand(ir, expected, expected->operands.count - 1)];
    if (expected->code != IR_AND && expected->code != IR_OR)
        return false;
    const struct ir_op *word = &ir->ops.items[ir_operand(ir, expected, 0)];
    const struct ir_op *mask = &ir->ops.items[ir_operand(ir, expected, 1)];
    if (word->code == IR_PHI && word->block == header)
        word = &ir->ops.items[ir_operand(ir, word, word->operands.count - 1)];
    return word->code == IR_LOAD && !(mask->traits & IR_POLLED) &&
           ir_are_alike(ir, ir_operand(ir, word, 0), ir_operand(ir, poll, 0));
}
