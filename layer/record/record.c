#include "record/record.h"

#include "base/pages.h"
#include "base/spin.h"
#include "format/encode_habits.h"
#include "record/file.h"
#include "record/log.h"
#include "record/options.h"
#include "record/space.h"
#include "record/thread.h"

#include <string.h>

/* A stream's next chunk is a quarter of what it has had, so that little is left unused. A small
 * stream doubles, since each chunk costs several system calls. */
enum { GROWTH_DIVISOR = 4, DOUBLING_LIMIT = 64 << 10 };

static _Atomic uint32_t last_stream;
static struct log_stream catalogue;
static struct spin catalogue_lock;
static atomic_bool function_is_on_file[FORMAT_MAX_FUNCTION + 1];

void record_give_up(const char *cause)
{
    file_stop(FORMAT_NO_ROOM, cause, this_thread.latest_ns + 1);
}

static bool take_chunk(struct log_stream *stream, size_t least_size, uint64_t time_ns)
{
    size_t size = stream->total_size / GROWTH_DIVISOR;
    if (size < DOUBLING_LIMIT)
        size = stream->total_size < DOUBLING_LIMIT ? stream->total_size : DOUBLING_LIMIT;
    size = size < SPACE_HUGE_PAGE ? size : SPACE_HUGE_PAGE;
    size = size > least_size ? size : least_size;
    struct format_chunk *full = stream->encoder.chunk;
    if (!file_grow(&stream->encoder, size, least_size, time_ns))
        return false;
    pages_unmap(full, stream->chunk_size);
    stream->chunk_size = stream->encoder.chunk->size;
    stream->total_size += stream->chunk_size;
    return true;
}

/* Takes what an encoding function asked for, and says whether to call it again. */
static __attribute__((cold, noinline)) bool made_room(struct log_stream *stream, size_t wanted,
                                                      uint64_t time_ns)
{
    if (wanted != ENCODE_TOO_LARGE)
        return take_chunk(stream, wanted, time_ns);
    file_stop(FORMAT_NO_ROOM, "a call passes the limits of the trace format", time_ns);
    return false;
}

/* Evaluates `encoding` until it has found room, or the trace has stopped. */
#define APPEND(stream, encoding, time_ns)                                             \
    for (size_t wanted; (wanted = (encoding)) && made_room(stream, wanted, time_ns);) \
    continue

static bool lock_catalogue(void)
{
    if (!record_is_on() || this_thread.in_recorder)
        return false;
    this_thread.in_recorder = true;
    spin_lock(&catalogue_lock);
    if (record_is_on())
        return true;
    spin_unlock(&catalogue_lock);
    return this_thread.in_recorder = false;
}

static void unlock_catalogue(void)
{
    spin_unlock(&catalogue_lock);
    this_thread.in_recorder = false;
}

/* A stream's chunks must start in order of time, also when threads take turns. */
static uint64_t catalogue_time(void)
{
    uint64_t latest_ns = catalogue.encoder.history.time_ns;
    return latest_ns > this_thread.latest_ns ? latest_ns : this_thread.latest_ns;
}

void record_module(const struct catalogue_module *module)
{
    if (!lock_catalogue())
        return;
    APPEND(&catalogue, encode_module(&catalogue.encoder, module), catalogue_time());
    unlock_catalogue();
}

void record_stack(const struct catalogue_stack *stack)
{
    if (!lock_catalogue())
        return;
    APPEND(&catalogue, encode_stack(&catalogue.encoder, stack), catalogue_time());
    unlock_catalogue();
}

static __attribute__((cold, noinline)) void record_function(uint32_t number, const char *name)
{
    if (!lock_catalogue())
        return;
    APPEND(&catalogue, encode_function(&catalogue.encoder, number, name), catalogue_time());
    function_is_on_file[number] = true;
    unlock_catalogue();
}

void record_open(bool has_host_hooks)
{
    if (!options.trace)
        return;
    /* Other threads' hooks may record as soon as there is a file; the catalogue is to be first. */
    spin_lock(&catalogue_lock);
    if (file_create(has_host_hooks))
        take_chunk(&catalogue, FORMAT_ALIGNMENT, 0);
    spin_unlock(&catalogue_lock);
}

void record_after_fork(void)
{
    file_abandon();
    log_clear();
    /* Another thread may have been changing it, so its chunk is not unmapped. */
    catalogue = (struct log_stream){0};
    spin_unlock(&catalogue_lock);
    for (size_t number = 0; number <= FORMAT_MAX_FUNCTION; number++)
        atomic_store_explicit(&function_is_on_file[number], false, memory_order_relaxed);
    this_thread.id = 0;
}

static __attribute__((cold, noinline)) struct log_stream *open_stream(uint32_t level,
                                                                      uint64_t time_ns)
{
    struct thread_log *log = log_get();
    if (!log || level >= LOG_LEVELS) {
        file_stop(FORMAT_NO_ROOM, log ? "callbacks are nested too deeply" : strerror(ENOMEM),
                  time_ns);
        return NULL;
    }
    for (; log->levels_used <= level; log->levels_used++) {
        struct encoder *encoder = &log->levels[log->levels_used].stream.encoder;
        encoder->stream = ++last_stream;
        encoder->thread = this_thread.id;
        encoder->launches = log->levels_used ? NULL : log->launches;
    }
    return &log->levels[level].stream;
}

