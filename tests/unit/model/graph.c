#include "model/graph.h"
#include "rules/scene.h"

#include <stdio.h>

struct drawing {
    char text[512];
    uint64_t start_ns;
};

/* Edges as "from>to", counting calls from the start, with a letter for the kind. */
static void note_edge(void *context, const struct graph_edge *edge)
{
    struct drawing *drawing = context;
    size_t used = strlen(drawing->text);
    snprintf(drawing->text + used, sizeof drawing->text - used, "%s%c%d>%d", used ? " " : "",
             "qeh"[edge->kind], (int)((edge->from.time_ns - drawing->start_ns) / SCENE_STEP_NS),
             (int)((edge->to.time_ns + 1 - drawing->start_ns) / SCENE_STEP_NS));
}

static void expect_edges(struct scene *scene, uint64_t start_ns, const char *expected)
{
    struct drawing drawing = {.start_ns = start_ns};
    char *error = NULL;
    scene_analyse(scene);
    struct trace *trace = trace_open(scene->path, &error);
    graph_walk(trace, &(struct graph_visitor){.context = &drawing, .edge = note_edge});
    trace_close(trace);
    scene_free(scene);
    assert_string_equal(drawing.text, expected);
}

SCENE_TEST(queues_events_waits_and_locks)
{
    struct stage s = stage_new();
    uint64_t start = s.scene->now;
    scene_fill(s.scene, s.first, s.buffer, 0);
    scene_peek(s.scene, s.second, s.buffer, scene_fill(s.scene, s.first, s.buffer, 0));
    scene_finish(s.scene, s.second);
    scene_hand_over(s.scene, 2);
    scene_flush(s.scene, s.first);
    expect_edges(s.scene, start, "q1>2 e2>3 q3>4 h4>5");
}

SCENE_TEST(a_barrier_gathers_and_a_user_event_points_backwards)
{
    struct stage s = stage_new();
    handle queue = scene_queue(s.scene, true), gate = scene_user_event(s.scene);
    uint64_t start = s.scene->now;
    scene_peek(s.scene, queue, s.buffer, gate);
    scene_peek(s.scene, queue, s.buffer, 0);
    scene_fence(s.scene, TRACE_BARRIER, queue, 0);
    scene_set_event(s.scene, gate, CL_COMPLETE);
    scene_fill(s.scene, queue, s.buffer, gate);
    expect_edges(s.scene, start, "q1>3 q2>3 e4>1 q3>5 e4>5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queues_events_waits_and_locks),
        cmocka_unit_test(a_barrier_gathers_and_a_user_event_points_backwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
