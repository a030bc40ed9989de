#include "kernel/checks/spin.h"

#include "kernel/checks/lock_forms.h"

enum { MAX_DEPTH = 12, MAX_SEARCHED = 4096, MAX_LOADS = 256 };

enum course { COURSE_NEITHER, COURSE_STALLS, COURSE_ADVANCES };

struct loop {
    const struct ir *ir;
    uint32_t header, last, first_op, end_op;
    bool *matters; /* by op: the exits depend on it */
    ARRAY(uint32_t) work;
    bool *advances; /* by block */
    /* By block: the successor on the way to which the loop is told to end. */
    uint32_t *ends_towards;
    const struct ir_op *poll;
    bool has_barrier, has_state, has_steps, writes_poll;
    int search_budget, loads;
};

static bool is_inside(const struct loop *loop, uint32_t id)
{
    return ir_in_loop(loop->ir, loop->header, loop->ir->ops.items[id].block);
}

static void include(struct loop *loop, uint32_t id)
{
    if (id == IR_NONE || !is_inside(loop, id) || loop->matters[id - loop->first_op])
        return;
    loop->matters[id - loop->first_op] = true;
    ARRAY_PUSH(&loop->work, id);
}

static void include_branches(struct loop *loop, struct ir_list blocks)
{
    IR_FOREACH (block, loop->ir, blocks)
        include(loop, loop->ir->blocks.items[block].branch);
}

/* Whether a value is computed from a load in the loop. A search that grows too large says yes. */
static bool search_loads(struct loop *loop, uint32_t id, bool only_atomic, unsigned depth)
{
    const struct ir_op *op = &loop->ir->ops.items[id];
    if (!is_inside(loop, id) || !depth)
        return false;
    if ((op->code == IR_LOAD && (op->atomic || !only_atomic)) || --loop->search_budget < 0)
        return true;
    IR_FOREACH (operand, loop->ir, op->operands)
        if (search_loads(loop, operand, only_atomic, depth - 1))
            return true;
    return false;
}

static bool comes_from_load(struct loop *loop, uint32_t id, bool only_atomic)
{
    loop->search_budget = MAX_SEARCHED;
    return search_loads(loop, id, only_atomic, MAX_DEPTH);
}

/* A count that the loop takes back is a semaphore. */
static bool is_undone(const struct loop *loop, const struct ir_op *count)
{
    const struct ir *ir = loop->ir;
    for (uint32_t id = loop->first_op; id < loop->end_op; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        if (op->code == IR_ACCESS && op->atomic == IR_ATOMIC_UP + IR_ATOMIC_DOWN - count->atomic &&
            ir_are_alike(ir, ir_operand(ir, op, 0), ir_operand(ir, count, 0)))
            return true;
    }
    return false;
}

/* A write to what the loop reads changes its next turn, unless it only takes or gives up a lock. */
static void judge_write(struct loop *loop, const struct ir_op *write, const struct ir_op *load)
{
    bool counts = write->atomic == IR_ATOMIC_UP || write->atomic == IR_ATOMIC_DOWN;
    bool is_poll = write + 1 == load;
    uint32_t data = ir_operand(loop->ir, write, IR_DATA);
    loop->writes_poll |= is_poll;
    include_branches(loop, loop->ir->blocks.items[write->block].controllers);
    if (!write->atomic && data != IR_NONE && loop->has_barrier &&
        comes_from_load(loop, data, true) && loop->search_budget >= 0)
        include(loop, data); /* it passes the result of a poll on */
    else if (!write->atomic ||
             (write->atomic == IR_ATOMIC_BOUND &&
              !(is_poll && bound_takes_lock(loop->ir, loop->header, load))) ||
             (counts ? !is_undone(loop, write) : loop->has_barrier && !is_poll))
        loop->advances[write->block - loop->header] = true;
}

/* Takes the constant offsets off an address, and adds them to `offset`. */
static uint32_t base_of(const struct ir *ir, uint32_t address, uint64_t *offset)
{
    for (const struct ir_op *op; (op = &ir->ops.items[address])->code == IR_OFFSET;
         address = ir_operand(ir, op, 0)) {
        const struct ir_op *bytes = &ir->ops.items[ir_operand(ir, op, 1)];
        if (bytes->code != IR_CONSTANT)
            break;
        *offset += bytes->number;
    }
    return address;
}

