#include "rules/mappings.h"

#include <utlist.h>

enum {
    MAX_MAPPINGS = 1 << 16,
    KEPT_COMPLETED_PER_OBJECT = 16,
    /* How many closed mappings, or open ones with one pointer, a map or unmap looks at. */
    LOOKED_AT = 64
};

/* A search can skip the spans of the lower position. */
enum { LOW = 1, HIGH = 2 };

struct root_mappings {
    struct span_tree *trees[MAPPING_KEYS];
    struct mapping *closed;
    size_t open_count, closed_count;
    bool unmaps_are_serial; /* each of the closed follows the one before */
};

static struct root_mappings *root_of(const struct mapping *mapping)
{
    return mapping->touch.memory->root->mappings;
}

static void add_span(struct mapping *mapping, enum mapping_key key, struct span span)
{
    mapping->spans[key] = span;
    span_insert(&root_of(mapping)->trees[key], &mapping->spans[key]);
}

static void remove_span(struct mapping *mapping, enum mapping_key key)
{
    span_remove(&root_of(mapping)->trees[key], &mapping->spans[key]);
}

static void take_from_open(struct mapping *mapping)
{
    for (enum mapping_key key = 0; key < MAPPING_KEYS; key++)
        remove_span(mapping, key);
    root_of(mapping)->open_count--;
}

static void discard(struct mappings *mappings, struct mapping *mapping)
{
    struct root_mappings *root = root_of(mapping);
    if (mapping->unmap) {
        remove_span(mapping, MAPPING_POINTER);
        DL_DELETE(root->closed, mapping);
        root->closed_count--;
    } else {
        take_from_open(mapping);
    }
    if (root->open_count + root->closed_count == 0) {
        mapping->touch.memory->root->mappings = NULL;
        free(root);
    }
    g_hash_table_remove(mappings->unstarted, mapping->touch.command);
    g_hash_table_remove(mappings->unstarted, mapping->unmap);
    DL_DELETE2(mappings->oldest, mapping, any_prev, any_next);
    mappings->count--;
    command_drop(mapping->touch.command);
    command_drop(mapping->unmap);
    memory_drop(mapping->touch.memory);
    free(mapping);
}

size_t mappings_count_open(const struct memory *memory)
{
    return memory->root->mappings ? memory->root->mappings->open_count : 0;
}

struct mapping_walk {
    enum mapping_key key;
    mapping_visitor *visit;
    void *context;
};

static bool visit_span(void *context, struct span *span)
{
    const struct mapping_walk *walk = context;
    return walk->visit(walk->context, CONTAINER_OF(span - walk->key, struct mapping, spans));
}

static bool visit_tree(const struct memory *memory, struct mapping_walk walk, uint64_t first,
                       uint64_t end, bool only_high)
{
    const struct root_mappings *root = memory->root->mappings;
    return !root ||
           span_search(root->trees[walk.key],
                       &(struct span_search){first, end, only_high ? LOW : 0, visit_span, &walk});
}

bool mappings_visit_open(const struct memory *memory, enum mapping_key key, uint64_t first,
                         uint64_t end, bool only_writing, mapping_visitor *visit, void *context)
{
    return visit_tree(memory, (struct mapping_walk){key, visit, context}, first, end,
                      only_writing || key == MAPPING_POINTER);
}

bool mappings_visit_pointer(const struct memory *memory, uint64_t pointer, mapping_visitor *visit,
                            void *context)
{
    return visit_tree(memory, (struct mapping_walk){MAPPING_POINTER, visit, context}, pointer,
                      pointer + 1, false);
}

static struct mapping *closed_before(const struct root_mappings *root,
                                     const struct mapping *mapping)
{
    if (!root || !root->closed)
        return NULL;
    return !mapping ? root->closed->prev : mapping == root->closed ? NULL : mapping->prev;
}

bool mappings_visit_closing(const struct memory *memory, struct viewpoint viewpoint,
                            mapping_visitor *visit, void *context)
{
    const struct root_mappings *root = memory->root->mappings;
    for (struct mapping *mapping = NULL; (mapping = closed_before(root, mapping));) {
        bool is_known = command_is_known(mapping->unmap, viewpoint);
        if (is_known && root->unmaps_are_serial)
            break;
        if (!is_known && !visit(context, mapping))
            return false;
    }
    return true;
}

