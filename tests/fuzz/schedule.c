/* Any bytes are refused at a place within them, or give steps that are read alike when written
 * again. */
#include "cli/prove/trial.h"
#include "target.h"

size_t fuzz_finding_count; /* here, the steps that were read */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct schedule_step steps[SCHEDULE_MOST_STEPS];
    char *text = alloc_format("%.*s", (int)size, size ? (const char *)data : "");
    const char *in_stop = text, *rest = text;
    size_t count;
    schedule_parse_stop(&in_stop, &(struct call_name){0});
    bool is_read = !schedule_parse(&rest, steps, &count);
    if (rest > text + strlen(text) || in_stop > text + strlen(text) || (is_read && *rest))
        abort();
    free(text);
    if (!is_read)
        return 0;
    fuzz_finding_count += count;
    char *first = trial_schedule(steps, count);
    rest = first;
    if (schedule_parse(&rest, steps, &count))
        abort();
    char *second = trial_schedule(steps, count);
    if (strcmp(first, second) != 0)
        abort();
    free(first);
    free(second);
    return 0;
}