/* False for another object, and for another member of the structure or array that is read. */
static bool may_change(const struct loop *loop, const struct ir_op *write, const struct ir_op *load)
{
    const struct ir *ir = loop->ir;
    if (write->code != IR_ACCESS || !(write->uses & IR_ANY_WRITE) ||
        !ir_share_target(ir, write, load))
        return false;
    const struct ir_op *length = &ir->ops.items[ir_operand(ir, write, IR_LENGTH)];
    uint64_t written = 0, read = load->number;
    uint32_t base = base_of(ir, ir_operand(ir, write, IR_POINTER), &written);
    if (is_inside(loop, base) || base != base_of(ir, ir_operand(ir, load, 0), &read) ||
        length->code != IR_CONSTANT || !load->width || write->flags & (IR_ANYWHERE | IR_PER_GROUP))
        return true;
    return read - written < length->number || written - read < load->width / 8U;
}

static void judge_load(struct loop *loop, const struct ir_op *load)
{
    const struct ir *ir = loop->ir;
    if (++loop->loads > MAX_LOADS) { /* nobody waits on so many */
        loop->advances[0] = true;
        return;
    }
    if (load->atomic == IR_ATOMIC_COMPARE &&
        comes_from_load(loop, ir_operand(ir, load, 1), false) &&
        !swap_takes_lock(ir, loop->header, load))
        loop->advances[load->block - loop->header] = true;
    bool is_shared = false;
    IR_FOREACH (object, ir, load->targets)
        is_shared |= ir_is_shared(ir, object);
    if (is_shared && (!loop->poll || load->atomic > loop->poll->atomic))
        loop->poll = load;
    for (uint32_t id = loop->first_op; id < loop->end_op; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        if (may_change(loop, op, load))
            judge_write(loop, op, load);
    }
}

static void follow_exits(struct loop *loop)
{
    const struct ir *ir = loop->ir;
    while (loop->work.count) {
        const struct ir_op *op = &ir->ops.items[loop->work.items[--loop->work.count]];
        IR_FOREACH (operand, ir, op->operands)
            include(loop, operand);
        if (op->code == IR_PHI)
            include_branches(loop, ir->blocks.items[op->block].deciders);
        else if (op->code == IR_BRANCH)
            include_branches(loop, ir->blocks.items[op->block].controllers);
        else if (op->code == IR_LOAD)
            judge_load(loop, op);
        else if (op->flags & IR_IMPURE)
            loop->advances[op->block - loop->header] = true;
    }
}

/* Flips, copies and comparisons lead a value in circles, and the rest is taken to move it on. */
static bool moves_on(const struct ir *ir, const struct ir_op *op)
{
    switch (op->code) {
    case IR_SUBTRACT:
        return ir->ops.items[ir_operand(ir, op, 0)].code != IR_CONSTANT;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return ir->ops.items[ir_operand(ir, op, 1)].code != IR_CONSTANT && op->width > 1;
    case IR_LOAD:
        return op->atomic != IR_ATOMIC_COMPARE;
    case IR_PHI:
    case IR_SELECT:
    case IR_EQUAL:
    case IR_LESS:
    case IR_RESIZE:
    case IR_BRANCH:
        return false;
    default:
        return true;
    }
}

static bool is_carried(const struct loop *loop, const struct ir_op *op)
{
    return op->code == IR_PHI && op->block == loop->header;
}

/* Marks the blocks that compute a variable's next value from what the loop carries. */
static void find_steps(struct loop *loop)
{
    const struct ir *ir = loop->ir;
    size_t count = loop->end_op - loop->first_op;
    bool *uses_carried = alloc_zeroed(count, 1), *feeds_carried = alloc_zeroed(count, 1);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t at = 0; at < count; at++) {
            const struct ir_op *op = &ir->ops.items[loop->first_op + at];
            if (!loop->matters[at])
                continue;
            bool uses = is_carried(loop, op), feeds = uses || feeds_carried[at];
            IR_FOREACH (operand, ir, op->operands) {
                if (!is_inside(loop, operand))
                    continue;
                uses |= uses_carried[operand - loop->first_op];
                changed |= feeds && !feeds_carried[operand - loop->first_op];
                feeds_carried[operand - loop->first_op] |= feeds;
            }
            changed |= uses != uses_carried[at];
            uses_carried[at] = uses;
            if (uses && feeds_carried[at] && moves_on(ir, op))
                loop->advances[op->block - loop->header] = loop->has_steps = true;
        }
    }
    free(uses_carried);
    free(feeds_carried);
}

