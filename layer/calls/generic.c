/* Calls that are the same for every kind of object. */
#include "calls/callback.h"
#include "calls/query.h"
#include "calls/repeats.h"
#include "calls/shapes.h"
#include "calls/signature.h"
#include "record/message.h"
#include "record/thread.h"

#include <string.h>

static struct trace_handle first_handle(const struct call *call, const void *object)
{
    return (struct trace_handle){signature_type(*call->entrance->signature), word(object)};
}

cl_int on_retain(void *object)
{
    CALL(TRACE_RETAIN);
    call.record.reference.object = first_handle(&call, object);
    call_enter(&call);
    return call_status(&call, NEXT(on_retain)(object));
}

cl_int on_release(void *object)
{
    CALL(TRACE_RELEASE);
    call.record.reference.object = first_handle(&call, object);
    call_enter(&call);
    repeats_invalidate(word(object));
    return call_status(&call, NEXT(on_release)(object));
}

cl_int on_destructor_callback(void *object, void (*function)(void *, void *), void *user_data)
{
    CALL(TRACE_REGISTER_CALLBACK);
    struct trace_handle handle = first_handle(&call, object);
    struct closure *closure = closure_once(function, user_data, handle.type);
    call.record.register_callback = (struct trace_register_callback){
        .callback = closure_id(closure), .kind = TRACE_ON_DESTRUCTION, .object = handle};
    call_enter(&call);
    cl_int status = closure ? NEXT(on_destructor_callback)(object, run_destructor, closure)
                            : NEXT(on_destructor_callback)(object, function, user_data);
    return closure_settle(closure, call_status(&call, status));
}

cl_int on_other(uint64_t first, ...)
{
    CALL(TRACE_OTHER);
    va_list rest;
    va_start(rest, first);
    struct arguments arguments = signature_arguments(call.entrance->signature, first, rest);
    va_end(rest);
    signature_describe(&call, arguments.words);
    call_enter(&call);
    return call_status(&call, (cl_int)signature_forward(&call, &arguments));
}

void *on_create_other(uint64_t first, ...)
{
    CALL(TRACE_OTHER);
    va_list rest;
    va_start(rest, first);
    struct arguments arguments = signature_arguments(call.entrance->signature, first, rest);
    va_end(rest);
    signature_describe(&call, arguments.words);
    call_enter(&call);
    uint64_t *errcode = &arguments.words[arguments.count - 1];
    *errcode = word(call_errcode(&call, (cl_int *)*errcode));
    void *object = (void *)signature_forward(&call, &arguments);
    call_status(&call, *call.errcode);
    return object;
}

/* The context comes first, and the flags of a memory object next. */
void *on_create(uint64_t first, ...)
{
    CALL(TRACE_CREATE);
    enum trace_object type = signature_type(*call.entrance->signature);
    va_list rest;
    va_start(rest, first);
    struct arguments arguments = signature_arguments(call.entrance->signature + 2, first, rest);
    va_end(rest);
    struct trace_create *create = &call.record.create;
    if (type == TRACE_OBJECT_EVENT)
        create->is_user_event = call.entrance->function == FUNCTION_clCreateUserEvent;
    call_enter_create(&call, type, (cl_context)first);
    uint64_t *errcode = &arguments.words[arguments.count - 1];
    *errcode = word(call_errcode(&call, (cl_int *)*errcode));
    void *object = (void *)signature_forward(&call, &arguments);
    if (call_created(&call, object) && type == TRACE_OBJECT_MEMORY && record_is_on()) {
        create->memory.flags = query_number(GETTER(clGetMemObjectInfo), word(object), CL_MEM_FLAGS,
                                            sizeof(cl_mem_flags));
        if (create->memory.flags & CL_MEM_USE_HOST_PTR)
            create->memory.host_pointer = query_number(GETTER(clGetMemObjectInfo), word(object),
                                                       CL_MEM_HOST_PTR, sizeof(void *));
        query_memory(&create->memory, word(object));
        if (create->memory.kind == TRACE_IMAGE)
            shape_note_image(word(object), &create->memory);
    }
    return object;
}

intptr_t on_missing(uint64_t first, ...)
{
    static _Atomic bool was_named[FUNCTION_COUNT];
    const struct entrance *entrance = this_thread.entrance;
    if (!was_named[entrance->function]) {
        was_named[entrance->function] = true;
        message_line("%s fails, because no OpenCL loader that has it is to be found",
                     entrance->name);
    }
    const char *signature = entrance->signature, *created = strchr(signature, '=');
    if (!strchr(signature, 'e'))
        return *signature == '0' ? 0 : CL_INVALID_OPERATION;
    va_list rest;
    va_start(rest, first);
    struct arguments arguments =
        signature_arguments(created ? created + 1 : signature, first, rest);
    va_end(rest);
    cl_int *errcode = (cl_int *)arguments.words[arguments.count - 1];
    if (errcode)
        *errcode = CL_INVALID_OPERATION;
    return 0;
}

void on_unmodelled(const void *return_address)
{
    struct call call;
    call_begin(&call, TRACE_UNMODELLED, return_address);
    shape_forget_images();
    call_enter(&call);
    call_status(&call, CL_SUCCESS);
    call_end(&call);
}
