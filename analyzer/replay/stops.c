#include "replay/stops.h"

#include "trace/names.h"

/* At the latest of its calls, all that the finding is about has been set in motion. */
static struct named_call last_call(const struct finding *finding)
{
    struct named_call call = {0};
    ARRAY_FOREACH (site, &finding->sites)
        if (site_is_call(site) && site->time_ns > call.time_ns)
            call = (struct named_call){.thread = site->thread, .time_ns = site->time_ns};
    return call;
}

void stops_add(struct verdict *verdict, const char *trace_path)
{
    size_t count = verdict->findings.count;
    struct named_call *calls = alloc_zeroed(count, sizeof *calls);
    ARRAY(struct named_call *) questions = {0};
    for (size_t i = 0; i < count; i++) {
        calls[i] = last_call(&verdict->findings.items[i]);
        if (calls[i].time_ns)
            ARRAY_PUSH(&questions, &calls[i]);
    }
    names_find(trace_path, questions.items, questions.count);
    for (size_t i = 0; i < count; i++) {
        struct finding *finding = &verdict->findings.items[i];
        if (calls[i].name.occurrence)
            finding->stop = arena_keep(&finding->arena, names_text(calls[i].name));
    }
    ARRAY_FREE(&questions);
    free(calls);
}
