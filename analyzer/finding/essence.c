#include "finding/essence.h"

#include <glib.h>
#include <xxhash.h>

/* Nested lambdas of one file have one name, and so have the bodies of all modules. */
static bool has_own_name(const struct frame *frame)
{
    return frame->function && frame->function[0] != '<' &&
           !g_str_has_suffix(frame->function, "operator()");
}

static bool are_one_function(const struct frame *a, const struct frame *b)
{
    if (g_strcmp0(a->module, b->module) != 0 || g_strcmp0(a->file, b->file) != 0 ||
        g_strcmp0(a->function, b->function) != 0)
        return false;
    return has_own_name(a) || (a->offset == b->offset && a->line == b->line);
}

/* The outermost caller before `end` that lies in the same function, or NULL. */
static const struct frame *last_turn(const struct frame *frame, const struct frame *end)
{
    while (--end > frame)
        if (are_one_function(frame, end))
            return end;
    return NULL;
}

/* Appends the frames from `first` to `end`. Of a recursion only the innermost frame is kept. */
static void append_folded(struct essence *essence, struct frame *kept, const struct frame *first,
                          const struct frame *end)
{
    const struct frame *folded_end = first;
    for (const struct frame *frame = first; frame < end; frame++) {
        if (frame >= folded_end)
            kept[essence->stack.count++] = *frame;
        const struct frame *last = frame->is_own ? last_turn(frame, end) : NULL;
        if (last && last >= folded_end)
            folded_end = last + 1;
    }
    /* No stack begins within a recursion, so this one was cut at its limit. */
    essence->is_open |= first < end && folded_end == end;
}

struct essence essence_of(const struct stack *stack, struct arena *arena)
{
    struct frame *kept = arena_keep(arena, alloc_zeroed(stack->count, sizeof *kept));
    struct essence essence = {.stack = {.frames = kept}, .is_open = stack->caller_only};
    if (stack->count == 0)
        return essence;
    const struct frame *first = stack->frames, *end = first + stack->count, *scripts = first;
    while (scripts < end && !scripts->is_script)
        scripts++;
    const struct frame *native_end = first;
    while (native_end < scripts && (native_end == first || !native_end->is_driver))
        native_end++;
    /* The program may also call its callback itself, as to begin a chain. */
    essence.is_open |= native_end < scripts;
    append_folded(&essence, kept, first, native_end);
    append_folded(&essence, kept, scripts, end);
    do
        essence.caller_count++;
    while (essence.caller_count < essence.stack.count && kept[essence.caller_count - 1].is_inlined);
    return essence;
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return text ? XXH3_64bits_withSeed(text, strlen(text), seed) : seed;
}

uint64_t essence_hash(const struct stack *stack)
{
    struct arena arena = {0};
    struct essence essence = essence_of(stack, &arena);
    bool has_own = stack_own_frame(&essence.stack, 0);
    uint64_t hash = 0;
    for (size_t i = 0; i < essence.stack.count; i++) {
        const struct frame *frame = &essence.stack.frames[i];
        if (i >= essence.caller_count && has_own && !frame->is_own)
            continue;
        const uint64_t place[] = {frame->offset, frame->line};
        hash = XXH3_64bits_withSeed(place, sizeof place,
                                    hash_text(frame->file, hash_text(frame->module, hash)));
    }
    arena_free(&arena);
    return hash;
}
