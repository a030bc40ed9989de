#include "reading.h"

#include "trace/describe.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static int scratch_file(void)
{
    static int file;
    if (!file)
        file = memfd_create("trace", 0);
    return file;
}

const char *scratch_path(void)
{
    static char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", scratch_file());
    return path;
}

size_t scratch_size(void)
{
    return (size_t)lseek(scratch_file(), 0, SEEK_END);
}

void scratch_read(void *bytes, size_t size, uint64_t offset)
{
    assert_int_equal(pread(scratch_file(), bytes, size, (off_t)offset), size);
}

void scratch_patch(const void *bytes, size_t size, uint64_t offset)
{
    assert_int_equal(pwrite(scratch_file(), bytes, size, (off_t)offset), size);
}

void scratch_truncate(size_t size)
{
    assert_int_equal(ftruncate(scratch_file(), (off_t)size), 0);
}

void scratch_copy(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    scratch_truncate(0);
    lseek(scratch_file(), 0, SEEK_SET);
    assert_true(sendfile(scratch_file(), file, NULL, INT32_MAX) > 0);
    close(file);
}

struct trace *open_trace(const char *path)
{
    char *error = NULL;
    struct trace *trace = trace_open(path, &error);
    if (!trace)
        fail_msg("%s", error);
    return trace;
}

struct reading read_scratch(void)
{
    struct reading reading = {0};
    struct trace *trace = open_trace(scratch_path());
    FILE *nowhere = fopen("/dev/null", "we");
    for (struct trace_step step; trace_next(trace, &step);) {
        uint64_t time_ns = step.returns ? step.record->return_ns : step.record->entry_ns;
        assert_in_range(time_ns, reading.last_ns, TRACE_NEVER - 1);
        reading.last_ns = time_ns;
        reading.returns += step.returns;
        reading.entries += !step.returns;
        if (!step.returns)
            trace_describe(nowhere, step.record);
    }
    fclose(nowhere);
    const struct trace_info *info = trace_info(trace);
    reading.ending = info->ending;
    assert_true((info->ending == TRACE_DAMAGED) == (info->damage != NULL));
    snprintf(reading.damage, sizeof reading.damage, "%s", info->damage ? info->damage : "");
    trace_close(trace);
    return reading;
}

void add_finish(struct trace_writer *writer, uint32_t actor, uint64_t entry_ns, uint64_t return_ns)
{
    writer_add(writer, &(struct trace_record){TRACE_FINISH, actor, "clFinish", 100 + actor, 0,
                                              entry_ns, return_ns, .queue = entry_ns});
}

void write_turns(uint32_t calls)
{
    struct trace_writer *writer = writer_open(scratch_path());
    for (uint32_t i = 1; i <= calls; i++)
        add_finish(writer, 1 + i % (i < calls / 2 ? 2 : 3), UINT64_C(10) * i, UINT64_C(10) * i + 5);
    writer_close(writer);
}
