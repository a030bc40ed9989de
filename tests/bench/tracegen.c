/* Writes traces of the shapes that strain an analyzer: tracegen SHAPE CALLS FILE.
 * Only `race` holds a hazard. */
#include "script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FINISH_EVERY = 256, RANGE = 64, BUFFER = 4096, TILE = 16, WIDTH = 64, READERS = 8 };

static const char source[] = "kernel void add(global int *out, global const int *in, int k)\n"
                             "{ out[get_global_id(0)] = in[get_global_id(0)] + k; }\n"
                             "kernel void tile(global int *data, ulong first)\n"
                             "{ data[first + get_global_id(0)] += 1; }\n";

struct adder {
    uint64_t queue, kernel, out, in;
};

static struct adder create_adder(struct script *s, uint64_t in)
{
    struct adder adder = {.in = in, .queue = script_queue(s, false)};
    adder.kernel = script_kernel(s, "add");
    adder.out = script_buffer(s, BUFFER);
    return adder;
}

static void launch_adder(struct script *s, const struct adder *adder, uint32_t round)
{
    script_set_arg(s, adder->kernel, 0, &adder->out, sizeof adder->out);
    script_set_arg(s, adder->kernel, 1, &adder->in, sizeof adder->in);
    script_set_arg(s, adder->kernel, 2, &round, sizeof round);
    script_launch(s, adder->queue, adder->kernel, 1);
    if (round % FINISH_EVERY == FINISH_EVERY - 1)
        script_finish(s, adder->queue);
}

static void launch_loop(struct script *s, uint64_t calls)
{
    struct adder adder = create_adder(s, script_buffer(s, BUFFER));
    for (uint32_t round = 0; s->calls < calls; round++)
        launch_adder(s, &adder, round);
    script_finish(s, adder.queue);
}

/* An odd step visits each slot once, as their number is a power of two. */
static void fill_slots(struct script *s, uint64_t calls, uint64_t step)
{
    uint64_t slots = 1;
    while (slots < calls)
        slots *= 2;
    uint64_t queue = script_queue(s, true), buffer = script_buffer(s, slots * RANGE);
    for (uint64_t slot = 0; s->calls < calls; slot = (slot + step) % slots)
        script_fill(s, queue, buffer, slot * RANGE, RANGE, 0, 0);
    script_finish(s, queue);
}

static void ranges(struct script *s, uint64_t calls)
{
    fill_slots(s, calls, 1);
}

static void scattered_ranges(struct script *s, uint64_t calls)
{
    fill_slots(s, calls, 2654435761);
}

static void chains(struct script *s, uint64_t calls)
{
    uint64_t queues[WIDTH], buffer = script_buffer(s, BUFFER), previous = 0;
    for (int i = 0; i < WIDTH; i++)
        queues[i] = script_queue(s, false);
    /* Drivers reuse the address of a released event. */
    uint64_t events[2];
    for (int i = 0; i < 2; i++)
        events[i] = script_handle(s);
    for (uint64_t link = 0; s->calls < calls; link++) {
        script_fill(s, queues[link % WIDTH], buffer, 0, BUFFER, previous, events[link % 2]);
        script_flush(s, queues[link % WIDTH]);
        if (previous)
            script_release_event(s, previous);
        previous = events[link % 2];
    }
    for (int i = 0; i < WIDTH; i++)
        script_finish(s, queues[i]);
}

/* Independent pairs, so that every upload needs a chain of its own. */
static void fill_pairs(struct script *s, uint64_t calls, bool crosses_queues, uint64_t finish_every)
{
    uint64_t uploads = script_queue(s, true),
             updates = crosses_queues ? script_queue(s, true) : uploads;
    uint64_t buffer = script_buffer(s, calls * RANGE);
    for (uint64_t pair = 1; s->calls < calls; pair++) {
        uint64_t uploaded = script_handle(s);
        script_fill(s, uploads, buffer, pair * RANGE, RANGE, 0, uploaded);
        if (crosses_queues)
            script_flush(s, uploads);
        script_fill(s, updates, buffer, pair * RANGE, RANGE, uploaded, 0);
        if (pair % finish_every == 0)
            script_finish(s, updates);
    }
    script_finish(s, updates);
}

static void leaked_events(struct script *s, uint64_t calls)
{
    fill_pairs(s, calls, false, UINT64_MAX);
}

static void pairs(struct script *s, uint64_t calls)
{
    fill_pairs(s, calls, true, FINISH_EVERY);
}

/* As if from a lock that all the threads take. */
static void learn_from_others(struct script *s, const struct trace_knowledge *released)
{
    struct trace_knowledge news[WIDTH];
    size_t count = 0;
    for (int i = 0; i < WIDTH; i++)
        if (released[i].actor != s->actor)
            news[count++] = released[i];
    script_learn(s, news, count);
}

