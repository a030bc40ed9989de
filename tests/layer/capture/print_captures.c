/* Prints a line for each launch of a trace: why it has no capture, or else its objects. Contents
 * are shown as the one word that fills them. */
#include "trace/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_object(const struct captured_object *object)
{
    const uint32_t *words = object->bytes;
    if (object->filter_mode)
        printf(" sampler:%d,%x,%x", object->is_normalized, object->addressing_mode, object->filter_mode);
    else if (!words)
        printf(" missing");
    else if (memcmp(words, words + 1, object->size - sizeof *words) != 0)
        printf(" %" PRIu64 ":mixed", object->size);
    else
        printf(" %" PRIu64 ":%" PRIu32, object->size, *words);
    if (object->channel_order)
        printf(",%x,%x", object->channel_order, object->channel_type);
}

int main(int count, char **arguments)
{
    char *error = NULL;
    struct trace *trace = count == 2 ? trace_open(arguments[1], &error) : NULL;
    if (!trace)
        return 1;
    for (struct trace_step step; trace_next(trace, &step);) {
        const struct trace_enqueue *enqueue = &step.record->enqueue;
        if (step.returns || step.record->kind != TRACE_ENQUEUE || enqueue->command_buffer ||
            (enqueue->command != TRACE_LAUNCH && enqueue->command != TRACE_RUN_COMMAND_BUFFER))
            continue;
        const struct capture *capture = trace_capture(trace, enqueue->capture);
        fputs(capture->absence ? capture->absence : "", stdout);
        ARRAY_FOREACH (object, &capture->objects)
            print_object(object);
        putchar('\n');
    }
    int status = trace_is_damaged(trace) ? 2 : 0;
    trace_close(trace);
    return status;
}