static void take_results(struct mapping *mapping, const struct trace_record *record)
{
    const struct memory *memory = mapping->touch.memory;
    mapping->pointer = record->enqueue.mapped_pointer;
    if (memory_is_allocation(memory))
        mapping->pointer = memory->object.address + mapping->touch.region.start;
    else
        mapping->view = layout_mapped_view(&record->enqueue, memory->image.pixel_size);
    mapping->return_ns = record->return_ns;
    add_span(mapping, MAPPING_POINTER, (struct span){mapping->pointer, mapping->pointer + 1, HIGH});
}

static void open_mapping(struct mappings *mappings, struct findings *findings,
                         const struct trace_record *record, const struct event *event,
                         const struct operand *operand)
{
    if (mappings->count == MAX_MAPPINGS) {
        const struct command *unmap = mappings->oldest->unmap;
        if (!unmap || !command_has_ended(unmap))
            findings_add_gap(
                findings, (struct gap){.reason = "too many mappings were open to follow them all",
                                       .unit = "command",
                                       .count = 1,
                                       .rules = RULE_BIT(RULE_MAPPED_ACCESS)});
        discard(mappings, mappings->oldest);
    }
    struct memory *memory = operand->memory;
    struct mapping *mapping = NEW(struct mapping);
    mapping->touch = (struct touch){.command = command_share(event->command),
                                    .memory = memory_share(memory),
                                    .region = operand->region,
                                    .use = operand->uses,
                                    .argument = NO_ARGUMENT};
    if (!memory->root->mappings)
        memory->root->mappings = NEW(struct root_mappings);
    root_of(mapping)->open_count++;
    uint64_t position = touch_writes(&mapping->touch) ? HIGH : LOW;
    add_span(mapping, MAPPING_BYTES,
             (struct span){operand->region.start, region_end(&operand->region), position});
    add_span(mapping, MAPPING_OBJECT,
             (struct span){memory->offset, memory->offset + memory->size, position});
    take_results(mapping, record);
    DL_APPEND2(mappings->oldest, mapping, any_prev, any_next);
    mappings->count++;
    if (!mappings->unstarted)
        mappings->unstarted = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(mappings->unstarted, event->command, mapping);
}

struct pairing {
    const struct command *unmap;
    const struct memory *memory;
    struct mapping *found;
    unsigned rank, visits;
};

/* Two mappings can give one pointer. The unmap most likely ends the oldest that its own thread made
 * on its own queue. They come newest first. */
static bool visit_partner(void *context, struct mapping *mapping)
{
    struct pairing *pairing = context;
    const struct command *map = mapping->touch.command, *unmap = pairing->unmap;
    unsigned rank = map->site.thread != unmap->site.thread ? 0 : map->queue != unmap->queue ? 1 : 2;
    if (mapping->touch.memory != pairing->memory)
        return true;
    if (rank >= pairing->rank) {
        pairing->found = mapping;
        pairing->rank = rank;
    }
    return ++pairing->visits < LOOKED_AT;
}

static void close_mapping(struct mappings *mappings, struct mapping *mapping, struct command *unmap)
{
    struct root_mappings *root = root_of(mapping);
    const struct command *previous = root->closed ? root->closed->prev->unmap : NULL;
    root->unmaps_are_serial = !previous || (root->unmaps_are_serial && unmap->is_in_order &&
                                            previous->place.timeline == unmap->place.timeline);
    take_from_open(mapping);
    add_span(mapping, MAPPING_POINTER, (struct span){mapping->pointer, mapping->pointer + 1, LOW});
    mapping->unmap = command_share(unmap);
    DL_APPEND(root->closed, mapping);
    root->closed_count++;
    g_hash_table_insert(mappings->unstarted, unmap, mapping);
    /* The driver may give the view's addresses to anyone once the unmap has run. */
    if (!mapping->touch.memory->is_on_host)
        mapping->touch.command->has_lost_view = true;
}

