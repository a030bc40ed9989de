/* Boxes must give the same bytes, races and overruns as running every work-item on its own. */
#include "generator.h"
#include "kernel/abstract/code.h"
#include "kernel/abstract/touch.h"
#include "kernel/checks/groups.h"
#include "kernel/checks/settle.h"

enum { PROGRAMS = 4, VARIANTS = 40, LAUNCHES = 3, CERTAIN = KERNEL_WRITES };

struct painter {
    struct toucher toucher;
    uint8_t bytes[GENERATED_BYTES];
    uint32_t item, writers[GENERATED_BYTES]; /* from 1 */
    uint64_t end;
    bool has_race;
};

static void paint(struct toucher *toucher, const struct step *step, uint32_t object,
                  const struct region *region, const char *doubt)
{
    (void)step, (void)object;
    assert_null(doubt);
    assert_int_equal(region->stride_count, 0);
    struct painter *painter = (struct painter *)toucher;
    fixture_paint(region, CERTAIN, painter->bytes);
    for (uint64_t at = region->start; at < region_end(region); at++) {
        painter->has_race |= painter->writers[at] && painter->writers[at] != painter->item;
        painter->writers[at] = painter->item;
        painter->end = at < painter->end ? painter->end : at + 1;
    }
}

static bool watch(struct observer *observer, struct machine *machine, const struct step *step)
{
    return step->op->code == IR_BRANCH || touch_watch(observer, machine, step);
}

/* Nothing depends on data, so it must settle all but what races. */
static void check_settlement(struct kernel_code *code, const struct slice *slice,
                             struct fixture_launch *launch, const struct painter *painter)
{
    for (uint64_t short_by = 0; short_by < 2 && short_by < painter->end; short_by++) {
        struct settlement settlement = {0};
        launch->arguments[0].size = painter->end - short_by;
        settle_launch(code, slice, &launch->launch, false, INT32_MAX, &settlement);
        assert_int_equal(settlement.hazards.list.count, short_by);
        if (!short_by)
            assert_int_equal(settlement.hazards.open_rules,
                             painter->has_race ? RULE_BIT(RULE_WORK_ITEM_RACE) : 0);
        hazards_free(&settlement.hazards);
    }
}

/* Of the whole kernel, so that slicing is put to the test too. */
static struct slice *whole_slice(const struct ir *ir)
{
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    for (size_t id = 0; id < ir->ops.count; id++)
        interests[id] = ir->ops.items[id].code == IR_ACCESS || ir->ops.items[id].code == IR_BRANCH;
    struct slice *slice = slice_new(ir, interests, true);
    free(interests);
    return slice;
}

static void run_every_item(const struct slice *slice, const struct kernel_launch *launch,
                           struct painter *painter)
{
    struct machine machine = {0};
    assert_true(machine_load(&machine, slice, launch, &painter->toucher.observer, INT64_MAX));
    for (uint64_t at = 0; at < grid_group_count(&machine.grid); at++) {
        struct group group = grid_group(&machine.grid, at);
        for (uint64_t item = 0; item < grid_group_size(&machine.grid, group.id); item++) {
            painter->item++;
            machine.box = grid_item(&machine.grid, group.id, item);
            assert_int_equal(machine_run(&machine), MACHINE_DONE);
        }
    }
    machine_free(&machine);
}

static void boxes_equal_work_items(void **state)
{
    static const uint32_t locals[][2] = {{1, 1}, {4, 4}, {16, 2}, {7, 3}, {32, 1}};
    size_t written = 0, racy = 0;
    for (uint32_t seed = 0; seed < PROGRAMS; seed++) {
        struct random random = random_seeded(seed);
        char *source = generate_kernel(&random, VARIANTS, false);
        struct kernel_code *code =
            fixture_code(*state, fixture_build(*state, source, ""), "generated");
        struct slice *slice = whole_slice(&code->ir), *settling = settle_slice(&code->ir);
        for (unsigned i = 0; i < VARIANTS * LAUNCHES; i++) {
            struct fixture_launch parsed;
            const uint32_t *local = locals[random_below(&random, COUNT_OF(locals))];
            const struct kernel_launch *launch =
                generate_launch(&random, &parsed, i / LAUNCHES, local, i % 2);
            struct painter painter = {.toucher = {{.watch = watch}, 0, paint}};
            run_every_item(slice, launch, &painter);
            uint8_t *bytes = fixture_map(code, launch, 0);
            for (size_t at = 0; at < GENERATED_BYTES; at++) {
                if (bytes[at] != painter.bytes[at])
                    fail_msg("seed %u, variant %u, byte %zu: %#x", seed, i / LAUNCHES, at,
                             bytes[at]);
                written += bytes[at] != 0;
            }
            free(bytes);
            check_settlement(code, settling, &parsed, &painter);
            racy += painter.has_race;
        }
        slice_free(slice);
        slice_free(settling);
        free(source);
    }
    assert_in_range(racy, 20, PROGRAMS * VARIANTS * LAUNCHES - 20);
    assert_true(written > PROGRAMS * VARIANTS * LAUNCHES * 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(boxes_equal_work_items)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
