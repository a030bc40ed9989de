#include "model/timeline.h"

#include <utlist.h>

static void move_to(struct lines *lines, struct line *line, struct line **list)
{
    if (line->list == list)
        return;
    if (line->list) {
        lines->finished_count -= line->list == &lines->finished;
        DL_DELETE(*line->list, line);
    }
    line->list = list;
    if (list) {
        lines->finished_count += list == &lines->finished;
        DL_APPEND(*list, line);
    }
}

static struct line *take(struct lines *lines, enum line_kind kind)
{
    struct line *line = lines->spare;
    if (!line) {
        line = NEW(struct line);
        ARRAY_PUSH(&lines->all, line);
    }
    line->kind = kind;
    return line;
}

struct line *lines_open(struct lines *lines, struct stamp previous, enum line_kind kind)
{
    struct line *line = stamp_is_retired(previous) ? take(lines, kind) : previous.line;
    move_to(lines, line, NULL);
    return line;
}

struct stamp lines_extend_chain(struct lines *lines, struct stamp previous, struct stamp place)
{
    if (!lines->spare && lines->all.count >= LINES_KEPT && place.line->chains &&
        place.line->chains != previous.line)
        lines_retire(lines, place.line->chains);
    struct stamp stamp = lines_advance(lines, previous, LINE_CHAIN, 0);
    struct line *chain = stamp.line;
    chain->lane = place.line;
    chain->last_in_lane = place.at;
    if (place.at <= place.line->completed)
        lines_finish(lines, chain);
    else
        move_to(lines, chain, &place.line->chains);
    return stamp;
}

void lines_note_completed(struct lines *lines, struct stamp stamp)
{
    struct line *line = stamp.line;
    if (line->kind == LINE_HOST || stamp.at <= line->completed)
        return;
    line->completed = stamp.at;
    if (line->ended < stamp.at)
        line->ended = stamp.at;
    while (line->chains && line->chains->last_in_lane <= stamp.at)
        lines_finish(lines, line->chains);
    if (line->completed == line->last)
        lines_finish(lines, line);
}

static void recycle(struct lines *lines, struct line *line)
{
    while (line->chains)
        recycle(lines, line->chains);
    line->floor = line->completed = line->ended = line->flushed = line->last;
    line->queue = NULL;
    line->lane = NULL;
    move_to(lines, line, &lines->spare);
}

void lines_finish(struct lines *lines, struct line *line)
{
    if (line->floor == line->last)
        return;
    move_to(lines, line, &lines->finished);
    if (lines->finished_count > LINES_KEPT_FINISHED)
        recycle(lines, lines->finished);
}

void lines_retire(struct lines *lines, struct line *line)
{
    if (line->floor == line->last)
        return;
    lines->retired_unfinished += line->kind != LINE_HOST && line->list != &lines->finished;
    recycle(lines, line);
}

void lines_free(struct lines *lines)
{
    ARRAY_FOREACH (line, &lines->all)
        free(*line);
    ARRAY_FREE(&lines->all);
}
