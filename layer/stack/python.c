#include "stack/python.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/word_cache.h"
#include "stack/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BUCKET_BITS = 12, POSITION_BITS = 13, DEEPEST_SEARCH = 32, LONGEST_NAME = 1024 };

/* Its frames stay linked while their variables are freed, which is when pyopencl releases. */
static const unsigned long unsafe_release = 0x030b00;

bool python_is_present;

static struct {
    int (*is_initialized)(void);
    void *(*own_state)(void);
    void *(*running_state)(void);
    void (*take_lock)(void *state);
    void *(*give_lock)(void);
    void *(*innermost_frame)(void *state);
    void *(*outer_frame)(void *frame);
    void *(*code_of)(void *frame);
    int (*line_of)(void *frame);
    int (*position_of)(void *frame);
    void *(*attribute)(void *object, const char *name);
    const char *(*as_text)(void *string);
    void *(*refer_weakly)(void *object, void *callback);
    void *(*call)(void *callable, void *arguments);
    void (*drop)(void *object);
    void (*fetch_error)(void **type, void **value, void **traceback);
    void (*restore_error)(void *type, void *value, void *traceback);
    /* Missing before 3.10, where looking at a frame allocates nothing anyway. */
    int (*stop_collecting)(void);
    int (*resume_collecting)(void);
} api;

/* A position in a code object, for as long as that lives: another may come to have its address. */
struct known_position {
    const void *code;
    void *weak_code;
    int position;
    const struct script_frame *frame;
};

static struct arena arena = {.limit = 16 << 20};
static struct spin lock;
static _Atomic(struct script_frame *) buckets[1 << BUCKET_BITS];
/* Needs `lock`. Each entry holds the latest position that falls on it. */
static struct known_position positions[1 << POSITION_BITS];

