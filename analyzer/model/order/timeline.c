#include "model/order/timeline.h"

#include <utlist.h>

static void move_to(struct timelines *timelines, struct timeline *timeline, struct timeline **list)
{
    if (timeline->list == list)
        return;
    if (timeline->list) {
        timelines->finished_count -= timeline->list == &timelines->finished;
        timelines->unused_count -= timeline->list == &timelines->unused;
        DL_DELETE(*timeline->list, timeline);
    }
    timeline->list = list;
    if (list) {
        timelines->finished_count += list == &timelines->finished;
        timelines->unused_count += list == &timelines->unused;
        DL_APPEND(*list, timeline);
    }
}

static struct timeline *take(struct timelines *timelines, enum timeline_kind kind)
{
    struct timeline *timeline = timelines->unused;
    if (!timeline) {
        timeline = NEW(struct timeline);
        timeline->number = (uint32_t)timelines->all.count;
        ARRAY_PUSH(&timelines->all, timeline);
    }
    INVARIANT(timeline->floor == timeline->last && !timeline->chains);
    timeline->kind = kind;
    return timeline;
}

struct timeline *timelines_open(struct timelines *timelines, struct stamp previous,
                                enum timeline_kind kind)
{
    struct timeline *timeline =
        stamp_is_retired(previous) ? take(timelines, kind) : previous.timeline;
    move_to(timelines, timeline, NULL);
    return timeline;
}

struct stamp timelines_extend_chain(struct timelines *timelines, struct stamp previous,
                                    struct stamp place)
{
    INVARIANT(place.timeline->kind == TIMELINE_QUEUE);
    if (!timelines->unused && timelines->all.count >= TIMELINES_KEPT && place.timeline->chains &&
        place.timeline->chains != previous.timeline)
        timelines_retire(timelines, place.timeline->chains);
    struct stamp stamp = timelines_advance(timelines, previous, TIMELINE_CHAIN, 0);
    struct timeline *chain = stamp.timeline;
    chain->lane = place.timeline;
    chain->last_in_lane = place.at;
    if (place.at <= place.timeline->completed)
        timelines_finish(timelines, chain);
    else
        move_to(timelines, chain, &place.timeline->chains);
    return stamp;
}

void timelines_note_completed(struct timelines *timelines, struct stamp stamp)
{
    struct timeline *timeline = stamp.timeline;
    if (timeline->kind == TIMELINE_HOST || stamp.at <= timeline->completed)
        return;
    INVARIANT(stamp.at <= timeline->last);
    timeline->completed = stamp.at;
    if (timeline->ended < stamp.at)
        timeline->ended = stamp.at;
    while (timeline->chains && timeline->chains->last_in_lane <= stamp.at)
        timelines_finish(timelines, timeline->chains);
    if (timeline->completed == timeline->last)
        timelines_finish(timelines, timeline);
}

static void recycle(struct timelines *timelines, struct timeline *timeline)
{
    while (timeline->chains)
        recycle(timelines, timeline->chains);
    timeline->floor = timeline->completed = timeline->ended = timeline->flushed = timeline->last;
    timeline->queue = NULL;
    timeline->lane = NULL;
    move_to(timelines, timeline, &timelines->unused);
    if (++timelines->retired_in_era > timelines_in_use(timelines) / 8) {
        timelines->era++;
        timelines->retired_in_era = 0;
    }
}

void timelines_finish(struct timelines *timelines, struct timeline *timeline)
{
    if (timeline->floor == timeline->last)
        return;
    move_to(timelines, timeline, &timelines->finished);
    if (timelines->finished_count > TIMELINES_KEPT_FINISHED)
        recycle(timelines, timelines->finished);
}

void timelines_retire(struct timelines *timelines, struct timeline *timeline)
{
    if (timeline->floor == timeline->last)
        return;
    timelines->retired_unfinished +=
        timeline->kind != TIMELINE_HOST && timeline->list != &timelines->finished;
    recycle(timelines, timeline);
}

void timelines_free(struct timelines *timelines)
{
    ARRAY_FOREACH (timeline, &timelines->all)
        free(*timeline);
    ARRAY_FREE(&timelines->all);
}
