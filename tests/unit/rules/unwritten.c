/* A launch is left to its data exactly if it reads a byte that no command has written. Random
 * commands are held against a flag for each byte. */
#include "rules/scene.h"

enum { BUFFERS = 3, BYTES = 256, ROUNDS = 150, COMMANDS = 25, ITEMS = 8 };

static const char source[] = "kernel void store(global char *a, long first, long step) { a[first + "
                             "get_global_id(0) * step] = 1; }\n"
                             "kernel void load(global char *a, long first, long step) { char c = "
                             "a[first + get_global_id(0) * step]; }\n";

struct play {
    struct scene *scene;
    struct random random;
    handle queue, store, load, buffers[BUFFERS];
    bool is_written[BUFFERS][BYTES];
    uint64_t open_launches, clean_launches;
};

static handle kernel_of(struct scene *scene, handle program, const char *name)
{
    return scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_KERNEL,
                                                     .kernel = {program, 0, writer_text(name)}});
}

static void launch(struct play *play, size_t buffer, bool stores)
{
    uint64_t step = 1 + random_below(&play->random, 4),
             first = random_below(&play->random, BYTES - ITEMS * 4);
    handle kernel = stores ? play->store : play->load;
    scene_set_arg(play->scene, kernel, 0, play->buffers[buffer]);
    scene_set_arg(play->scene, kernel, 1, first);
    scene_set_arg(play->scene, kernel, 2, step);
    scene_enqueue(play->scene, (struct scene_command){.kind = TRACE_LAUNCH,
                                                      .function = "clEnqueueNDRangeKernel",
                                                      .queue = play->queue,
                                                      .object = kernel,
                                                      .work_items = ITEMS});
    bool is_open = false;
    for (uint64_t at = first; at < first + ITEMS * step; at += step)
        is_open |= !(play->is_written[buffer][at] |= stores);
    play->open_launches += is_open;
    play->clean_launches += !stores && !is_open;
}

static void transfer(struct play *play, size_t buffer, bool copies)
{
    uint32_t size = 1 + random_below(&play->random, BYTES / 2);
    uint64_t to = random_below(&play->random, BYTES - size + 1),
             from = random_below(&play->random, BYTES - size + 1);
    size_t other = (buffer + 1) % BUFFERS;
    struct scene_command command = {
        .kind = TRACE_TRANSFER,
        .function = copies ? "clEnqueueCopyBuffer" : "clEnqueueFillBuffer",
        .queue = play->queue,
        .regions = {scene_bytes(play->buffers[buffer], to, size, true)}};
    if (copies)
        command.regions[1] = scene_bytes(play->buffers[other], from, size, false);
    scene_enqueue(play->scene, command);
    for (uint32_t i = 0; i < size; i++)
        play->is_written[buffer][to + i] = !copies || play->is_written[other][from + i];
}

static void play_round(struct play *play)
{
    for (size_t i = 0; i < BUFFERS; i++) {
        play->buffers[i] = ++play->scene->last_handle << 20;
        struct trace_create create = {
            .object = {TRACE_OBJECT_MEMORY, play->buffers[i]},
            .memory = {.size = BYTES, .flags = i ? 0 : CL_MEM_COPY_HOST_PTR}};
        scene_call(play->scene, i % 2 ? "clCreateBufferWithProperties" : "clCreateBuffer",
                   (struct trace_record){.kind = TRACE_CREATE, .create = create});
        memset(play->is_written[i], !i, BYTES);
    }
    for (size_t i = 0; i < COMMANDS; i++) {
        uint32_t buffer = random_below(&play->random, BUFFERS),
                 kind = random_below(&play->random, 5);
        if (kind < 2)
            transfer(play, buffer, kind);
        else
            launch(play, buffer, kind == 2);
    }
}

SCENE_TEST(follows_fills_copies_and_footprints)
{
    struct play play = {.scene = scene_new(), .random = random_seeded(1)};
    play.queue = scene_queue(play.scene, false);
    handle program =
        scene_create(play.scene, (struct trace_create){.object.type = TRACE_OBJECT_PROGRAM,
                                                       .program.code = writer_text(source)});
    scene_call(play.scene, "clBuildProgram",
               (struct trace_record){.kind = TRACE_BUILD, .build.program = program});
    play.store = kernel_of(play.scene, program, "store");
    play.load = kernel_of(play.scene, program, "load");
    for (size_t round = 0; round < ROUNDS; round++)
        play_round(&play);
    assert_true(play.open_launches > ROUNDS && play.clean_launches > ROUNDS);
    assert_int_equal(scene_analyse(play.scene)->totals.launches_partly_checked, play.open_launches);
    assert_true(scene_has_gap(
        play.scene,
        "uninitialized-read cannot judge the read of argument 0 'a' at <source>:2 in kernel load"));
    scene_expect(play.scene, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_fills_copies_and_footprints)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
