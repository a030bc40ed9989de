/* Marks the code that may run under a lock, or after a wait for another work-item. */
#include "kernel/lower/stages.h"

enum { MAX_DEPTH = 10 };

/* Whether a value is, on every turn, what the swap found or a new read of the same address. */
static bool is_fresh(const struct ir *ir, uint32_t header, uint32_t swap, uint32_t id,
                     unsigned depth)
{
    const struct ir_op *op = &ir->ops.items[id];
    if (!depth || !ir_in_loop(ir, header, op->block))
        return false;
    if (op->code == IR_LOAD)
        return ir_are_alike(ir, ir_operand(ir, op, 0), ir_operand(ir, &ir->ops.items[swap], 0));
    if (op->code != IR_PHI && !ir_repacks(ir, op))
        return false;
    IR_FOREACH (operand, ir, op->operands)
        if ((op->code == IR_PHI
                 ? ir_link(ir, ir->blocks.items[op->block].predecessors, operand_at) >= header
                 : ir->ops.items[operand].code != IR_CONSTANT) &&
            !is_fresh(ir, header, swap, operand, depth - 1))
            return false;
    return true;
}

/* Whether a block leaves its loop as soon as a swap with a fresh expected value succeeds. */
static bool leaves_on_success(const struct ir *ir, uint32_t header, uint32_t number)
{
    const struct ir_block *block = &ir->blocks.items[number];
    uint32_t condition = ir_condition(ir, number);
    if (condition == IR_NONE || ir->ops.items[condition].width != 1)
        return false;
    const struct ir_op *test = &ir->ops.items[condition];
    bool is_negated =
        test->code == IR_XOR && ir->ops.items[ir_operand(ir, test, 1)].code == IR_CONSTANT;
    test = is_negated ? &ir->ops.items[ir_operand(ir, test, 0)] : test;
    if (test->code != IR_EQUAL ||
        ir_in_loop(ir, header, ir_link(ir, block->successors, is_negated)))
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t swap = ir_operand(ir, test, side), expected = ir_operand(ir, test, !side);
        const struct ir_op *op = &ir->ops.items[swap];
        if (op->code == IR_LOAD && op->atomic == IR_ATOMIC_COMPARE &&
            ir_are_alike(ir, ir_operand(ir, op, 1), expected) &&
            is_fresh(ir, header, swap, expected, MAX_DEPTH))
            return true;
    }
    return false;
}

/* A loop that repeats only because another work-item's swap came first waits for nothing. */
static bool only_retries(const struct ir *ir, uint32_t header)
{
    uint32_t last = ir->blocks.items[header].last;
    bool *is_reached = alloc_zeroed(last - header + 1, sizeof *is_reached), repeats = false;
    is_reached[0] = true;
    for (uint32_t block = header; block <= last; block++) {
        if (!is_reached[block - header] || leaves_on_success(ir, header, block))
            continue;
        IR_FOREACH (next, ir, ir->blocks.items[block].successors) {
            repeats |= next == header;
            if (ir_in_loop(ir, header, next))
                is_reached[next - header] = true;
        }
    }
    free(is_reached);
    return !repeats;
}

static bool is_poll(const struct ir_op *op)
{
    return op->code == IR_LOAD && op->traits & IR_POLLED;
}

static bool polls_beyond_group(const struct ir *ir, uint32_t header)
{
    const struct ir_block *loop = &ir->blocks.items[header];
    for (uint32_t id = loop->first_op; id < ir->blocks.items[loop->last].branch; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        if (is_poll(op) && op->space != IR_IN_LOCAL && op->space != IR_IN_PRIVATE &&
            (op->atomic || op->flags & IR_VOLATILE))
            return true;
    }
    return false;
}

/* The ops of a loop that decide whether it ends. */
struct exit_search {
    const struct ir *ir;
    uint32_t header, first_op;
    bool *is_found;
    ARRAY(uint32_t) found;
};

static void add_cause(struct exit_search *search, uint32_t id)
{
    const struct ir *ir = search->ir;
    if (!ir_in_loop(ir, search->header, ir->ops.items[id].block) ||
        search->is_found[id - search->first_op])
        return;
    search->is_found[id - search->first_op] = true;
    ARRAY_PUSH(&search->found, id);
}

static void find_causes(struct exit_search *search)
{
    const struct ir *ir = search->ir;
    for (uint32_t block = search->header; block <= ir->blocks.items[search->header].last; block++)
        if (ir_exits_loop(ir, search->header, block))
            add_cause(search, ir->blocks.items[block].branch);
    for (size_t i = 0; i < search->found.count; i++) {
        const struct ir_op *op = &ir->ops.items[search->found.items[i]];
        const struct ir_block *block = &ir->blocks.items[op->block];
        struct ir_list branches = op->code == IR_PHI      ? block->deciders
                                  : op->code == IR_BRANCH ? block->controllers
                                                          : (struct ir_list){0};
        IR_FOREACH (operand, ir, op->operands)
            add_cause(search, operand);
        IR_FOREACH (branch, ir, branches)
            add_cause(search, ir->blocks.items[branch].branch);
    }
}

/* Between barriers, a plain read waits for nothing unless it passes on what another has polled. */
static bool may_wait(const struct ir *ir, uint32_t header)
{
    const struct ir_block *loop = &ir->blocks.items[header];
    struct exit_search search = {
        ir,
        header,
        loop->first_op,
        alloc_zeroed(ir->blocks.items[loop->last].branch + 1 - loop->first_op, sizeof(bool)),
        {0}};
    find_causes(&search);
    bool has_barrier = ir_loop_has_barrier(ir, header), polls = false, loads = false;
    ARRAY_FOREACH (id, &search.found) {
        const struct ir_op *op = &ir->ops.items[*id];
        polls |= is_poll(op) && (op->atomic || op->space != IR_IN_LOCAL || !has_barrier);
        loads |= op->code == IR_LOAD && op->traits & IR_LOADED;
    }
    free(search.is_found);
    ARRAY_FREE(&search.found);
    return (polls || (loads && has_barrier && polls_beyond_group(ir, header))) &&
           !only_retries(ir, header);
}

static void mark_from(struct ir *ir, uint32_t number)
{
    struct ir_block *block = &ir->blocks.items[number];
    if (block->may_hold_lock)
        return;
    block->may_hold_lock = true;
    IR_FOREACH (next, ir, block->successors)
        mark_from(ir, next);
}

void find_locks(struct ir *ir)
{
    for (uint32_t block = 0; block < ir->blocks.count; block++)
        if (ir->blocks.items[block].loop == block && may_wait(ir, block))
            mark_from(ir, block);
}
