/* The course of one recorded call. A handler reads:
 *
 *     CALL(TRACE_FINISH);
 *     call.record.queue = word(queue);
 *     call_enter(&call);
 *     return call_status(&call, NEXT(clFinish)(queue));
 *
 * The return is recorded when `call` goes out of scope, even by an exception or a cancellation. */
#ifndef CLRACE_CALLS_CALL_H
#define CLRACE_CALLS_CALL_H

#include "calls/functions.h"
#include "calls/handlers.h"
#include "calls/observers.h"
#include "record/record.h"

enum { CALL_MAX_USES = 4, CALL_SPACE_WORDS = 16 };
/* The status of a call that an exception or a cancellation ends. */
enum { CALL_UNWOUND = CL_INVALID_OPERATION };

struct call {
    struct trace_record record;
    const struct entrance *entrance;
    const void *return_address;
    bool is_entered;
    enum format_tag ending; /* how much of the record has changed since call_enter */
    struct observed_call observed;
    cl_int *errcode, own_errcode;
    /* Of a command. The shape is NULL unless its regions lie behind pointers. */
    struct submission submission;
    struct shape *shape;
    struct trace_handle uses[CALL_MAX_USES];
    struct trace_region regions[2];
    struct call_block *blocks;
    size_t space_used;
    uint64_t space[CALL_SPACE_WORDS];
};

/* Declares `call`. */
#define CALL(kind)                                       \
    struct call call __attribute__((cleanup(call_end))); \
    call_begin(&call, kind, __builtin_return_address(0))

/* The real function behind `call`, with the prototype of `name`. */
#define NEXT(name) ((__typeof__(name) *)call.entrance->target)

static inline uint64_t word(const void *pointer)
{
    return (uintptr_t)pointer;
}

/* The payload starts zeroed. */
void call_begin(struct call *call, enum trace_kind kind, const void *return_address);
/* Puts the entry on file. A call that is never entered leaves no record. */
void call_enter(struct call *call);
void call_end(struct call *call);

static inline cl_int call_status(struct call *call, cl_int status)
{
    return call->record.status = status;
}

/* The record has changed beyond what fields_of_results covers. */
static inline void call_restate(struct call *call)
{
    call->ending = FORMAT_RETURN_RESTATED;
}

/* Adds to trace_record.uses, unless the handle is null. */
void call_use(struct call *call, enum trace_object type, uint64_t handle);

/* Memory that lasts until the call ends. If there is none, recording stops and this gives NULL. */
void *call_allocate(struct call *call, size_t size);
/* A copy of a list of handles, which is empty if the list is null or beyond all reason. */
struct trace_words call_copy_words(struct call *call, const void *words, size_t count);
/* Skips the binaries that are null or empty. */
struct trace_words call_hash_binaries(struct call *call, const void *const *binaries,
                                      const size_t *sizes, size_t count);

/* Enters a TRACE_CREATE whose payload holds what is known so far. */
void call_enter_create(struct call *call, enum trace_object type, cl_context context);
/* What to pass as errcode_ret, so that the status is known even if the program does not ask. */
cl_int *call_errcode(struct call *call, cl_int *errcode);
/* Takes the status from there, and says whether there is an object, whose payload may then be
 * completed. */
bool call_created(struct call *call, const void *object);

#endif
