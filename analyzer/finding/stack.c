#include "finding/stack.h"

#include "base/words.h"

#include <glib.h>
#include <inttypes.h>

const struct stack stack_empty;

char *frame_short_name(const struct frame *frame)
{
    if (frame->file && frame->line)
        return alloc_format("%s:%" PRIu32, words_file_name(frame->file), frame->line);
    if (frame->module)
        return alloc_format("%s+0x%" PRIx64, words_file_name(frame->module), frame->offset);
    return alloc_string(frame->file ? words_file_name(frame->file) : "generated code");
}

const struct frame *stack_own_frame(const struct stack *stack, size_t index)
{
    for (int script = 1; script >= 0; script--)
        for (size_t i = 0; i < stack->count; i++)
            if (stack->frames[i].is_own && stack->frames[i].is_script == script && index-- == 0)
                return &stack->frames[i];
    return NULL;
}

const struct frame *stack_leading_frame(const struct stack *stack)
{
    const struct frame *frame;
    for (size_t i = 0; (frame = stack_own_frame(stack, i)); i++)
        if (frame->line)
            return frame;
    if ((frame = stack_own_frame(stack, 0)))
        return frame;
    return stack->count ? stack->frames : NULL;
}

bool stack_passes_library(const struct stack *stack)
{
    const struct frame *own = stack_own_frame(stack, 0);
    if (!own || own == stack->frames)
        return false;
    const struct frame *called = own->is_script && !own[-1].is_script ? stack->frames : own - 1;
    return !called->is_own && !called->is_binding && !called->is_driver &&
           (called->module || called->file);
}

size_t stack_shared_depth(const struct stack *a, const struct stack *b)
{
    const struct frame *x, *y;
    for (size_t depth = 0; (x = stack_own_frame(a, depth)) && (y = stack_own_frame(b, depth));
         depth++)
        if (x->line != y->line || g_strcmp0(x->file, y->file) != 0 ||
            (!x->line && x->offset != y->offset))
            return depth;
    return 0;
}

char *stack_short_name(const struct stack *stack)
{
    const struct frame *frame = stack_leading_frame(stack);
    return frame ? frame_short_name(frame) : alloc_string("an unknown place");
}

char *stack_short_name_beyond(const struct stack *stack, size_t depth)
{
    const struct frame *frame = depth ? stack_own_frame(stack, depth) : NULL;
    return frame ? frame_short_name(frame) : stack_short_name(stack);
}