static void threads(struct script *s, uint64_t calls)
{
    struct adder adders[WIDTH];
    struct trace_knowledge released[WIDTH];
    uint64_t in = script_buffer(s, BUFFER);
    const struct trace_knowledge creator = {s->actor, s->now_ns, s->now_ns};
    for (uint32_t i = 0; i < WIDTH; i++) {
        s->actor = creator.actor + 1 + i;
        script_learn(s, &creator, 1);
        adders[i] = create_adder(s, in);
        released[i] = (struct trace_knowledge){s->actor, s->now_ns, 0};
    }
    for (uint32_t round = 0; s->calls < calls; round++) {
        for (int i = 0; i < WIDTH; i++) {
            s->actor = released[i].actor;
            bool locks = round % FINISH_EVERY == 0;
            if (locks)
                learn_from_others(s, released);
            launch_adder(s, &adders[i], round);
            if (locks)
                released[i].until_ns = s->now_ns;
        }
    }
    for (int i = 0; i < WIDTH; i++) {
        s->actor = released[i].actor;
        script_finish(s, adders[i].queue);
    }
}

static void readers(struct script *s, uint64_t calls)
{
    uint64_t queues[READERS], copies[READERS], table = script_buffer(s, BUFFER);
    for (int i = 0; i < READERS; i++) {
        queues[i] = script_queue(s, false);
        copies[i] = script_buffer(s, BUFFER);
    }
    for (uint64_t i = 0; s->calls < calls; i++)
        script_copy(s, queues[i % READERS], table, copies[i % READERS], BUFFER);
    for (int i = 0; i < READERS; i++)
        script_finish(s, queues[i]);
    script_fill(s, queues[0], table, 0, BUFFER, 0, 0);
    script_finish(s, queues[0]);
}

/* Only the footprints tell these launches apart, and no offset comes twice. */
static void offsets(struct script *s, uint64_t calls)
{
    uint64_t queues[2], kernel = script_kernel(s, "tile");
    uint64_t data = script_buffer(s, calls * TILE * sizeof(int32_t));
    for (int i = 0; i < 2; i++)
        queues[i] = script_queue(s, false);
    script_set_arg(s, kernel, 0, &data, sizeof data);
    for (uint64_t tile = 0; s->calls < calls; tile++) {
        uint64_t first = tile * TILE;
        script_set_arg(s, kernel, 1, &first, sizeof first);
        script_launch(s, queues[tile % 2], kernel, TILE);
        if (tile % FINISH_EVERY >= FINISH_EVERY - 2)
            script_finish(s, queues[tile % 2]);
    }
    for (int i = 0; i < 2; i++)
        script_finish(s, queues[i]);
}

static void race(struct script *s, uint64_t calls)
{
    struct adder adder = create_adder(s, script_buffer(s, BUFFER));
    uint64_t other = script_queue(s, false), copy = script_buffer(s, BUFFER);
    launch_adder(s, &adder, 0);
    script_finish(s, adder.queue);
    while (s->calls < calls) {
        script_launch(s, adder.queue, adder.kernel, TILE);
        script_copy(s, other, adder.out, copy, BUFFER);
        script_finish(s, adder.queue);
        script_finish(s, other);
    }
}

static const struct shape {
    const char *name;
    void (*write)(struct script *, uint64_t calls);
    const char *summary;
} shapes[] = {
    {"launch", launch_loop, "three set-args and a launch on one queue"},
    {"ranges", ranges, "small ascending fills on an out-of-order queue, with no host wait"},
    {"scattered-ranges", scattered_ranges, "the same in scattered order"},
    {"chains", chains, "one chain of events that goes round 64 queues"},
    {"leaked-events", leaked_events, "pairs of fills joined by events that are never released"},
    {"pairs", pairs, "such pairs across two out-of-order queues, with a wait now and then"},
    {"threads", threads, "the launch loop on 64 threads that share an input and a lock"},
    {"readers", readers, "one buffer read over and over from 8 queues, then written"},
    {"offsets", offsets, "launches on two queues, each on a new tile of one buffer"},
    {"race", race, "a launch and a copy that race, over and over"},
};

int main(int argc, char **argv)
{
    const struct shape *end = shapes + sizeof shapes / sizeof *shapes;
    char *rest = NULL;
    long long calls = argc == 4 ? strtoll(argv[2], &rest, 10) : 0;
    for (const struct shape *shape = shapes; calls > 0 && !*rest && shape < end; shape++) {
        if (strcmp(argv[1], shape->name) != 0)
            continue;
        struct script script;
        script_open(&script, argv[3], source);
        shape->write(&script, (uint64_t)calls);
        script_close(&script);
        return 0;
    }
    fprintf(stderr, "usage: %s SHAPE CALLS FILE\n", argv[0]);
    for (const struct shape *shape = shapes; shape < end; shape++)
        fprintf(stderr, "  %-18s%s\n", shape->name, shape->summary);
    return 2;
}