void mappings_add(struct mappings *mappings, struct findings *findings,
                  const struct trace_record *record, const struct event *event)
{
    INVARIANT(command_maps_or_unmaps(event->command));
    const struct operand *operand = event->work.operands.items;
    if (event->work.operands.count == 0 || !operand->memory)
        return;
    if (event->command->kind == TRACE_MAP) {
        open_mapping(mappings, findings, record, event, operand);
        return;
    }
    struct pairing pairing = {.unmap = event->command, .memory = operand->memory};
    uint64_t pointer = record->enqueue.mapped_pointer;
    mappings_visit_open(operand->memory, MAPPING_POINTER, pointer, pointer + 1, false,
                        visit_partner, &pairing);
    if (pairing.found)
        close_mapping(mappings, pairing.found, event->command);
}

static struct mapping *find_made_by(const struct mappings *mappings,
                                    const struct trace_record *record)
{
    for (struct mapping *mapping = mappings->oldest; mapping;) {
        mapping = mapping->any_prev;
        struct site site = mapping->touch.command->site;
        if (site.time_ns == record->entry_ns && site.thread == record->thread)
            return mapping;
        if (site.time_ns < record->entry_ns || mapping == mappings->oldest)
            break;
    }
    return NULL;
}

bool mappings_note_return(struct mappings *mappings, const struct trace_record *record)
{
    struct mapping *mapping = find_made_by(mappings, record);
    if (mapping && record->status != 0) {
        discard(mappings, mapping);
        return false;
    }
    if (!mapping || mapping->unmap || mapping->return_ns != TRACE_NEVER)
        return false;
    remove_span(mapping, MAPPING_POINTER);
    take_results(mapping, record);
    return true;
}

struct mapping *mappings_take_starting(struct mappings *mappings, const struct command *command)
{
    struct mapping *mapping = g_hash_table_lookup(mappings->unstarted, command);
    g_hash_table_remove(mappings->unstarted, command);
    return mapping;
}

void mappings_forget_completed(struct mappings *mappings, const struct memory *memory)
{
    struct root_mappings *root = memory->root->mappings;
    while (root && root->closed_count > LOOKED_AT && command_has_ended(root->closed->unmap))
        discard(mappings, root->closed);
}

static bool is_repeat(const struct touch *a, const struct touch *b)
{
    return a->command->site.stack == b->command->site.stack && a->memory == b->memory &&
           a->use == b->use && a->region.start == b->region.start &&
           region_end(&a->region) == region_end(&b->region);
}

void mappings_forget_superseded(struct mappings *mappings, const struct mapping *latest,
                                const struct event *event)
{
    const struct root_mappings *root = root_of(latest);
    size_t completed = 0, looked_at = 0;
    for (struct mapping *mapping = closed_before(root, NULL), *previous;
         mapping && looked_at++ < LOOKED_AT; mapping = previous) {
        previous = closed_before(root, mapping);
        if (mapping != latest &&
            ((is_repeat(&mapping->touch, &latest->touch) &&
              command_is_known(mapping->unmap, event_viewpoint(event))) ||
             (command_has_ended(mapping->unmap) && ++completed > KEPT_COMPLETED_PER_OBJECT)))
            discard(mappings, mapping);
    }
}

static bool visit_unordered(void *context, struct mapping *mapping)
{
    const struct history_search *search = context;
    struct touch touch = mapping->touch;
    if (mapping->unmap && touch_writes(&touch))
        touch.command = mapping->unmap;
    if (!touch.command->is_void && !command_is_known(touch.command, search->viewpoint))
        search->visit(search->context, &touch);
    return true;
}

void mappings_search(const struct history_search *search)
{
    visit_tree(search->touch->memory,
               (struct mapping_walk){MAPPING_POINTER, visit_unordered, (void *)search}, 0,
               UINT64_MAX, false);
}

void mappings_free(struct mappings *mappings)
{
    while (mappings->oldest)
        discard(mappings, mappings->oldest);
    if (mappings->unstarted)
        g_hash_table_destroy(mappings->unstarted);
}
