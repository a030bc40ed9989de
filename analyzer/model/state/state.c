#include "model/state/state.h"

#include <string.h>

struct interned {
    UT_hash_handle hh;
    char text[];
};

const char *model_intern(struct model *model, struct trace_bytes text)
{
    enum { MAX_LENGTH = 4096, MAX_STRINGS = 1 << 16 };
    unsigned size = text.size < MAX_LENGTH ? (unsigned)text.size : MAX_LENGTH;
    if (size == 0)
        return "";
    struct interned *entry;
    HASH_FIND(hh, model->strings, text.data, size, entry);
    if (!entry && HASH_COUNT(model->strings) >= MAX_STRINGS)
        return "";
    if (!entry) {
        entry = alloc_zeroed(1, sizeof *entry + size + 1);
        memcpy(entry->text, text.data, size);
        HASH_ADD_KEYPTR(hh, model->strings, entry->text, size, entry);
    }
    return entry->text;
}

void *model_use(struct model *model, enum trace_object type, uint64_t address)
{
    if (!address)
        return NULL;
    struct object *object = objects_find(&model->objects, (struct trace_handle){type, address});
    if (object && !object->retained && !object_is_valid(object))
        model_notify(model, NOTICE_STALE_HANDLE, object);
    return object;
}

void model_go_blind(struct model *model, uint64_t until, const char *why)
{
    if (until <= model->blind_until)
        return;
    model->blind_until = until;
    model->blindness = why;
}

void model_free_strings(struct model *model)
{
    TABLE_CLEAR(model->strings, free);
}
