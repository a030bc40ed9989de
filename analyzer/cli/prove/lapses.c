#include "cli/prove/lapses.h"

#include "base/sorted.h"
#include "cli/prove/holds.h"

static int compare_lapses(const void *left, const void *right)
{
    const struct lapse *a = left, *b = right;
    return COMPARE_KEYS((a->pid, a->kind, a->name.site, a->name.thread, a->name.occurrence),
                        (b->pid, b->kind, b->name.site, b->name.thread, b->name.occurrence));
}

static int compare_ends(const void *left, const void *right)
{
    const struct lapse_end *a = left, *b = right;
    return COMPARE_KEYS((a->pid, a->time_ns), (b->pid, b->time_ns));
}

static struct lapse lapse_of(const struct trial *trial, const struct step_report *report)
{
    const struct schedule_step *step = &trial->steps[report->news.step];
    struct lapse lapse = {report->pid, step->kind, step->calls[0],
                          .begin_ns = report->news.begin_ns};
    lapse.name.thread = report->news.thread;
    lapse.name.occurrence = report->news.occurrence;
    return lapse;
}

static struct lapse *find(const struct lapses *lapses, struct lapse key)
{
    return lapses->list.count
               ? bsearch(&key, lapses->list.items, lapses->list.count, sizeof key, compare_lapses)
               : NULL;
}

/* Steps for all threads count the calls of all from the first on, and a trace counts each thread's.
 */
static void count_by_thread(struct lapses *lapses)
{
    ARRAY_FOREACH (lapse, &lapses->list) {
        bool follows = lapse > lapses->list.items && lapse[-1].pid == lapse->pid &&
                       lapse[-1].kind == lapse->kind &&
                       naming_is_same_place(lapse[-1].name, lapse->name);
        lapse->name.occurrence = follows ? lapse[-1].name.occurrence + 1 : 1;
    }
}

struct lapses lapses_of(const struct trial *trial)
{
    struct lapses lapses = {0};
    ARRAY_FOREACH (report, &trial->intervals)
        if (report->news.kind == NEWS_DELAYING)
            ARRAY_PUSH(&lapses.list, lapse_of(trial, report));
    if (lapses.list.count)
        qsort(lapses.list.items, lapses.list.count, sizeof(struct lapse), compare_lapses);
    ARRAY_FOREACH (report, &trial->intervals) {
        const struct schedule_news *news = &report->news;
        struct lapse *lapse = find(&lapses, lapse_of(trial, report));
        if (!lapse || news->kind == NEWS_DELAYING)
            continue;
        ARRAY_PUSH(&lapses.ends, (struct lapse_end){report->pid, news->end_ns});
        lapse->has_resumed = true;
        if (lapse->kind == STEP_HIDE && news->kind != NEWS_REVEALED)
            continue;
        lapse->last_begin_ns = news->begin_ns;
        lapse->end_ns = news->end_ns;
        lapse->is_foreign = news->is_foreign;
    }
    if (lapses.ends.count)
        qsort(lapses.ends.items, lapses.ends.count, sizeof(struct lapse_end), compare_ends);
    if (trial->steps->calls[0].thread == SCHEDULE_THREAD_ALL)
        count_by_thread(&lapses);
    ARRAY_FOREACH (lapse, &lapses.list)
        if (!lapse->has_resumed)
            ARRAY_PUSH(&lapses.cut, *lapse);
    return lapses;
}

const struct lapse *lapses_find(const struct lapses *lapses, const struct pair *pair,
                                struct call_name name)
{
    return find(lapses,
                (struct lapse){(uint32_t)pair->process, holds_kind_for(pair->rule), .name = name});
}

uint64_t lapses_lag_ns(const struct lapses *lapses, uint32_t pid, uint64_t time_ns)
{
    const struct lapse_end *ends = lapses->ends.items;
    size_t first = COUNT_BELOW(ends, lapses->ends.count, pid, pid);
    size_t count = COUNT_BELOW(ends, lapses->ends.count, pid, (uint64_t)pid + 1) - first;
    size_t before = COUNT_BELOW(ends + first, count, time_ns, time_ns + 1);
    return before ? time_ns - ends[first + before - 1].time_ns : time_ns;
}

void lapses_free(struct lapses *lapses)
{
    ARRAY_FREE(&lapses->list);
    ARRAY_FREE(&lapses->ends);
    ARRAY_FREE(&lapses->cut);
}