/* A variable that every turn overwrites with one value ends a loop like `for (; again; again = 0)`,
 * and one with more than two constant values is the state of a machine. */
static void judge_variables(struct loop *loop)
{
    const struct ir *ir = loop->ir;
    const struct ir_block *header = &ir->blocks.items[loop->header];
    uint32_t states[3], state_count = 0;
    for (uint32_t id = loop->first_op; id < loop->end_op; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        if (!loop->matters[id - loop->first_op] || (op->code != IR_PHI && op->code != IR_SELECT))
            continue;
        bool is_reset = is_carried(loop, op);
        loop->has_state |= is_reset;
        IR_FOREACH (operand, ir, op->operands) {
            bool is_new = ir->ops.items[operand].code == IR_CONSTANT && op->width > 8;
            for (uint32_t i = 0; i < state_count; i++)
                is_new &= states[i] != operand;
            if (is_new && state_count < COUNT_OF(states))
                states[state_count++] = operand;
            if (is_reset && ir_link(ir, header->predecessors, operand_at) >= loop->header)
                is_reset = !is_inside(loop, operand);
        }
        loop->advances[0] |= is_reset;
    }
    bool is_plain = !loop->poll || !(loop->poll->traits & IR_POLLED);
    loop->advances[0] |= is_plain && loop->has_state && state_count == COUNT_OF(states);
}

/* Finds the edges that set a flag to a value with which the loop ends: `id` ends it by being equal
 * to `number`, or by not being so. */
static void find_last_turns(struct loop *loop, uint32_t id, uint64_t number, bool if_equal,
                            unsigned depth)
{
    const struct ir *ir = loop->ir;
    const struct ir_op *op = &ir->ops.items[id];
    if (!is_inside(loop, id) || !depth || !op->operands.count || --loop->search_budget < 0)
        return;
    uint32_t first = ir_operand(ir, op, 0);
    const struct ir_op *last = &ir->ops.items[ir_operand(ir, op, op->operands.count - 1)];
    if (op->code == IR_RESIZE)
        find_last_turns(loop, first, number, if_equal, depth - 1);
    else if (op->code == IR_XOR && last->code == IR_CONSTANT)
        find_last_turns(loop, first, number ^ last->number, if_equal, depth - 1);
    else if (op->code == IR_EQUAL && last->code == IR_CONSTANT)
        find_last_turns(loop, first, last->number, if_equal == (number == 1), depth - 1);
    if (op->code != IR_PHI)
        return;
    IR_FOREACH (operand, ir, op->operands) {
        const struct ir_op *value = &ir->ops.items[operand];
        uint32_t from = ir_link(ir, ir->blocks.items[op->block].predecessors, operand_at);
        if (value->code != IR_CONSTANT)
            find_last_turns(loop, operand, number, if_equal, depth - 1);
        else if ((value->number == number) == if_equal && from >= loop->header)
            loop->ends_towards[from - loop->header] = op->block;
    }
}

static void note_exit(struct loop *loop, uint32_t block)
{
    const struct ir *ir = loop->ir;
    struct ir_list successors = ir->blocks.items[block].successors;
    const struct ir_op *branch = &ir->ops.items[ir->blocks.items[block].branch];
    include(loop, ir->blocks.items[block].branch);
    loop->search_budget = MAX_SEARCHED;
    if (successors.count == 2)
        find_last_turns(loop, ir_operand(ir, branch, 0),
                        ir->ops.items[ir_operand(ir, branch, 1)].number,
                        !ir_in_loop(ir, loop->header, ir_link(ir, successors, 0)), MAX_DEPTH);
}

