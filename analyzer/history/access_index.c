#include "history/access_index.h"

#include <utlist.h>

enum { MAX_FOLDS = 16, MAX_BANDS_SEARCHED_APART = 4 };

/* Its accesses span at most 1 << level rows, and a band has that many. An access's key is the range
 * of its columns in a row whose number is that of the band where it begins. */
struct fold {
    uint64_t pitch;
    unsigned level;
    struct span_tree *tree;
    struct fold *next;
};

struct columns {
    uint64_t first, end;
};

/* False if the bytes run past the end of a row. */
static bool find_columns(const struct region *region, uint64_t pitch, struct columns *columns)
{
    uint64_t first = region->start % pitch, end = first + region->size;
    for (uint32_t k = 0; k < region->stride_count; k++)
        if (region->strides[k].stride % pitch)
            end += region->strides[k].stride * (region->strides[k].count - 1);
    if (end <= pitch)
        *columns = (struct columns){first, end};
    return end <= pitch;
}

static struct fold *fold_for(struct access_index *index, uint64_t pitch, unsigned level)
{
    size_t count = 0;
    struct fold *empty = NULL;
    for (struct fold *fold = index->folds; fold; fold = fold->next, count++) {
        if (fold->pitch == pitch && fold->level == level)
            return fold;
        if (!fold->tree)
            empty = fold;
    }
    if (!empty && count == MAX_FOLDS)
        return NULL;
    if (!empty) {
        empty = NEW(struct fold);
        LL_PREPEND(index->folds, empty);
    }
    empty->pitch = pitch;
    empty->level = level;
    return empty;
}

static void choose_fold(struct access_index *index, struct access *access)
{
    struct strided *strided = access->strided;
    for (uint32_t k = 0; k < strided->region.stride_count && !strided->fold; k++) {
        uint64_t pitch = strided->region.strides[k].stride;
        struct columns columns;
        if (pitch < 2 || !find_columns(&strided->region, pitch, &columns))
            continue;
        uint64_t top = access->span.first / pitch,
                 further_rows = (access->span.end - 1) / pitch - top;
        unsigned level = further_rows ? 64 - (unsigned)__builtin_clzll(further_rows) : 0;
        uint64_t band = (top >> level) * pitch;
        strided->key =
            (struct span){band + columns.first, band + columns.end, access->span.position};
        strided->access = access;
        strided->fold = fold_for(index, pitch, level);
    }
}

static struct fold *fold_of(const struct access *access)
{
    return access->strided ? access->strided->fold : NULL;
}

static struct access *access_with(struct span *span, bool is_key)
{
    return is_key ? CONTAINER_OF(span, struct strided, key)->access
                  : CONTAINER_OF(span, struct access, span);
}

struct twin_search {
    const struct span *fresh;
    bool is_folded;
    struct touch touch;
    unsigned visits;
    struct access *found;
};

static bool visit_twin(void *context, struct span *span)
{
    enum { MAX_VISITS = 16 };
    struct twin_search *search = context;
    struct access *access = access_with(span, search->is_folded);
    if (span != search->fresh && access_yields_to(access, &search->touch, false)) {
        search->found = access;
        return false;
    }
    return span->first == search->fresh->first && ++search->visits < MAX_VISITS;
}

struct access *access_index_insert(struct access_index *index, struct access *access, bool may_fold)
{
    INVARIANT(!access->needs_footprint && !fold_of(access));
    if (may_fold && access->strided)
        choose_fold(index, access);
    struct fold *fold = fold_of(access);
    struct span_tree **tree = fold ? &fold->tree : &index->by_hull;
    struct span *span = fold ? &access->strided->key : &access->span;
    if (!span_insert(tree, span))
        return NULL;
    struct twin_search twin = {.fresh = span, .is_folded = fold};
    access_read(access, &twin.touch);
    span_search(*tree, &(struct span_search){span->first, span->first + 1, 0, visit_twin, &twin});
    return twin.found;
}

void access_index_remove(struct access_index *index, const struct access *access)
{
    struct fold *fold = fold_of(access);
    if (fold)
        span_remove(&fold->tree, &access->strided->key);
    else
        span_remove(&index->by_hull, &access->span);
}

void access_index_remove_up_to(struct access_index *index, uint64_t position)
{
    span_remove_up_to(&index->by_hull, position);
    for (struct fold **link = &index->folds; *link;) {
        struct fold *fold = *link;
        span_remove_up_to(&fold->tree, position);
        if (fold->tree) {
            link = &fold->next;
        } else {
            *link = fold->next;
            free(fold);
        }
    }
}

static bool visit_hull(void *context, struct span *span)
{
    const struct index_search *search = context;
    return search->visit(search->context, access_with(span, false));
}

static bool visit_key(void *context, struct span *span)
{
    const struct index_search *search = context;
    struct access *access = access_with(span, true);
    return access->span.end <= search->first || search->end <= access->span.first ||
           search->visit(search->context, access);
}

static bool search_fold(const struct fold *fold, const struct index_search *search)
{
    uint64_t pitch = fold->pitch, above = (UINT64_C(1) << fold->level) - 1;
    uint64_t top = search->first / pitch, bottom = (search->end - 1) / pitch;
    uint64_t first_band = (top > above ? top - above : 0) >> fold->level;
    uint64_t last_band = bottom >> fold->level;
    struct columns columns = {0, pitch};
    if (search->bytes)
        find_columns(search->bytes, pitch, &columns);
    uint64_t further =
        last_band - first_band < MAX_BANDS_SEARCHED_APART ? 0 : last_band - first_band;
    for (uint64_t band = first_band; band <= last_band; band += further + 1)
        if (!span_search(fold->tree,
                         &(struct span_search){band * pitch + columns.first,
                                               (band + further) * pitch + columns.end,
                                               search->after, visit_key, (void *)search}))
            return false;
    return true;
}

void access_index_search(const struct access_index *index, const struct index_search *search)
{
    bool goes_on =
        span_search(index->by_hull, &(struct span_search){search->first, search->end, search->after,
                                                          visit_hull, (void *)search});
    for (const struct fold *fold = index->folds; fold && goes_on && search->first < search->end;
         fold = fold->next)
        goes_on = search_fold(fold, search);
}
