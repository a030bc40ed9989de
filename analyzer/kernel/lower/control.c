/* Which branches decide what: dominators, post-dominators and control dependence. */
#include "kernel/lower/stages.h"

#include <string.h>

typedef ARRAY(uint32_t) numbers;

/* The graph walked backwards from the kernel's end, a node numbered blocks.count. */
struct reversal {
    const struct ir *ir;
    uint32_t end;
    bool *ends;      /* the block leads to the end */
    uint32_t *rank;  /* in post-order, from 1 */
    numbers visited; /* in that order */
};

static void walk_back(struct reversal *graph, uint32_t block)
{
    if (graph->rank[block])
        return;
    graph->rank[block] = IR_NONE;
    IR_FOREACH (predecessor, graph->ir, graph->ir->blocks.items[block].predecessors)
        walk_back(graph, predecessor);
    ARRAY_PUSH(&graph->visited, block);
    graph->rank[block] = (uint32_t)graph->visited.count;
}

static uint32_t common_rejoin(const struct reversal *graph, uint32_t a, uint32_t b)
{
    if (a == IR_NONE)
        return b;
    while (a != b) {
        uint32_t *lower = graph->rank[a] < graph->rank[b] ? &a : &b;
        *lower = graph->ir->blocks.items[*lower].rejoin;
    }
    return a;
}

static bool refine_rejoins(struct ir *ir, const struct reversal *graph)
{
    bool changed = false;
    for (size_t i = graph->visited.count; i-- > 0;) {
        uint32_t number = graph->visited.items[i];
        struct ir_block *block = &ir->blocks.items[number];
        uint32_t rejoin = graph->ends[number] ? graph->end : IR_NONE;
        IR_FOREACH (next, ir, block->successors)
            if (ir->blocks.items[next].rejoin != IR_NONE)
                rejoin = common_rejoin(graph, rejoin, next);
        changed |= rejoin != block->rejoin;
        block->rejoin = rejoin;
    }
    return changed;
}

/* The last block of a loop with no exit counts as leading to the end. */
static void find_rejoins(struct ir *ir)
{
    uint32_t count = (uint32_t)ir->blocks.count;
    struct reversal graph = {ir,
                             count,
                             alloc_zeroed(count, sizeof(bool)),
                             alloc_zeroed(count + 1, sizeof(uint32_t)),
                             {0}};
    for (int is_endless = 0; is_endless < 2; is_endless++)
        for (uint32_t block = count; block-- > 0;)
            if (is_endless ? !graph.rank[block] : !ir->blocks.items[block].successors.count) {
                graph.ends[block] = true;
                walk_back(&graph, block);
            }
    graph.rank[count] = count + 1;
    ARRAY_FOREACH (block, &ir->blocks)
        block->rejoin = IR_NONE;
    while (refine_rejoins(ir, &graph))
        continue;
    ARRAY_FOREACH (block, &ir->blocks)
        if (block->rejoin == count)
            block->rejoin = IR_NONE;
    free(graph.ends);
    free(graph.rank);
    ARRAY_FREE(&graph.visited);
}

static void find_controllers(struct ir *ir)
{
    numbers *lists = alloc_zeroed(ir->blocks.count, sizeof *lists);
    for (uint32_t branch = 0; branch < ir->blocks.count; branch++) {
        const struct ir_block *from = &ir->blocks.items[branch];
        IR_FOREACH (next, ir, from->successors)
            for (uint32_t at = next; at != from->rejoin && at != IR_NONE;
                 at = ir->blocks.items[at].rejoin) {
                if (lists[at].count && lists[at].items[lists[at].count - 1] == branch)
                    break;
                ARRAY_PUSH(&lists[at], branch);
            }
    }
    for (uint32_t block = 0; block < ir->blocks.count; block++) {
        ir->blocks.items[block].controllers = emit_list(ir, lists[block].items, lists[block].count);
        ARRAY_FREE(&lists[block]);
    }
    free(lists);
}

static uint32_t dominator_of(const struct ir *ir, const uint32_t *dominators, uint32_t block)
{
    uint32_t found = IR_NONE;
    IR_FOREACH (predecessor, ir, ir->blocks.items[block].predecessors) {
        if (predecessor >= block)
            continue;
        uint32_t other = predecessor;
        while (found != IR_NONE && found != other) {
            uint32_t *later = found > other ? &found : &other;
            *later = dominators[*later];
        }
        found = other;
    }
    return found;
}

struct decision {
    uint32_t block;
    uint32_t first, last; /* only the branches in this range matter */
    uint32_t *seen_for;
    numbers deciders;
};

static void add_decider(const struct ir *ir, struct decision *decision, uint32_t branch)
{
    if (branch < decision->first || branch > decision->last ||
        decision->seen_for[branch] == decision->block)
        return;
    decision->seen_for[branch] = decision->block;
    if (ir_condition(ir, branch) != IR_NONE)
        ARRAY_PUSH(&decision->deciders, branch);
    IR_FOREACH (controller, ir, ir->blocks.items[branch].controllers)
        add_decider(ir, decision, controller);
}

/* A phi is decided by the branches since its dominator, by those of the loops that it is the exit
 * of, and at a header with several ways back by those of the loop. */
static void find_deciders(struct ir *ir, struct decision *decision, uint32_t dominator)
{
    uint32_t number = decision->block, ways_back = 0;
    struct ir_block *block = &ir->blocks.items[number];
    decision->first = dominator;
    IR_FOREACH (predecessor, ir, block->predecessors) {
        ways_back += predecessor >= number;
        for (uint32_t loop = ir->blocks.items[predecessor].loop;
             loop != IR_NONE && !ir_in_loop(ir, loop, number); loop = ir->blocks.items[loop].outer)
            if (loop < decision->first)
                decision->first = loop;
    }
    if (block->predecessors.count - ways_back == 1 && decision->first == dominator &&
        (ir->blocks.items[dominator].loop == IR_NONE ||
         ir_in_loop(ir, ir->blocks.items[dominator].loop, number)))
        decision->first = number;
    decision->last = ways_back > 1 ? block->last : number - 1;
    decision->deciders.count = 0;
    IR_FOREACH (predecessor, ir, block->predecessors)
        add_decider(ir, decision, predecessor);
    block->deciders = emit_list(ir, decision->deciders.items, decision->deciders.count);
}

void find_control(struct ir *ir)
{
    find_rejoins(ir);
    find_controllers(ir);
    uint32_t *dominators = alloc_zeroed(ir->blocks.count, sizeof *dominators);
    struct decision decision = {.seen_for = alloc_zeroed(ir->blocks.count, sizeof(uint32_t))};
    for (uint32_t number = 1; number < ir->blocks.count; number++) {
        struct ir_block *block = &ir->blocks.items[number];
        bool is_reached = false;
        IR_FOREACH (predecessor, ir, block->predecessors)
            is_reached |= predecessor < number && ir_takes_edge(ir, predecessor, number);
        block->is_dead = !is_reached;
        dominators[number] = dominator_of(ir, dominators, number);
        decision.block = number;
        if (ir->ops.items[block->first_op].code == IR_PHI)
            find_deciders(ir, &decision, dominators[number]);
    }
    free(dominators);
    free(decision.seen_for);
    ARRAY_FREE(&decision.deciders);
}
