/* A trace that is read while it is written gives the steps that it gives afterwards. The writer
 * takes its turns whenever the reader is idle, so nothing here depends on timing. */
#include "format/frame.h"
#include "reading.h"

#include <clrace/brake.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_SIZE = 128 << 20, THREADS = 5, LARGE_VALUE = 1 << 20 };

struct thread {
    struct encoder encoder;
    struct trace_record call;
    bool is_in_call;
};

static struct process {
    int file;
    struct format_header *header;
    struct encoder catalogue;
    struct thread threads[THREADS];
    uint32_t stream_count, function_count;
    uint64_t now_ns, turns;
    struct random random;
    struct tailed_run run;
} process;

typedef ARRAY(uint64_t) step_list;

static bool made_room(struct encoder *encoder, size_t wanted, uint64_t ns)
{
    size_t size = (wanted + FORMAT_ALIGNMENT - 1) / FORMAT_ALIGNMENT * FORMAT_ALIGNMENT;
    struct format_header *header = process.header;
    if (wanted) {
        frame_reserve(header, size);
        scratch_truncate(header->size + size);
        frame_add_chunk(header, encoder, (char *)header + header->size, size, ns);
    }
    return wanted;
}

static uint32_t add_function(void)
{
    uint32_t number = ++process.function_count;
    while (made_room(&process.catalogue,
                     encode_function(&process.catalogue, number, "a function with a long name"),
                     process.now_ns))
        continue;
    return number;
}

static void start_process(uint32_t seed)
{
    scratch_truncate(0);
    scratch_truncate(sizeof(struct format_header));
    process =
        (struct process){open(scratch_path(), O_RDWR | O_CLOEXEC), .random = random_seeded(seed)};
    struct format_header *header = process.header =
        mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, process.file, 0);
    *header = (struct format_header){FORMAT_MAGIC,           FORMAT_VERSION,
                                     sizeof *header,         .size = sizeof *header,
                                     .stop_ns = TRACE_NEVER, .pid = (uint32_t)getpid()};
    frame_seal_header(header);
    add_function();
}

static void end_process(void)
{
    munmap(process.header, FILE_SIZE);
    close(process.file);
}

static void enter_at(struct thread *thread, struct trace_record call, uint64_t ns)
{
    struct encoder *encoder = &thread->encoder;
    if (!encoder->stream)
        encoder->stream = encoder->thread = ++process.stream_count;
    call.actor = encoder->stream;
    call.entry_ns = ns;
    while (made_room(encoder, encode_entry(encoder, &call, process.function_count), ns))
        continue;
    thread->call = call;
    thread->is_in_call = true;
}

static void enter(struct thread *thread, struct trace_record call)
{
    enter_at(thread, call, ++process.now_ns);
}

static void leave(struct thread *thread)
{
    uint64_t ns = thread->call.return_ns = ++process.now_ns;
    thread->call.enqueue.event += thread->call.kind == TRACE_ENQUEUE ? ns : 0;
    while (made_room(&thread->encoder,
                     encode_return(&thread->encoder, &thread->call, FORMAT_RETURN_RESULTS), ns))
        continue;
    thread->is_in_call = false;
}

static void note_step(step_list *steps, const struct trace_step *step)
{
    const struct trace_record *record = step->record;
    ARRAY_PUSH(steps, (step->returns ? record->return_ns : record->entry_ns) << 8 | record->kind);
    ARRAY_PUSH(steps, record->kind == TRACE_ENQUEUE ? record->enqueue.event : record->actor);
}

static struct trace *tail_with(void (*take_turn)(void *), struct tail_options options)
{
    char *error = NULL;
    options.run = &process.run;
    struct trace *trace = trace_tail(scratch_path(), &options, &error);
    assert_non_null(trace);
    trace_call_when_idle(trace, take_turn, NULL);
    return trace;
}

static step_list read_all(struct trace *trace)
{
    step_list steps = {0};
    for (struct trace_step step; trace_next(trace, &step);)
        note_step(&steps, &step);
    assert_null(trace_info(trace)->damage);
    assert_int_equal(trace_info(trace)->late_steps, 0);
    trace_close(trace);
    return steps;
}

static void act_at_random(void *context)
{
    (void)context;
    for (uint32_t left = random_below(&process.random, 40); left; left--) {
        struct thread *thread = &process.threads[random_below(&process.random, THREADS)];
        uint32_t choice = random_below(&process.random, 100);
        /* The first thread is slow to return, and so holds the others up. */
        if (thread->is_in_call && (thread != process.threads || choice < 2)) {
            leave(thread);
        } else if (!thread->is_in_call && choice < 2) {
            encode_end(&thread->encoder);
            *thread = (struct thread){0};
        } else if (choice < 10) {
            add_function();
        } else if (!thread->is_in_call) {
            enter(thread, (struct trace_record){.kind = choice % 2 ? TRACE_ENQUEUE : TRACE_FINISH});
        }
        process.now_ns += choice == 50 ? TRACE_LONG_WAIT_NS : choice;
    }
    process.run.has_ended = ++process.turns >= 300;
}

