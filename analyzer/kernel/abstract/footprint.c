#include "kernel/abstract/footprint.h"

#include "kernel/abstract/code.h"
#include "kernel/abstract/merge.h"
#include "kernel/abstract/shift.h"
#include "kernel/abstract/touch.h"

enum {
    MAX_STEPS = 5000000,
    PATIENCE = 4096,
    MAX_ACCESSES = 2048,
    MERGE_AT = 16384,
    STEPS_PER_MERGED = 10,
    CACHE_SLOTS = 1024,
    MAX_CACHED_ACCESSES = 131072,
    STEPS_WORTH_CACHING = 100
};

/* Reads are often harder to follow than writes, and must not use up their budget. */
enum footprint_part { PART_WRITES, PART_READS, PART_BOTH, PART_COUNT };
static const unsigned part_uses[] = {KERNEL_WRITES | KERNEL_WRITES_ATOMICALLY,
                                     KERNEL_READS | KERNEL_READS_ATOMICALLY, ~0U};

/* What one step has touched lately: the same region, again and again at one distance. */
struct series {
    const struct step *step;
    const char *doubt;
    struct region region;
    int64_t distance;
    uint64_t count;
};

struct footprints {
    struct toucher toucher;
    struct kernel_code *code;
    unsigned uses;
    ARRAY(struct series) series;
    ARRAY(size_t) series_of; /* by step; stale unless the series names the step */
    accesses of_box, of_launch, result;
    struct cached_footprint {
        const struct slice *slice;
        uint64_t key;
        struct kernel_access *accesses;
        size_t count;
        uint64_t missed_key;
    } cache[CACHE_SLOTS];
    size_t cached_accesses;
};

static void add_access(struct footprints *footprints, accesses *list, struct kernel_access access)
{
    ARRAY_PUSH(list, access);
    if (list->count == MERGE_AT) {
        footprints->code->interpreter->machine.steps_left -= MERGE_AT * STEPS_PER_MERGED;
        merge_accesses(list, MERGE_AT / 2);
    }
}

static void add_uses(struct footprints *footprints, accesses *list, const struct ir_op *op,
                     const struct region *region, const char *doubt)
{
    for (unsigned left = op->uses & footprints->uses; left; left &= left - 1) {
        enum kernel_use use = left & -left;
        bool may_fail = op->atomic == IR_ATOMIC_COMPARE && use == KERNEL_WRITES_ATOMICALLY;
        add_access(footprints, list,
                   (struct kernel_access){
                       use,
                       may_fail && !doubt ? "a compare-and-swap writes only if it succeeds" : doubt,
                       *region, code_place(footprints->code, op)});
    }
}

static void end_series(struct footprints *footprints, struct series *series)
{
    struct region *region = &series->region;
    if (series->count > 1) {
        uint64_t stride = (uint64_t)(series->distance < 0 ? -series->distance : series->distance);
        region->start -= series->distance < 0 ? stride * (series->count - 1) : 0;
        region->strides[region->stride_count++] = (struct region_stride){stride, series->count};
        region_normalize(region);
    }
    add_uses(footprints, &footprints->of_box, series->step->op, region, series->doubt);
}

static bool continues(struct series *series, const struct region *region, const char *doubt)
{
    const struct region *first = &series->region;
    if (doubt != series->doubt || region->size != first->size ||
        region->stride_count != first->stride_count || first->stride_count == REGION_MAX_STRIDES ||
        memcmp(region->strides, first->strides, first->stride_count * sizeof *first->strides) != 0)
        return false;
    if (series->count == 1)
        series->distance = (int64_t)(region->start - first->start);
    if (region->start != first->start + (uint64_t)series->distance * series->count)
        return false;
    series->count++;
    return true;
}

static void note_touch(struct toucher *toucher, const struct step *step, uint32_t object,
                       const struct region *region, const char *doubt)
{
    (void)object;
    struct footprints *footprints = (struct footprints *)toucher;
    const struct slice *slice = footprints->code->interpreter->machine.slice;
    size_t *index = &footprints->series_of.items[step - slice->steps.items];
    struct series fresh = {step, doubt, *region, 0, 1};
    if (*index >= footprints->series.count || footprints->series.items[*index].step != step) {
        *index = footprints->series.count;
        ARRAY_PUSH(&footprints->series, fresh);
    } else if (!continues(&footprints->series.items[*index], region, doubt)) {
        end_series(footprints, &footprints->series.items[*index]);
        footprints->series.items[*index] = fresh;
    }
}