static bool look_up(void *function, const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool look_up_all(void)
{
    if (!look_up(&api.is_initialized, "Py_IsInitialized"))
        return false;
    const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
    if (version && *version >> 8 == unsafe_release)
        return false;
    look_up(&api.stop_collecting, "PyGC_Disable");
    look_up(&api.resume_collecting, "PyGC_Enable");
    return look_up(&api.own_state, "PyGILState_GetThisThreadState") &&
           (look_up(&api.running_state, "PyThreadState_GetUnchecked") ||
            look_up(&api.running_state, "_PyThreadState_UncheckedGet")) &&
           look_up(&api.take_lock, "PyEval_RestoreThread") &&
           look_up(&api.give_lock, "PyEval_SaveThread") &&
           look_up(&api.innermost_frame, "PyThreadState_GetFrame") &&
           look_up(&api.outer_frame, "PyFrame_GetBack") &&
           look_up(&api.code_of, "PyFrame_GetCode") &&
           look_up(&api.line_of, "PyFrame_GetLineNumber") &&
           (look_up(&api.position_of, "PyFrame_GetLasti") ||
            look_up(&api.position_of, "PyFrame_GetLineNumber")) &&
           look_up(&api.attribute, "PyObject_GetAttrString") &&
           look_up(&api.as_text, "PyUnicode_AsUTF8") &&
           look_up(&api.refer_weakly, "PyWeakref_NewRef") &&
           look_up(&api.call, "PyObject_CallObject") && look_up(&api.drop, "Py_DecRef") &&
           look_up(&api.fetch_error, "PyErr_Fetch") && look_up(&api.restore_error, "PyErr_Restore");
}

void python_start(void)
{
    python_is_present = look_up_all();
    dlerror();
}

/* Lasts until `*string` is dropped. */
static struct trace_bytes read_attribute(void *code, const char *name, void **string)
{
    *string = api.attribute(code, name);
    const char *text = *string ? api.as_text(*string) : NULL;
    api.restore_error(NULL, NULL, NULL);
    text = text ? text : "?";
    return (struct trace_bytes){text, strnlen(text, LONGEST_NAME)};
}

/* Its invokers are generated, under names such as "<pyopencl invoker for 'bump'>". */
static bool is_pyopencls(const char *file)
{
    return strstr(file, "-packages/pyopencl/") || strstr(file, "-packages/pytools/") ||
           strstr(file, "<pyopencl") == file || strstr(file, "<generated") == file;
}

static uint64_t hash_place(const struct catalogue_script_frame *place)
{
    uint64_t hash = XXH3_64bits_withSeed(place->file.data, place->file.size, place->line);
    return XXH3_64bits_withSeed(place->function.data, place->function.size, hash);
}

static const struct script_frame *intern_place(const struct catalogue_script_frame *place)
{
    uint64_t hash = hash_place(place);
    size_t bucket = spread(hash, BUCKET_BITS);
    for (const struct script_frame *known = buckets[bucket]; known; known = known->next)
        if (known->hash == hash)
            return known;

    struct script_frame *made =
        arena_take(&arena, sizeof *made + place->function.size + place->file.size + 2);
    if (!made)
        return NULL;
    char *function = (char *)(made + 1), *file = function + place->function.size + 1;
    copy_bytes(function, place->function.data, place->function.size);
    copy_bytes(file, place->file.data, place->file.size);
    made->place = (struct catalogue_script_frame){
        {function, place->function.size}, {file, place->file.size}, place->line};
    made->hash = hash;
    made->is_wrapper = is_pyopencls(file);
    spin_lock(&lock);
    made->next = buckets[bucket];
    buckets[bucket] = made;
    spin_unlock(&lock);
    return made;
}

static const struct script_frame *read_frame(void *frame, void *code)
{
    void *function, *file;
    int line = api.line_of(frame);
    const struct script_frame *place = intern_place(&(struct catalogue_script_frame){
        read_attribute(code, "co_name", &function), read_attribute(code, "co_filename", &file),
        line > 0 ? (uint32_t)line : 0});
    api.drop(function);
    api.drop(file);
    return place;
}

static bool is_alive(const struct known_position *known)
{
    void *code = api.call(known->weak_code, NULL);
    api.drop(code);
    return code == known->code;
}

static const struct script_frame *intern(void *frame, void *code)
{
    int position = api.position_of(frame);
    struct known_position *entry =
        &positions[spread((uintptr_t)code + (uint64_t)position * 4099, POSITION_BITS)];
    spin_lock(&lock);
    bool is_known = entry->code == code && entry->position == position && is_alive(entry);
    struct known_position old = *entry;
    spin_unlock(&lock);
    if (is_known)
        return old.frame;

    struct known_position made = {code, api.refer_weakly(code, NULL), position,
                                  read_frame(frame, code)};
    if (!made.weak_code)
        return made.frame;
    spin_lock(&lock);
    old = *entry;
    *entry = made;
    spin_unlock(&lock);
    api.drop(old.weak_code);
    return made.frame;
}

static size_t collect(void *state, const struct script_frame **frames)
{
    size_t count = 0;
    void *frame = api.innermost_frame(state);
    for (size_t depth = 0; frame && depth < DEEPEST_SEARCH; depth++) {
        void *code = api.code_of(frame);
        const struct script_frame *place = intern(frame, code);
        api.drop(code);
        if (place && !place->is_wrapper)
            frames[count++] = place;
        if (!place || count == PYTHON_MOST_FRAMES)
            break;
        void *outer = api.outer_frame(frame);
        api.drop(frame);
        frame = outer;
    }
    api.drop(frame);
    return count;
}

bool python_may_take_lock(uint64_t caller)
{
    static struct word_cache callers;
    uint64_t key = word_cache_key(caller, modules_epoch()), answer;
    if (!word_cache_get(&callers, key, &answer)) {
        struct module_facts module = modules_find(caller);
        answer = module.returns_to_python ||
                 module.identity == modules_find((uintptr_t)api.take_lock).identity;
        word_cache_put(&callers, key, answer);
    }
    return answer;
}

size_t python_frames(uint64_t caller, const struct script_frame *frames[PYTHON_MOST_FRAMES])
{
    void *state = api.is_initialized() ? api.own_state() : NULL;
    /* Such a caller takes the lock back right afterwards, so taking it here adds no deadlock. */
    bool borrows_lock = state && state != api.running_state();
    if (!state || (borrows_lock && !python_may_take_lock(caller)))
        return 0;
    int saved_errno = errno;
    if (borrows_lock)
        api.take_lock(state);
    void *type, *value, *traceback;
    api.fetch_error(&type, &value, &traceback);
    /* Frame objects are made on demand, and a collection would run the program's finalisers. */
    bool was_collecting = api.stop_collecting && api.stop_collecting();
    size_t count = collect(state, frames);
    if (was_collecting)
        api.resume_collecting();
    api.restore_error(type, value, traceback);
    if (borrows_lock)
        api.give_lock();
    errno = saved_errno;
    return count;
}

void *python_give_lock(void)
{
    void *state = python_is_present && api.is_initialized() ? api.own_state() : NULL;
    return state && state == api.running_state() ? api.give_lock() : NULL;
}

void python_take_lock(void *given)
{
    if (given)
        api.take_lock(given);
}

void python_after_fork(void)
{
    arena_restart(&arena);
    spin_unlock(&lock);
}
