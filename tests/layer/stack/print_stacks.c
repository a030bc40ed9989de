/* Prints the return addresses above the caller of each clFinish in a trace. */
#include "trace/trace.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    char *error = NULL;
    struct trace *trace = argc == 2 ? trace_open(argv[1], &error) : NULL;
    if (!trace) {
        fprintf(stderr, "%s\n", error ? error : "usage: print_stacks TRACE");
        return 1;
    }
    for (struct trace_step step; trace_next(trace, &step);) {
        if (step.returns || step.record->kind != TRACE_FINISH)
            continue;
        const struct trace_stack *stack = trace_stack(trace, step.record->stack);
        for (size_t i = 1; i < stack->count; i++)
            printf(" %#" PRIx64, stack->frames[i].module->bias + stack->frames[i].offset);
        putchar('\n');
    }
    trace_close(trace);
    return 0;
}
