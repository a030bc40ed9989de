/* OpenCL objects and their lives. An object is one creation: when the driver reuses an address,
 * the address names a new object and whoever holds the old one keeps that. */
#ifndef CLRACE_MODEL_STATE_OBJECT_H
#define CLRACE_MODEL_STATE_OBJECT_H

#include "base/table.h"
#include "model/order/clock.h"

#include <clrace/records.h>

/* Past these, objects are forgotten and their handles become unknown. */
enum { OBJECTS_KEPT_RELEASED = 1 << 15, OBJECTS_KEPT_BYTES = 56 << 20 };

struct site {
    const char *function;
    uint64_t time_ns;
    uint32_t stack, thread;
};

static inline struct site site_of(const struct trace_record *record)
{
    return (struct site){record->function, record->entry_ns, record->stack, record->thread};
}

struct objects;
struct object;

struct object_class {
    size_t size;
    /* Its handle is forgotten: let go of whatever could refer back to it. */
    void (*close)(struct objects *objects, struct object *object);
    void (*destroy)(struct object *object);
};

struct object {
    uint64_t address;
    const struct object_class *class;
    enum trace_object type;
    uint32_t number;     /* from 1 within its type */
    uint32_t references; /* the analyzer's own */
    uint32_t weight;     /* about how many bytes it keeps in memory */
    uint64_t retained;   /* the program's references */
    uint32_t callbacks;  /* registered on it, or running */
    uint32_t callbacks_running;
    struct object *holder; /* whose query handed it out */
    bool has_many_holders, is_listed;
    bool is_adopted;  /* its creation was not seen, so `retained` is a guess */
    const char *name; /* from clrace/annotate.h, or NULL */
    struct site created, released;
    struct stamp releaser;
    struct clock *releases; /* what its releases knew, for a destructor callback */
    uint32_t epoch;         /* of its last use */
    struct object_list *list;
    struct object *prev, *next;
};

enum { OBJECTS_SHORTCUT_BITS = 11 };

struct object_list {
    struct object *oldest;
    size_t count, weight;
};

struct objects {
    struct _GHashTable *table; /* by address; NULL until the first, and while they are freed */
    /* By when they were released, and by about when they were last used. */
    struct object_list released, live[TRACE_OBJECT_COUNT];
    size_t weight;
    uint32_t epoch, created_in_epoch;
    uint32_t counts[TRACE_OBJECT_COUNT];
    struct span_tree *allocations;   /* SVM and USM, by address */
    struct span_tree *device_ranges; /* of buffers */
    /* Those of the table that were named lately: each call names several. */
    struct object *shortcuts[1 << OBJECTS_SHORTCUT_BITS];
};

/* The table owns the new object, which replaces any other at that address. */
struct object *objects_create(struct objects *objects, const struct object_class *class,
                              struct trace_handle handle, struct site site);
/* An object that has no handle. The caller owns it. */
struct object *object_new(const struct object_class *class, enum trace_object type);
/* NULL if its creation was not seen. It may have been released. */
struct object *objects_find(struct objects *objects, struct trace_handle handle);
struct object *objects_find_any(struct objects *objects, uint64_t address);
void objects_add_weight(struct objects *objects, struct object *object, size_t bytes);
void objects_retain(struct objects *objects, struct object *object);
/* Whether that was the program's last reference. */
bool objects_release(struct objects *objects, struct object *object, struct site site);
void objects_forget(struct objects *objects, struct object *object);
/* Forgets an object if a limit is exceeded. No caller may hold a bare pointer to one across it. */
bool objects_trim(struct objects *objects);
void objects_free(struct objects *objects);

void object_reveal(struct object *object, struct object *holder);
/* Whether the program may use its handle now. */
bool object_is_valid(const struct object *object);

/* Whether it is a struct memory. */
static inline bool object_is_memory(const struct object *object)
{
    return object->type == TRACE_OBJECT_MEMORY || object->type == TRACE_OBJECT_ALLOCATION;
}

void objects_refresh(struct objects *objects, struct object *object);

/* Puts off forgetting it. Finding an object does this too. */
static inline void objects_note_use(struct objects *objects, struct object *object)
{
    if (object->epoch != objects->epoch)
        objects_refresh(objects, object);
}

static inline void object_share(struct object *object)
{
    INVARIANT(object->references > 0);
    object->references++;
}

void object_destroy(struct object *object);

static inline void object_drop(struct object *object)
{
    INVARIANT(!object || object->references > 0);
    if (object && --object->references == 0)
        object_destroy(object);
}

extern const struct object_class plain_object_class;

#endif
