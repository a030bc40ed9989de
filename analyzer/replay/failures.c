#include "replay/failures.h"

#include "rules/wording.h"

#include <inttypes.h>

#define NAMED(status) \
    case status:      \
        return #status

/* Those that an enqueue can give. */
static const char *name_of_status(int32_t status)
{
    switch (status) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_MEM_COPY_OVERLAP);
        NAMED(CL_IMAGE_FORMAT_MISMATCH);
        NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED);
        NAMED(CL_MAP_FAILURE);
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_QUEUE_PROPERTIES);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_HOST_PTR);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
        NAMED(CL_INVALID_IMAGE_SIZE);
        NAMED(CL_INVALID_SAMPLER);
        NAMED(CL_INVALID_PROGRAM);
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE);
        NAMED(CL_INVALID_KERNEL);
        NAMED(CL_INVALID_ARG_INDEX);
        NAMED(CL_INVALID_ARG_VALUE);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_WORK_DIMENSION);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_WORK_ITEM_SIZE);
        NAMED(CL_INVALID_GLOBAL_OFFSET);
        NAMED(CL_INVALID_EVENT_WAIT_LIST);
        NAMED(CL_INVALID_EVENT);
        NAMED(CL_INVALID_OPERATION);
        NAMED(CL_INVALID_GL_OBJECT);
        NAMED(CL_INVALID_BUFFER_SIZE);
        NAMED(CL_INVALID_MIP_LEVEL);
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE);
        NAMED(CL_INVALID_PROPERTY);
        NAMED(CL_INVALID_DEVICE_QUEUE);
        NAMED(CL_INVALID_COMMAND_BUFFER_KHR);
        NAMED(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
        NAMED(CL_INVALID_SEMAPHORE_KHR);
        NAMED(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR);
        NAMED(CL_CONTEXT_TERMINATED_KHR);
    default:
        return NULL;
    }
}

static void describe(struct rules *rules, struct finding *remark)
{
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    struct trace_handle handle = {TRACE_OBJECT_KERNEL, record->enqueue.object};
    const struct object *kernel = record->enqueue.command == TRACE_LAUNCH
                                      ? objects_find(&rules->model.objects, handle)
                                      : NULL;
    const char *name = name_of_status(record->status);
    const char *status = name ? phrase(findings, "%s (%" PRId32 ")", name, record->status)
                              : phrase(findings, "error %" PRId32, record->status);
    finding_add_call(findings, remark, "failed", kernel ? phrase_object(findings, kernel) : NULL,
                     site_of(record));
    finding_explain(remark, phrase(findings, "%s failed with %s", record->function, status),
                    "Its command did not run.", (struct fix){0});
}

void failures_add(struct failures *failures, struct rules *rules)
{
    const struct trace_record *record = rules->model.record;
    struct verdict *verdict = &rules->findings.verdict;
    ARRAY_FOREACH (known, &failures->list) {
        if (known->stack == record->stack && known->status == record->status) {
            verdict->remarks.items[known->remark].count++;
            return;
        }
    }
    if (failures->list.count == FAILURES_MAX) {
        failures->unlisted++;
        return;
    }
    ARRAY_PUSH(&failures->list,
               (struct failed_enqueue){record->stack, record->status, verdict->remarks.count});
    describe(rules, verdict_add_remark(verdict));
}

void failures_finish(struct failures *failures, struct rules *rules)
{
    if (failures->unlisted) {
        struct finding *remark = verdict_add_remark(&rules->findings.verdict);
        remark->count = failures->unlisted;
        finding_explain(remark, "further enqueues failed, at too many places to list", NULL,
                        (struct fix){0});
    }
    ARRAY_FREE(&failures->list);
}
