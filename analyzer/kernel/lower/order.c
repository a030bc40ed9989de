/* Finds the loops, and numbers the blocks as ir.h describes. */
#include "kernel/lower/stages.h"

enum { MAX_BLOCKS = 50000, MAX_LOOP_DEPTH = 64 };

/* Nodes are indexed in reverse post-order. */
struct flow_node {
    LLVMBasicBlockRef block;
    ARRAY(uint32_t) predecessors;
    ARRAY(uint32_t) members; /* of a loop, with inner loops as their headers */
    uint32_t owner;          /* the innermost loop around it, not counting its own */
    bool is_header;
};

static uint32_t *number_slot(const struct lowering *to, LLVMBasicBlockRef block)
{
    struct lanes *entry = table_find(to->block_numbers, &block, sizeof block);
    return entry ? entry->ops : NULL;
}

uint32_t block_number(const struct lowering *to, LLVMBasicBlockRef block)
{
    uint32_t *number = number_slot(to, block);
    return number ? *number : IR_NONE;
}

/* A switch's default comes last. */
static LLVMBasicBlockRef successor(LLVMBasicBlockRef block, unsigned index)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    unsigned count = LLVMGetNumSuccessors(branch);
    if (index >= count)
        return NULL;
    return LLVMGetSuccessor(branch, LLVMIsASwitchInst(branch) ? (index + 1) % count : index);
}

static void visit(struct lowering *to, LLVMBasicBlockRef block)
{
    if (number_slot(to, block))
        return;
    table_add(&to->block_numbers, &block, sizeof block, one_lane(0));
    for (unsigned i = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)); i-- > 0;)
        visit(to, successor(block, i));
    ARRAY_PUSH(&to->blocks, block);
}

static void gather_loop(struct flow_node *nodes, uint32_t header, uint32_t member)
{
    while (member != header && nodes[member].owner != IR_NONE)
        member = nodes[member].owner;
    if (member == header)
        return;
    if (member < header)
        lower_fail("it jumps into the middle of a loop");
    nodes[member].owner = header;
    ARRAY_FOREACH (predecessor, &nodes[member].predecessors)
        gather_loop(nodes, header, *predecessor);
}

static void place(struct lowering *to, const struct flow_node *nodes, uint32_t index, uint32_t loop,
                  unsigned depth)
{
    if (depth > MAX_LOOP_DEPTH)
        lower_fail("its loops are nested more than %d deep", MAX_LOOP_DEPTH);
    const struct flow_node *node = &nodes[index];
    uint32_t number = (uint32_t)to->blocks.count;
    *number_slot(to, node->block) = number;
    ARRAY_PUSH(&to->blocks, node->block);
    ARRAY_PUSH(&to->ir.blocks,
               (struct ir_block){.loop = node->is_header ? number : loop, .outer = loop});
    ARRAY_FOREACH (member, &node->members)
        place(to, nodes, *member, number, depth + 1);
    to->ir.blocks.items[number].last = (uint32_t)to->blocks.count - 1;
}

static void link_blocks(struct lowering *to, const struct flow_node *nodes,
                        const struct flow_node *node)
{
    ARRAY(uint32_t) list = {0};
    struct ir_block *block = &to->ir.blocks.items[block_number(to, node->block)];
    ARRAY_FOREACH (predecessor, &node->predecessors)
        ARRAY_PUSH(&list, block_number(to, nodes[*predecessor].block));
    block->predecessors = emit_list(&to->ir, list.items, list.count);
    list.count = 0;
    for (unsigned i = 0; successor(node->block, i); i++)
        ARRAY_PUSH(&list, block_number(to, successor(node->block, i)));
    block->successors = emit_list(&to->ir, list.items, list.count);
    ARRAY_FREE(&list);
}

static struct flow_node *make_nodes(struct lowering *to, uint32_t count)
{
    struct flow_node *nodes = alloc_zeroed(count, sizeof *nodes);
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = (struct flow_node){.block = to->blocks.items[count - 1 - i], .owner = IR_NONE};
        *number_slot(to, nodes[i].block) = i;
    }
    for (uint32_t i = 0; i < count; i++)
        for (unsigned k = 0; successor(nodes[i].block, k); k++) {
            struct flow_node *next = &nodes[block_number(to, successor(nodes[i].block, k))];
            size_t known = next->predecessors.count;
            if (!known || next->predecessors.items[known - 1] != i)
                ARRAY_PUSH(&next->predecessors, i);
        }
    return nodes;
}

void order_blocks(struct lowering *to, LLVMValueRef kernel)
{
    if (LLVMCountBasicBlocks(kernel) > MAX_BLOCKS)
        lower_fail("it has more than %d blocks once its calls are inlined", MAX_BLOCKS);
    visit(to, LLVMGetEntryBasicBlock(kernel));
    uint32_t count = (uint32_t)to->blocks.count;
    struct flow_node *nodes = make_nodes(to, count);
    for (uint32_t header = count; header-- > 0;)
        ARRAY_FOREACH (latch, &nodes[header].predecessors)
            if (*latch >= header) {
                nodes[header].is_header = true;
                gather_loop(nodes, header, *latch);
            }
    for (uint32_t i = 0; i < count; i++)
        if (nodes[i].owner != IR_NONE)
            ARRAY_PUSH(&nodes[nodes[i].owner].members, i);
    to->blocks.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (nodes[i].owner == IR_NONE)
            place(to, nodes, i, IR_NONE, 0);
    for (uint32_t i = 0; i < count; i++)
        link_blocks(to, nodes, &nodes[i]);
    for (uint32_t i = 0; i < count; i++) {
        ARRAY_FREE(&nodes[i].predecessors);
        ARRAY_FREE(&nodes[i].members);
    }
    free(nodes);
}
