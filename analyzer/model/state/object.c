#include "model/state/object.h"

#include "base/invariant.h"

#include <glib.h>
#include <string.h>
#include <utlist.h>

/* An object that is used moves to the end of its list once in an epoch. */
enum { CREATED_PER_EPOCH = 1024 };
enum { TABLE_ENTRY_BYTES = 48 }; /* with its share of the empty ones */

const struct object_class plain_object_class = {.size = sizeof(struct object)};

static void move_to(struct object *object, struct object_list *list)
{
    if (object->list) {
        object->list->count--;
        object->list->weight -= object->weight;
        INVARIANT(object->prev == object || object != object->list->oldest || object->next);
        DL_DELETE(object->list->oldest, object);
    }
    object->list = list;
    if (list) {
        list->count++;
        list->weight += object->weight;
        DL_APPEND(list->oldest, object);
    }
}

void objects_refresh(struct objects *objects, struct object *object)
{
    object->epoch = objects->epoch;
    if (object->list != &objects->released)
        move_to(object, object->list);
}

struct object *object_new(const struct object_class *class, enum trace_object type)
{
    struct object *object = memset(freelist_take(class->size), 0, class->size);
    object->class = class;
    object->type = type;
    object->references = 1;
    return object;
}

void object_destroy(struct object *object)
{
    INVARIANT(!object->is_listed);
    if (object->class->destroy)
        object->class->destroy(object);
    clock_drop(object->releases);
    freelist_give(object, object->class->size);
}

static size_t shortcut_for(uint64_t address)
{
    return address * 0x9e3779b97f4a7c15U >> (64 - OBJECTS_SHORTCUT_BITS);
}

static void *key_of(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

static __attribute__((noinline)) struct object *find_in_table(struct objects *objects,
                                                              uint64_t address)
{
    struct object *object =
        objects->table ? g_hash_table_lookup(objects->table, key_of(address)) : NULL;
    if (object)
        objects->shortcuts[shortcut_for(address)] = object;
    return object;
}

inline struct object *objects_find_any(struct objects *objects, uint64_t address)
{
    struct object *object = objects->shortcuts[shortcut_for(address)];
    if (!object || object->address != address)
        object = find_in_table(objects, address);
    if (object)
        objects_note_use(objects, object);
    return object;
}

struct object *objects_find(struct objects *objects, struct trace_handle handle)
{
    struct object *object = objects_find_any(objects, handle.address);
    return object && object->type == handle.type ? object : NULL;
}

static void close_object(struct objects *objects, struct object *object)
{
    object->is_listed = false;
    if (object->class->close)
        object->class->close(objects, object);
    object_drop(object->holder);
    object->holder = NULL;
    object_drop(object);
}

void objects_forget(struct objects *objects, struct object *object)
{
    if (!objects->table || !object->is_listed)
        return;
    move_to(object, NULL);
    INVARIANT(objects->weight >= object->weight);
    objects->weight -= object->weight;
    objects->shortcuts[shortcut_for(object->address)] = NULL;
    g_hash_table_remove(objects->table, key_of(object->address));
    close_object(objects, object);
}

void objects_add_weight(struct objects *objects, struct object *object, size_t bytes)
{
    if (!object->is_listed)
        return;
    object->list->weight += (uint32_t)bytes;
    object->weight += (uint32_t)bytes;
    objects->weight += (uint32_t)bytes;
}

struct object *objects_create(struct objects *objects, const struct object_class *class,
                              struct trace_handle handle, struct site site)
{
    struct object *previous = objects_find_any(objects, handle.address);
    if (previous)
        objects_forget(objects, previous);
    struct object *object = object_new(class, handle.type);
    object->address = handle.address;
    object->number = ++objects->counts[handle.type];
    object->created = site;
    object->is_listed = true;
    if (!objects->table)
        objects->table = g_hash_table_new(g_direct_hash, NULL);
    g_hash_table_insert(objects->table, key_of(handle.address), object);
    objects->shortcuts[shortcut_for(handle.address)] = object;
    objects_retain(objects, object);
    objects_add_weight(objects, object, class->size + TABLE_ENTRY_BYTES);
    object->epoch = objects->epoch;
    objects->created_in_epoch = (objects->created_in_epoch + 1) % CREATED_PER_EPOCH;
    objects->epoch += objects->created_in_epoch == 0;
    return object;
}

void objects_retain(struct objects *objects, struct object *object)
{
    INVARIANT(object->is_listed);
    if (object->retained++ == 0)
        move_to(object, &objects->live[object->type]);
}

bool objects_release(struct objects *objects, struct object *object, struct site site)
{
    if (object->retained == 0 || --object->retained > 0)
        return false;
    object->released = site;
    if (object->is_listed)
        move_to(object, &objects->released);
    return true;
}

/* What a program leaks must not push out the few queues or buffers that it keeps, so the type
 * that weighs most goes. Events count for more, as an unknown one costs least. */
static struct object *least_needed(const struct objects *objects)
{
    enum { USUALLY_KEPT_RELEASED = 1024, EVENT_FACTOR = 8 };
    const struct object_list *heaviest = &objects->released;
    if (heaviest->count > OBJECTS_KEPT_RELEASED)
        return heaviest->oldest;
    if (objects->weight <= OBJECTS_KEPT_BYTES)
        return NULL;
    if (heaviest->count > USUALLY_KEPT_RELEASED)
        return heaviest->oldest;
    size_t most = heaviest->weight * EVENT_FACTOR;
    for (size_t type = 0; type < TRACE_OBJECT_COUNT; type++) {
        size_t weight =
            objects->live[type].weight * (type == TRACE_OBJECT_EVENT ? EVENT_FACTOR : 1);
        if (weight > most) {
            most = weight;
            heaviest = &objects->live[type];
        }
    }
    return heaviest->oldest;
}

bool objects_trim(struct objects *objects)
{
    struct object *object = least_needed(objects);
    if (!object)
        return false;
    objects_forget(objects, object);
    return true;
}

static void close_all(struct objects *objects, struct object_list *list)
{
    for (struct object *object; (object = list->oldest);) {
        move_to(object, NULL);
        close_object(objects, object);
    }
}

void objects_free(struct objects *objects)
{
    GHashTable *table = objects->table;
    if (!table)
        return;
    objects->table = NULL;
    close_all(objects, &objects->released);
    for (size_t type = 0; type < TRACE_OBJECT_COUNT; type++)
        close_all(objects, &objects->live[type]);
    g_hash_table_destroy(table);
}

bool object_is_valid(const struct object *object)
{
    enum { MAX_HOLDERS_IN_A_ROW = 8 };
    for (int depth = 0; object; object = object->holder, depth++)
        if (object->retained || object->callbacks_running || object->has_many_holders ||
            depth == MAX_HOLDERS_IN_A_ROW)
            return true;
    return false;
}

void object_reveal(struct object *object, struct object *holder)
{
    if (holder && object->holder == holder)
        return;
    /* With an unknown holder or a second one, there is no telling when the handle dies. */
    if (!holder || object_is_valid(object->holder)) {
        object->has_many_holders = true;
        return;
    }
    object_share(holder);
    object_drop(object->holder);
    object->holder = holder;
}
