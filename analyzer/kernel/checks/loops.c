#include "kernel/checks/loops.h"

#include "kernel/abstract/code.h"

/* Also gives the branch that best stands for the loop: its first way out, or else its way back. */
static enum kernel_loop_end end_of(const struct ir *ir, uint32_t header, uint32_t *branch)
{
    enum kernel_loop_end end = LOOP_NEVER_ENDS;
    uint32_t last = ir->blocks.items[header].last;
    *branch = ir->blocks.items[last].branch;
    for (uint32_t block = last + 1; block-- > header;) {
        if (ir->blocks.items[block].is_dead || !ir_exits_loop(ir, header, block))
            continue;
        *branch = ir->blocks.items[block].branch;
        if (!(ir_branch_traits(ir, block) & (IR_LOADED | IR_POLLED)))
            end = LOOP_ENDS_BY_COUNT;
        else if (end == LOOP_NEVER_ENDS)
            end = LOOP_ENDS_BY_DATA;
    }
    return end;
}

struct kernel_loops kernel_suspect_loops(const struct kernel_code *code)
{
    const struct ir *ir = &code->ir;
    struct kernel_loops loops = {0};
    for (uint32_t header = 0; header < ir->blocks.count; header++) {
        if (ir->blocks.items[header].loop != header || ir->blocks.items[header].is_dead)
            continue;
        uint32_t branch;
        enum kernel_loop_end end = end_of(ir, header, &branch);
        const struct kernel_place *place = code_place(code, &ir->ops.items[branch]);
        if (!place || end < loops.end)
            continue;
        if (end > loops.end)
            loops = (struct kernel_loops){.end = end};
        bool is_new = loops.count < COUNT_OF(loops.places);
        for (size_t i = 0; i < loops.count; i++)
            is_new &= loops.places[i]->line != place->line;
        if (is_new)
            loops.places[loops.count++] = place;
    }
    return loops;
}
