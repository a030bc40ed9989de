#include "history/touch.h"

void touch_of_operand(struct touch *touch, struct command *command, const struct operand *operand)
{
    touch->command = command;
    touch->memory = operand->memory;
    region_copy(&touch->region, &operand->region);
    touch->use = operand->uses;
    touch->argument = operand->argument;
    touch->doubt = operand->doubt;
    touch->place = NULL;
}

/* Whether a read is of the very bytes that the launch certainly writes, as in an update. */
static bool is_overwritten(const struct kernel_access *read, struct kernel_footprint footprint)
{
    enum { MAX_COMPARED = 8 };
    for (size_t i = 0; footprint.count <= MAX_COMPARED && i < footprint.count; i++) {
        const struct kernel_access *other = &footprint.accesses[i];
        if (other->use == KERNEL_WRITES && !other->doubt &&
            region_equals(&other->region, &read->region))
            return true;
    }
    return false;
}

static void add_footprint(touch_array *touches, struct command *command,
                          const struct operand *operand)
{
    const struct launch *launch = command->launch;
    struct kernel_footprint footprint =
        kernel_footprint(launch->code, &launch->values, (size_t)operand->argument);
    /* The flag settles a write that the code leaves open. */
    bool is_read_only = operand->memory && operand->memory->flags & CL_MEM_READ_ONLY;
    for (size_t i = 0; i < footprint.count; i++) {
        const struct kernel_access *access = &footprint.accesses[i];
        if (!(access->use & operand->uses) ||
            (is_read_only && access->doubt && access->use & USES_WRITING) ||
            (access->use == KERNEL_READS && operand->uses & KERNEL_WRITES &&
             is_overwritten(access, footprint)))
            continue;
        struct touch *touch = ARRAY_APPEND(touches);
        touch_of_operand(touch, command, operand);
        region_copy(&touch->region, &access->region);
        touch->region.start += operand->region.start;
        touch->use = access->use;
        touch->doubt = access->doubt;
        touch->place = access->place;
    }
}

void touches_add(touch_array *touches, struct command *command, const struct operand *operand)
{
    if (!operand->uses || operand->region.size == 0)
        return;
    if (operand->needs_footprint) {
        add_footprint(touches, command, operand);
        return;
    }
    for (unsigned uses = operand_distinct_uses(operand); uses; uses &= uses - 1) {
        struct touch *touch = ARRAY_APPEND(touches);
        touch_of_operand(touch, command, operand);
        touch->use = uses & -uses;
    }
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
                       clock_knows(order->observed, earlier->place) ||
                       clock_knows(order->observed, earlier->chain);
    if (earlier->site.time_ns <= order->doubt_until)
        excuse.doubt = order->doubt;
    else if (earlier->site.time_ns <= model->blind_until)
        excuse.doubt = model->blindness;
    else if (!excuse.is_timing)
        excuse.doubt = atomics_doubt(model, earlier);
    if (!excuse.doubt && !excuse.is_timing && model_wait_is_imminent(model))
        excuse.doubt = "another thread's wait returned within a microsecond of this call";
    return excuse;
}

bool excuse_is_of_order(struct excuse excuse)
{
    return is_excused(excuse) && !atomics_is_doubt(excuse.doubt);
}
