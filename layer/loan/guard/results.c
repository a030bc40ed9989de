#include "loan/guard/results.h"

#include "loan/guard/watchpoints.h"

enum { SAMPLES = 256, SAMPLE_SIZE = 1024, SAMPLED_SIZE = SAMPLES * SAMPLE_SIZE, PROBE_SIZE = 256 };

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

/* They are spread evenly from the first byte to the last. 0 if it cannot be read. */
static uint32_t probe(const struct area *area, size_t index)
{
    uint64_t size = area->size < PROBE_SIZE ? area->size : PROBE_SIZE;
    struct area part =
        area_of_range(area->start + (area->size - size) * index / (PROBES - 1), size);
    return (uint32_t)protection_digest(&part, false);
}

void results_remember(struct guard *guard)
{
    if (guard->needs_change)
        guard->digest = digest_of_samples(guard);
    for (size_t i = 0; guard->needs_proof && i < PROBES; i++)
        guard->probes[i] = probe(&guard->area, i);
}

bool results_have_changed(const struct guard *guard)
{
    return digest_of_samples(guard) != guard->digest;
}

bool results_have_changed_throughout(const struct guard *guard)
{
    for (size_t i = 0; i < PROBES; i++) {
        uint32_t now = probe(&guard->area, i);
        if (!now || !guard->probes[i] || now == guard->probes[i])
            return false;
    }
    return true;
}

uint64_t results_digest_words(const struct guard *guard)
{
    struct watch watches[WATCHPOINTS];
    uint64_t digest = 0;
    for (size_t i = watchpoints_choose(&guard->area, true, watches); i-- > 0;) {
        struct area word = area_of_range(watches[i].address, watches[i].size);
        digest = digest * 31 + protection_digest(&word, false);
    }
    return digest;
}