/* `argument` is IR_NONE for all. */
static struct slice *slice_of_accesses(const struct ir *ir, uint32_t argument, unsigned uses)
{
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    for (size_t id = 0; id < ir->ops.count; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        if (ir_is_access(op) && op->uses & uses && !ir->blocks.items[op->block].is_dead &&
            (argument == IR_NONE || ir_list_has(ir, op->targets, argument)))
            interests[id] = SLICE_WATCHES;
    }
    struct slice *slice = slice_new(ir, interests, false);
    free(interests);
    return slice;
}

static const struct slice *slice_for(struct kernel_code *code, size_t argument,
                                     enum footprint_part part)
{
    const struct ir *ir = &code->ir;
    if (!code->footprint_slices) {
        code->footprint_slices =
            alloc_zeroed(ir->objects.count * PART_COUNT, sizeof(struct slice *));
        code->shifts = alloc_zeroed(ir->objects.count, sizeof *code->shifts);
    }
    struct slice **slice = &code->footprint_slices[argument * PART_COUNT + part];
    if (!*slice)
        *slice = slice_of_accesses(ir, (uint32_t)argument, part_uses[part]);
    return *slice;
}

static bool run_boxes(struct footprints *footprints, struct machine *machine)
{
    while (footprints->series_of.count < machine->slice->steps.count)
        ARRAY_PUSH(&footprints->series_of, 0);
    for (machine_start_boxes(machine); machine_next_box(machine);) {
        footprints->series.count = footprints->of_box.count = 0;
        enum machine_outcome outcome = machine_run(machine);
        if (outcome == MACHINE_NEEDS_SPLIT)
            continue;
        ARRAY_FOREACH (series, &footprints->series)
            end_series(footprints, series);
        ARRAY_FOREACH (access, &footprints->of_box)
            add_access(footprints, &footprints->of_launch, *access);
        if (outcome == MACHINE_OUT_OF_STEPS)
            return false;
    }
    return true;
}

static struct kernel_argument memory_of(const struct kernel_code *code,
                                        const struct kernel_launch *launch, size_t argument)
{
    const struct ir_object *object = &code->ir.objects.items[argument];
    if (object->kind == IR_GLOBAL)
        return (struct kernel_argument){.form = KERNEL_ARG_MEMORY, .size = object->size};
    return object->kind == IR_BUFFER && argument < launch->argument_count
               ? launch->arguments[argument]
               : (struct kernel_argument){0};
}

static void assume_everything(struct footprints *footprints, const struct slice *slice,
                              struct kernel_argument memory)
{
    struct region whole = {.size = memory.size + memory.slack};
    if (!region_normalize(&whole))
        return;
    ARRAY_FOREACH (step, &slice->steps)
        if (step->is_watched)
            add_uses(footprints, &footprints->of_launch, step->op, &whole,
                     "following the launch to its end would take too long");
}

/* Adds to the result. Gives the steps that it took, or -1 if they did not suffice. */
static int64_t explore(struct footprints *footprints, const struct kernel_launch *launch,
                       size_t argument, enum footprint_part part)
{
    struct kernel_code *code = footprints->code;
    struct machine *machine = &code->interpreter->machine;
    const struct slice *slice = slice_for(code, argument, part);
    footprints->toucher.only = (uint32_t)argument;
    footprints->uses = part_uses[part];
    footprints->of_launch.count = 0;
    int64_t steps = code_borrow_steps(code, MAX_STEPS);
    bool is_complete = machine_load(machine, slice, launch, &footprints->toucher.observer, steps) &&
                       run_boxes(footprints, machine);
    code_return_steps(code, machine->steps_left);
    if (!is_complete)
        assume_everything(footprints, slice, memory_of(code, launch, argument));
    merge_accesses(&footprints->of_launch, MAX_ACCESSES);
    merge_drop_settled_doubts(&footprints->of_launch);
    ARRAY_FOREACH (access, &footprints->of_launch)
        ARRAY_PUSH(&footprints->result, *access);
    return is_complete ? steps - machine->steps_left : -1;
}

static void redo_writes(struct footprints *footprints, const struct kernel_launch *launch,
                        size_t argument)
{
    accesses *result = &footprints->result;
    size_t kept = 0;
    ARRAY_FOREACH (access, result)
        if (access->use & part_uses[PART_READS])
            result->items[kept++] = *access;
    result->count = kept;
    explore(footprints, launch, argument, PART_WRITES);
}

static void empty_slot(struct footprints *footprints, struct cached_footprint *slot)
{
    footprints->cached_accesses -= slot->count;
    free(slot->accesses);
    *slot = (struct cached_footprint){0};
}