static void the_steps_are_those_of_the_finished_trace(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 10; seed++) {
        start_process(seed);
        step_list early = read_all(tail_with(act_at_random, (struct tail_options){0})),
                  late = read_all(open_trace(scratch_path()));
        assert_in_range(early.count, 2000, SIZE_MAX);
        assert_int_equal(early.count, late.count);
        assert_memory_equal(early.items, late.items, late.count * sizeof *late.items);
        ARRAY_FREE(&early);
        ARRAY_FREE(&late);
        end_process();
    }
}

static void count_turn(void *context)
{
    (void)context;
    process.turns++;
}

static void a_thread_that_waits_for_long_holds_up_no_other(void **state)
{
    (void)state;
    start_process(0);
    enter(&process.threads[0], (struct trace_record){.kind = TRACE_FINISH});
    enter(&process.threads[1], (struct trace_record){.kind = TRACE_FLUSH});
    leave(&process.threads[1]);
    struct trace *trace = tail_with(count_turn, (struct tail_options){.poll_ms = TAIL_POLL_MS});
    struct trace_step wait, step;
    assert_true(trace_next(trace, &wait));
    assert_true(trace_next(trace, &step));
    assert_true(trace_next(trace, &step));
    assert_int_equal(wait.record->return_ns, TRACE_NEVER);
    assert_true(step.returns && step.record->kind == TRACE_FLUSH);
    assert_in_range(process.turns * TAIL_POLL_MS, 1, 2500);
    leave(&process.threads[0]);
    assert_true(trace_next(trace, &step) && step.returns && step.record == wait.record);
    assert_int_equal(wait.record->return_ns, process.now_ns);
    /* Here a thread has been stopped between its stamp and its seal. */
    enter_at(&process.threads[2], (struct trace_record){.kind = TRACE_FLUSH}, 1);
    process.run.has_ended = true;
    assert_true(trace_next(trace, &step) && step.record->entry_ns == 1);
    assert_false(trace_next(trace, &step));
    assert_int_equal(trace_info(trace)->late_steps, 1);
    trace_close(trace);
    end_process();
}

static uint64_t most_on_disk;

/* As fast as the brake allows. */
static void flood(void *context)
{
    static char value[LARGE_VALUE];
    (void)context;
    uint64_t allowance = brake_allowance(process.file);
    while (process.header->size <= allowance && !process.run.has_ended) {
        enter(&process.threads[1],
              (struct trace_record){TRACE_SPECIALIZE, .specialize.value = {value, sizeof value}});
        leave(&process.threads[1]);
        process.run.has_ended = process.header->size > FILE_SIZE - 2 * LARGE_VALUE;
    }
    struct stat status;
    fstat(process.file, &status);
    if ((uint64_t)status.st_blocks * 512 > most_on_disk)
        most_on_disk = (uint64_t)status.st_blocks * 512;
    if (allowance == BRAKE_STOP && !process.header->stop) {
        FRAME_SET(process.header, stop_ns, process.now_ns + 1);
        FRAME_SET(process.header, stop, FORMAT_NO_ROOM);
    }
}

static enum trace_ending read_flood(void)
{
    struct trace *trace = tail_with(flood, (struct tail_options){.frees = true});
    struct trace_step step;
    uint64_t steps = 0;
    while (trace_next(trace, &step))
        steps++;
    assert_int_equal(steps, process.now_ns);
    assert_in_range(most_on_disk, 1, 52 << 20);
    enum trace_ending ending = trace_info(trace)->ending;
    trace_close(trace);
    assert_int_equal(brake_allowance(process.file), BRAKE_OFF);
    end_process();
    return ending;
}

static void what_has_been_read_is_freed(void **state)
{
    (void)state;
    start_process(0);
    assert_int_equal(read_flood(), TRACE_KILLED);
}

static void a_call_that_holds_all_up_stops_the_recording_before_the_disk_is_full(void **state)
{
    (void)state;
    start_process(0);
    enter(&process.threads[0],
          (struct trace_record){TRACE_ENQUEUE, .enqueue.command = TRACE_LAUNCH});
    assert_int_equal(read_flood(), TRACE_NO_ROOM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_steps_are_those_of_the_finished_trace),
        cmocka_unit_test(a_thread_that_waits_for_long_holds_up_no_other),
        cmocka_unit_test(what_has_been_read_is_freed),
        cmocka_unit_test(a_call_that_holds_all_up_stops_the_recording_before_the_disk_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
