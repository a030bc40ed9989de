#include "target.h"

#include "base/alloc.h"
#include "replay/analysis.h"
#include "trace/describe.h"

#include <clrace/format.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t fuzz_finding_count;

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
    for (struct trace_step step; trace_next(trace, &step);)
        if (!step.returns)
            trace_describe(nowhere, step.record);
    fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("trace", 0);
    char *path = alloc_format("/proc/self/fd/%d", file);
    bool is_file =
        size >= strlen(FORMAT_MAGIC) && memcmp(data, FORMAT_MAGIC, strlen(FORMAT_MAGIC)) == 0;
    if (!is_file)
        generate_trace(path, data, size);
    else if (write(file, data, size) != (ssize_t)size)
        abort();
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
