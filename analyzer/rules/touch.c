#include "rules/touch.h"

#include "model/opencl.h"

static void add_footprint(touch_array *touches, struct touch touch, const struct operand *operand)
{
    const struct launch *launch = touch.command->launch;
    struct kernel_footprint footprint =
        kernel_footprint(launch->code, &launch->values, (size_t)operand->argument);
    /* The flag settles a write that the code leaves open. */
    bool is_read_only = operand->memory && operand->memory->flags & CL_MEM_READ_ONLY;
    for (size_t i = 0; i < footprint.count; i++) {
        const struct kernel_access *access = &footprint.accesses[i];
        if (!(access->use & operand->uses) ||
            (is_read_only && access->doubt && access->use & USES_WRITING))
            continue;
        touch.region = access->region;
        touch.region.start += operand->region.start;
        touch.use = access->use;
        touch.doubt = access->doubt;
        touch.place = access->place;
        ARRAY_PUSH(touches, touch);
    }
}

void touches_add(touch_array *touches, struct command *command, const struct operand *operand)
{
    struct touch touch = {.command = command,
                          .memory = operand->memory,
                          .region = operand->region,
                          .argument = operand->argument,
                          .doubt = operand->doubt};
    if (!operand->uses || operand->region.size == 0)
        return;
    if (operand->needs_footprint) {
        add_footprint(touches, touch, operand);
        return;
    }
    /* A plain write conflicts with all that any other use of the same bytes would. */
    unsigned uses = operand->uses & KERNEL_WRITES ? KERNEL_WRITES : operand->uses;
    for (touch.use = 1; touch.use <= uses; touch.use <<= 1)
        if (touch.use & uses)
            ARRAY_PUSH(touches, touch);
}

struct meeting touches_meet(const struct touch *a, const struct touch *b)
{
    struct meeting meeting = {.doubt = a->doubt ? a->doubt : b->doubt};
    meeting.kind = region_meet(&a->region, &b->region, &meeting.first, &meeting.end);
    if (meeting.kind == REGION_UNDECIDED) {
        uint64_t a_end = region_end(&a->region), b_end = region_end(&b->region);
        meeting.first = a->region.start > b->region.start ? a->region.start : b->region.start;
        meeting.end = a_end < b_end ? a_end : b_end;
        meeting.doubt = "the two patterns of bytes interleave and were too large to compare";
    }
    return meeting;
}

struct excuse excuse_for(const struct model *model, const struct command *earlier,
                         const struct order *order)
{
    struct excuse excuse = {0};
    excuse.is_timing = command_has_completed(earlier) ||
                       clock_knows(order->lucky, earlier->place) ||
                       clock_knows(order->lucky, earlier->chain);
    if (earlier->site.time_ns <= order->doubt_until)
        excuse.doubt = order->doubt;
    else if (earlier->site.time_ns <= model->blind_until)
        excuse.doubt = model->blindness;
    else if (!excuse.is_timing && model_wait_is_imminent(model))
        excuse.doubt = "another thread's wait returned within a microsecond of this call";
    return excuse;
}
