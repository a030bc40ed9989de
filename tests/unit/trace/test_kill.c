/* A child writes a trace through a shared mapping, as the layer does, one instruction at a time.
 * What is on file after each is what a SIGKILL there would leave. */
#include "format/frame.h"
#include "reading.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNKS = 4, FILE_SIZE = (1 + CHUNKS) * FORMAT_ALIGNMENT, STEPS_OF_ROUND = 4, ROUNDS = 3 };

static void add_chunk(struct format_header *header, struct encoder *encoder, uint64_t start_ns)
{
    frame_reserve(header, FORMAT_ALIGNMENT);
    frame_add_chunk(header, encoder, (char *)header + header->size, FORMAT_ALIGNMENT, start_ns);
}

static void add_round(struct encoder *encoder, uint64_t ns)
{
    static const char long_value[200] = "a record whose size takes two bytes";
    struct trace_record call = {TRACE_SPECIALIZE, .actor = encoder->stream, .entry_ns = ns,
                                .return_ns = ns + 1,
                                .specialize.value = {long_value, sizeof long_value}};
    encode_entry(encoder, &call, 1);
    encode_return(encoder, &call, FORMAT_RETURN);
    for (size_t size = 4; size <= 8; size += 4) {
        struct encode_set set = {ns + size,
                                 encoder->stream,
                                 1,
                                 0,
                                 {9, 0, TRACE_ARG_VALUE, size, {"12345678", size == 8 ? 8 : 0}}};
        encode_short_set(encoder, &set);
        set.set.value.size = size;
        encode_short_set_done(encoder, &set.set);
    }
}

static void write_trace(struct format_header *header)
{
    struct encoder catalogue = {0}, first = {.stream = 1}, second = {.stream = 2};
    add_chunk(header, &catalogue, 0);
    encode_function(&catalogue, 1, "function");
    add_chunk(header, &first, 100);
    add_round(&first, 100);
    add_chunk(header, &second, 200);
    add_round(&second, 200);
    add_chunk(header, &first, 300);
    add_round(&first, 300);
    encode_end(&second);
    FRAME_SET(header, exited, true);
}

static struct format_header *map_new_trace(void)
{
    scratch_truncate(FILE_SIZE);
    int file = open(scratch_path(), O_RDWR | O_CLOEXEC);
    struct format_header *header =
        mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    *header = (struct format_header){.version = FORMAT_VERSION,
                                     .first_chunk = sizeof *header,
                                     .size = sizeof *header,
                                     .reach = FILE_SIZE,
                                     .stop_ns = TRACE_NEVER};
    memcpy(header->magic, FORMAT_MAGIC, sizeof header->magic);
    frame_seal_header(header);
    return header;
}

static void a_kill_at_any_instruction_is_no_damage(void **state)
{
    (void)state;
    struct format_header *header = map_new_trace();
    pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
            write_trace(header);
        _exit(0);
    }
    static char seen[FILE_SIZE];
    struct reading reading = {0};
    size_t steps = 0, states = 0;
    for (int status; waitpid(child, &status, 0) == child && WIFSTOPPED(status);) {
        if (memcmp(seen, header, FILE_SIZE) != 0) {
            memcpy(seen, header, FILE_SIZE);
            reading = read_scratch();
            assert_string_equal(reading.damage, "");
            assert_in_range(reading.entries + reading.returns, steps, steps + 1);
            steps = reading.entries + reading.returns;
            states++;
        }
        assert_int_equal(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL), 0);
    }
    if (!states)
        skip(); /* this machine does not let a process be traced */
    assert_int_equal(steps, STEPS_OF_ROUND * ROUNDS);
    assert_int_equal(reading.ending, TRACE_EXITED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kill_at_any_instruction_is_no_damage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
