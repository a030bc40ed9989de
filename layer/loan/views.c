#include "loan/views.h"

#include <stddef.h>

enum { MOST_VIEWS = 1024 };

static struct view views[MOST_VIEWS];
static size_t count;
static bool has_overflowed;

bool views_have_overflowed(void)
{
    return has_overflowed;
}

void views_open(struct view view)
{
    has_overflowed |= count == MOST_VIEWS;
    if (!has_overflowed)
        views[count++] = view;
}

/* Of several with one pointer, an unmap may end any, so it leaves the one that allows most. */
bool views_close(uint64_t object, uint64_t start, struct view *closed)
{
    struct view *found = NULL;
    for (struct view *view = views; view < views + count; view++) {
        if (view->object != object || view->start != start)
            continue;
        if (found) {
            view->end = view->end > found->end ? view->end : found->end;
            view->writes |= found->writes;
        } else {
            found = view;
        }
    }
    if (!found)
        return false;
    *closed = *found;
    *found = views[--count];
    return true;
}

void views_forget_object(uint64_t object)
{
    for (size_t i = count; i-- > 0;)
        if (views[i].object == object)
            views[i] = views[--count];
}

bool views_overlap(uint64_t start, uint64_t end, bool only_writing)
{
    for (const struct view *view = views; view < views + count; view++)
        if (view->start < end && start < view->end && (view->writes || !only_writing))
            return true;
    return has_overflowed;
}

void views_after_fork(void)
{
    count = 0;
}