/* Plain reads are mostly of data, so they count only in a loop that has nothing else to go by. */
static bool is_steered(const struct loop *loop, uint32_t block)
{
    uint32_t condition = ir_condition(loop->ir, block);
    unsigned traits = ir_branch_traits(loop->ir, block);
    if (condition == IR_NONE || !is_inside(loop, condition) || !loop->poll)
        return false;
    if (loop->poll->atomic)
        return traits & IR_POLLED;
    return !loop->has_barrier && traits & (loop->has_steps ? IR_POLLED : IR_LOADED);
}

/* Other work-items can steer a branch on a poll towards the way that achieves nothing. At any other
 * branch, some work-item or some turn is trusted to take the way that advances. */
static bool can_stall(const struct loop *loop)
{
    const struct ir *ir = loop->ir;
    uint8_t *courses = alloc_zeroed(loop->last - loop->header + 1, 1);
    for (uint32_t block = loop->last + 1; block-- > loop->header;) {
        bool has[3] = {false};
        IR_FOREACH (next, ir, ir->blocks.items[block].successors) {
            if (!ir_in_loop(ir, loop->header, next) || !ir_takes_edge(ir, block, next) ||
                loop->ends_towards[block - loop->header] == next)
                continue;
            has[next == loop->header ? COURSE_STALLS
                : next > block       ? courses[next - loop->header]
                                     : COURSE_NEITHER] = true;
        }
        if (loop->advances[block - loop->header] ||
            (has[COURSE_ADVANCES] && !(is_steered(loop, block) && has[COURSE_STALLS])))
            courses[block - loop->header] = COURSE_ADVANCES;
        else if (has[COURSE_STALLS])
            courses[block - loop->header] = COURSE_STALLS;
    }
    bool stalls = courses[0] == COURSE_STALLS;
    free(courses);
    return stalls;
}

static struct loop loop_new(const struct ir *ir, uint32_t header)
{
    uint32_t last = ir->blocks.items[header].last;
    struct loop loop = {.ir = ir,
                        .header = header,
                        .last = last,
                        .first_op = ir->blocks.items[header].first_op,
                        .end_op = ir->blocks.items[last].branch + 1};
    loop.matters = alloc_zeroed(loop.end_op - loop.first_op, sizeof(bool));
    loop.advances = alloc_zeroed(last - header + 1, sizeof(bool));
    loop.ends_towards = alloc_zeroed(last - header + 1, sizeof(uint32_t));
    loop.has_barrier = ir_loop_has_barrier(ir, header);
    return loop;
}

static void loop_free(struct loop *loop)
{
    free(loop->matters);
    free(loop->advances);
    free(loop->ends_towards);
    ARRAY_FREE(&loop->work);
}

static enum spin_kind judge_loop(struct loop *loop)
{
    const struct ir *ir = loop->ir;
    bool has_exit = false, exit_is_loaded = false;
    for (uint32_t block = loop->header; block <= loop->last; block++)
        if (ir_exits_loop(ir, loop->header, block)) {
            has_exit = true;
            exit_is_loaded |= ir_branch_traits(ir, block) & IR_LOADED;
            note_exit(loop, block);
        }
    if (!has_exit)
        return SPIN_NO_EXIT;
    follow_exits(loop);
    find_steps(loop);
    judge_variables(loop);
    if ((!loop->poll && loop->has_state) || !can_stall(loop))
        return SPIN_NONE;
    /* A value from memory may also have been read once, before the loop. */
    if (!loop->poll)
        return exit_is_loaded ? SPIN_ON_PLAIN_READ : SPIN_FIXED_EXIT;
    if (!(loop->poll->traits & IR_POLLED))
        return SPIN_ON_PLAIN_READ;
    return loop->writes_poll ? SPIN_ON_LOCK : SPIN_ON_FLAG;
}

void spin_check(const struct kernel_code *code, bool *waits, struct hazards *hazards)
{
    for (uint32_t block = 0; block < code->ir.blocks.count; block++) {
        if (code->ir.blocks.items[block].loop != block || code->ir.blocks.items[block].is_dead)
            continue;
        struct loop loop = loop_new(&code->ir, block);
        enum spin_kind kind = judge_loop(&loop);
        waits[block] = kind != SPIN_NONE;
        if (waits[block] && hazards->list.count < MAX_SPIN_REPORTS)
            spin_report(code, kind, block, loop.poll, hazards);
        loop_free(&loop);
    }
}