/* NULL if nothing is recorded any more. */
static inline struct log_stream *stream_for(uint32_t level, uint64_t time_ns)
{
    enum file_state state = atomic_load_explicit(&file_state, memory_order_acquire);
    struct thread_log *log = this_thread.log;
    if (state == FILE_GROWING)
        return log && level < log->levels_used ? &log->levels[level].stream
                                               : open_stream(level, time_ns);
    if (state == FILE_STOPPED)
        file_note_loss(time_ns);
    return NULL;
}

static inline struct log_stream *enter_level(uint32_t function, const char *name, uint64_t time_ns)
{
    if (!atomic_load_explicit(&function_is_on_file[function], memory_order_acquire) && function &&
        record_is_on())
        record_function(function, name);
    struct log_stream *stream = stream_for(this_thread.level++, time_ns);
    if (stream)
        stream->awaits_return = true;
    return stream;
}

/* After a fork within the call, its entry is in the parent's trace. */
static inline bool take_return(struct log_stream *stream)
{
    if (!stream || !stream->awaits_return)
        return false;
    stream->awaits_return = false;
    return true;
}

static inline void heed_brake(void)
{
    if (__builtin_expect(this_thread.is_braked, false))
        file_await_analysis();
}

void record_entry(const struct trace_record *record, uint32_t function)
{
    struct log_stream *stream = enter_level(function, record->function, record->entry_ns);
    if (stream)
        APPEND(stream, encode_entry(&stream->encoder, record, function), record->entry_ns);
}

void record_return(const struct trace_record *record, enum format_tag tag)
{
    struct log_stream *stream = stream_for(--this_thread.level, record->return_ns);
    if (take_return(stream))
        APPEND(stream, encode_return(&stream->encoder, record, tag), record->return_ns);
    heed_brake();
}

struct log_stream *record_short_set(const struct encode_set *entry, const char *function_name)
{
    struct log_stream *stream = enter_level(entry->function, function_name, entry->ns);
    for (size_t wanted; stream && (wanted = encode_short_set(&stream->encoder, entry));)
        stream = made_room(stream, wanted, entry->ns) ? stream : NULL;
    return stream;
}

void record_short_set_done(struct log_stream *stream, const struct trace_set_arg *set)
{
    this_thread.level--;
    if (take_return(stream))
        encode_short_set_done(&stream->encoder, set);
    heed_brake();
}

void record_set_habit(uint8_t slot, const struct set_habit *habit)
{
    struct log_stream *stream = stream_for(0, this_thread.latest_ns);
    if (stream)
        APPEND(stream, encode_set_habit(&stream->encoder, this_thread.actor, slot, habit),
               this_thread.latest_ns);
}

static inline struct log_stream *outermost_stream(void)
{
    return &this_thread.log->levels[0].stream;
}

bool record_takes_habitual_set(void)
{
    const struct encoder *encoder = &outermost_stream()->encoder;
    return !record_is_on() ||
           (encoder->history.time_ns == this_thread.latest_ns &&
            encoder->history.actor == this_thread.actor && encode_has_room_for_word(encoder));
}

/* After a fork within the call, the stream is a new one without room. */
void record_habitual_set(uint8_t slot, uint32_t change)
{
    struct encoder *encoder = &outermost_stream()->encoder;
    if (record_is_on() && encode_has_room_for_word(encoder))
        encode_habitual_set(encoder, slot, change);
}

void record_habitual_entry(uint8_t slot, uint64_t change)
{
    struct log_stream *stream = outermost_stream();
    stream->awaits_return = record_is_on() && encode_has_room_for_word(&stream->encoder);
    if (stream->awaits_return)
        encode_habitual_entry(&stream->encoder, slot, change);
}

void record_habitual_success(void)
{
    struct log_stream *stream = outermost_stream();
    if (take_return(stream))
        encode_set_done(&stream->encoder);
}

int record_find_launch(const struct launch_habit *launch)
{
    return encode_find_launch(&outermost_stream()->encoder, launch);
}

void record_habitual_launch(uint8_t slot, uint64_t entry_ns)
{
    struct log_stream *stream = outermost_stream();
    this_thread.level = 1;
    stream->awaits_return = true;
    APPEND(stream, encode_habitual_launch(&stream->encoder, this_thread.actor, slot, entry_ns),
           entry_ns);
}

const struct trace_geometry *record_usual_geometry(void)
{
    const struct log_stream *stream = outermost_stream();
    return record_is_on() && stream->awaits_return ? &stream->encoder.open_launch->geometry : NULL;
}

void record_usual_return(uint64_t return_ns)
{
    struct log_stream *stream = outermost_stream();
    this_thread.level = 0;
    stream->awaits_return = false;
    APPEND(stream, encode_usual_return(&stream->encoder, return_ns, 0), return_ns);
    heed_brake();
}

void record_note(struct trace_record *note)
{
    if (file_state == FILE_ABSENT || this_thread.in_recorder)
        return;
    this_thread.in_recorder = true;
    note->actor = thread_actor();
    note->thread = this_thread.id;
    note->entry_ns = note->return_ns = thread_stamp();
    struct log_stream *stream = stream_for(this_thread.level, note->entry_ns);
    if (stream)
        APPEND(stream, encode_entry(&stream->encoder, note, 0), note->entry_ns);
    this_thread.in_recorder = false;
}

void record_end_thread(void)
{
    if (this_thread.actor)
        record_note(&(struct trace_record){.kind = TRACE_THREAD_END});
    struct thread_log *log = this_thread.log;
    for (uint32_t level = 0; record_is_on() && level < log->levels_used; level++)
        encode_end(&log->levels[level].stream.encoder);
}
