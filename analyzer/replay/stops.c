#include "replay/stops.h"

#include "base/sorted.h"
#include "trace/names.h"

enum { RECENT_CALLS = 1 << 16 };

struct recent_calls {
    struct namer *namer;
    uint64_t count;
    struct recent_call {
        uint64_t time_ns;
        uint32_t thread;
        struct call_name name;
    } ring[RECENT_CALLS];
};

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
        if (calls[i].time_ns && !verdict->findings.items[i].stop)
            ARRAY_PUSH(&questions, &calls[i]);
    }
    names_find(trace_path, questions.items, questions.count);
    for (size_t i = 0; i < count; i++) {
        struct finding *finding = &verdict->findings.items[i];
        if (calls[i].name.occurrence)
            finding->stop = arena_text(&finding->arena, schedule_name_text(calls[i].name).text);
    }
    ARRAY_FREE(&questions);
    free(calls);
}

struct recent_calls *recent_calls_new(struct trace *trace)
{
    struct recent_calls *recent = NEW(struct recent_calls);
    recent->namer = namer_new(trace);
    return recent;
}

static const struct recent_call *find_recent(const struct recent_calls *recent,
                                             struct named_call call)
{
    size_t next = recent->count % RECENT_CALLS;
    /* Each of the ring's two parts is in order of time. */
    const struct recent_call *parts[] = {recent->ring, recent->ring + next};
    const size_t counts[] = {next, recent->count < RECENT_CALLS ? 0 : RECENT_CALLS - next};
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        for (size_t i = COUNT_BELOW(parts[part], counts[part], time_ns, call.time_ns);
             i < counts[part] && parts[part][i].time_ns == call.time_ns; i++)
            if (parts[part][i].thread == call.thread)
                return &parts[part][i];
    return NULL;
}

static void name_findings(const struct recent_calls *recent, struct verdict *verdict)
{
    ARRAY_FOREACH (finding, &verdict->findings) {
        const struct recent_call *call =
            finding->stop ? NULL : find_recent(recent, last_call(finding));
        if (call)
            finding->stop = arena_text(&finding->arena, schedule_name_text(call->name).text);
    }
}

void recent_calls_take(struct recent_calls *recent, const struct trace_record *record,
                       struct verdict *so_far)
{
    struct call_name name = namer_take(recent->namer, record);
    if (!name.occurrence)
        return;
    recent->ring[recent->count++ % RECENT_CALLS] =
        (struct recent_call){record->entry_ns, record->thread, name};
    if (recent->count % (RECENT_CALLS / 4) == 0)
        name_findings(recent, so_far);
}

void recent_calls_finish(struct recent_calls *recent, struct verdict *verdict)
{
    name_findings(recent, verdict);
    namer_free(recent->namer);
    free(recent);
}
