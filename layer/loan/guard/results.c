#include "loan/guard/results.h"

enum { SAMPLES = 256, SAMPLE_SIZE = 1024, SAMPLED_SIZE = SAMPLES * SAMPLE_SIZE };

bool results_exceed_sample(const struct guard *guard)
{
    return guard->area.size > SAMPLED_SIZE;
}

/* Enough of a large area to show that a kernel has written to it. */
static uint64_t digest_of_samples(const struct guard *guard)
{
    const struct area *area = &guard->area;
    struct area samples = {area->start,
                           SAMPLED_SIZE,
                           SAMPLE_SIZE,
                           SAMPLES,
                           (area->size - SAMPLE_SIZE) / (SAMPLES - 1),
                           0};
    return protection_digest(results_exceed_sample(guard) ? &samples : area, false);
}

void results_remember(struct guard *guard)
{
    if (guard->needs_change)
        guard->digest = digest_of_samples(guard);
}

bool results_have_changed(const struct guard *guard)
{
    return digest_of_samples(guard) != guard->digest;
}