static void remember(struct footprints *footprints, struct cached_footprint *slot,
                     const struct slice *slice, uint64_t key)
{
    const accesses *result = &footprints->result;
    empty_slot(footprints, slot);
    for (size_t i = 0; i < CACHE_SLOTS && footprints->cached_accesses > MAX_CACHED_ACCESSES; i++)
        empty_slot(footprints, &footprints->cache[(key + i) % CACHE_SLOTS]);
    *slot = (struct cached_footprint){
        slice, key, alloc_copy(result->items, result->count * sizeof *result->items), result->count,
        0};
    footprints->cached_accesses += result->count;
}

static struct kernel_footprint look_up_or_explore(struct footprints *footprints,
                                                  struct kernel_code *code,
                                                  const struct shift_question *question)
{
    const struct slice *slice = question->slice;
    const struct kernel_launch *launch = question->launch;
    size_t argument = question->argument;
    uint64_t key = key_with(key_with(slice_key(slice, launch), question->size), question->slack);
    struct cached_footprint *slot =
        &footprints->cache[key_with(key, (uintptr_t)slice) % CACHE_SLOTS];
    if (slot->slice == slice && slot->key == key)
        return (struct kernel_footprint){slot->accesses, slot->count};
    footprints->code = code;
    footprints->result.count = 0;
    unsigned uses = code->ir.objects.items[argument].uses;
    int64_t steps = explore(footprints, launch, argument, PART_BOTH);
    if (steps >= 0)
        shift_learn(&code->shifts[argument], question, &footprints->result,
                    &code->interpreter->machine, steps);
    else if (uses & part_uses[PART_READS] && uses & part_uses[PART_WRITES])
        redo_writes(footprints, launch, argument);
    /* A cheap one is worth keeping only if it comes again. */
    if (steps < 0 || steps > STEPS_WORTH_CACHING || slot->missed_key == key)
        remember(footprints, slot, slice, key);
    slot->missed_key = key;
    return (struct kernel_footprint){footprints->result.items, footprints->result.count};
}

struct kernel_footprint kernel_footprint(struct kernel_code *code,
                                         const struct kernel_launch *launch, size_t argument)
{
    if (code->summary.obstacle || argument >= code->ir.objects.count)
        return (struct kernel_footprint){0};
    struct kernel_argument memory = memory_of(code, launch, argument);
    if (memory.form != KERNEL_ARG_MEMORY || !code->ir.objects.items[argument].uses)
        return (struct kernel_footprint){0};
    struct footprints *footprints = code->interpreter->footprints;
    if (!footprints) {
        footprints = code->interpreter->footprints = NEW(struct footprints);
        footprints->toucher =
            (struct toucher){{.watch = touch_watch, .patience = PATIENCE}, 0, note_touch};
    }
    const struct slice *slice = slice_for(code, argument, PART_BOTH);
    struct shift_question question = {slice, launch, (uint32_t)argument, memory.size, memory.slack};
    if (!shift_answer(&code->shifts[argument], &question, &footprints->result))
        return look_up_or_explore(footprints, code, &question);
    return (struct kernel_footprint){footprints->result.items, footprints->result.count};
}

uint64_t kernel_footprints_key(struct kernel_code *code, const struct kernel_launch *launch)
{
    if (!code->all_accesses)
        code->all_accesses = slice_of_accesses(&code->ir, IR_NONE, part_uses[PART_BOTH]);
    return key_with(slice_key(code->all_accesses, launch), (uintptr_t)code);
}

void footprints_forget_code(struct kernel_code *code)
{
    for (size_t i = 0; code->footprint_slices && i < code->ir.objects.count * PART_COUNT; i++)
        slice_free(code->footprint_slices[i]);
    free(code->footprint_slices);
    for (size_t i = 0; code->shifts && i < code->ir.objects.count; i++)
        shift_free(&code->shifts[i]);
    free(code->shifts);
    slice_free(code->all_accesses);
}

void footprints_free(struct footprints *footprints)
{
    if (!footprints)
        return;
    for (size_t i = 0; i < CACHE_SLOTS; i++)
        empty_slot(footprints, &footprints->cache[i]);
    ARRAY_FREE(&footprints->series);
    ARRAY_FREE(&footprints->series_of);
    ARRAY_FREE(&footprints->of_box);
    ARRAY_FREE(&footprints->of_launch);
    ARRAY_FREE(&footprints->result);
    free(footprints);
}
