#include "target.h"

#include "base/alloc.h"
#include "replay/analysis.h"
#include "trace/describe.h"

#include <clrace/capture.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t fuzz_finding_count, fuzz_step_count, fuzz_capture_count;

static struct trace *open_quietly(const char *path)
{
    char *error = NULL;
    struct trace *trace = trace_open(path, &error);
    free(error);
    return trace;
}

static void describe_all(struct trace *trace)
{
    FILE *nowhere = fopen("/dev/null", "we");
    for (struct trace_step step; trace_next(trace, &step); fuzz_step_count++)
        if (!step.returns)
            trace_describe(nowhere, step.record);
    fclose(nowhere);
}

static bool begins_with(const uint8_t *data, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

static void write_resealed(int file, const uint8_t *data, size_t size,
                           void (*reseal)(void *, size_t))
{
    void *copy = alloc_copy(data, size);
    reseal(copy, size);
    if (write(file, copy, size) != (ssize_t)size)
        abort();
    free(copy);
}

static void read_data_file(const char *path)
{
    struct capture_file data = {.path = alloc_string(path)};
    fuzz_capture_count += !capture_file_read(&data, CAPTURE_FIRST_OFFSET)->absence;
    capture_file_close(&data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("trace", 0);
    char *path = alloc_format("/proc/self/fd/%d", file);
    bool is_file = begins_with(data, size, FORMAT_MAGIC);
    if (is_file) {
        write_resealed(file, data, size, reseal_trace);
    } else if (begins_with(data, size, CAPTURE_MAGIC)) {
        write_resealed(file, data, size, reseal_data);
        read_data_file(path);
    } else {
        generate_trace(path, data, size);
    }
    struct trace *trace = is_file ? open_quietly(path) : NULL;
    if (trace) {
        describe_all(trace);
        trace_close(trace);
    }
    if ((trace = open_quietly(path))) {
        struct analysis_options options = {0};
        struct verdict verdict = analysis_run(trace, &options);
        fuzz_finding_count += verdict.findings.count;
        verdict_free(&verdict);
        trace_close(trace);
    }
    free(path);
    close(file);
    return 0;
}
