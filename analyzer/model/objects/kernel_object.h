/* cl_kernel objects and the arguments that they hold. */
#ifndef CLRACE_MODEL_OBJECTS_KERNEL_OBJECT_H
#define CLRACE_MODEL_OBJECTS_KERNEL_OBJECT_H

#include "model/objects/builds.h"
#include "model/objects/memory.h"

enum { KERNEL_MAX_ARGUMENTS = 4096 };

struct argument {
    bool is_set;
    enum trace_arg_form form;
    uint64_t size;
    uint64_t word;         /* a value of up to 8 bytes */
    void *bytes;           /* a longer one */
    struct memory *memory; /* what the value named when it was set */
    struct object *sampler;
};

/* State that a rule keeps with a kernel object. */
struct attachment {
    void (*destroy)(struct attachment *attachment);
};

enum { ATTACHED_TO_ARG_RACE, ATTACHED_TO_ARG_CLOBBER, ATTACHMENT_COUNT };

enum pointer_list { LISTED_SVM, LISTED_USM, LISTED_DEVICE_ADDRESSES, POINTER_LIST_COUNT };

struct kernel_object {
    struct object object;
    const char *name; /* lasts as long as the model */
    struct builds *builds;
    uint32_t program_number;
    struct kernel_code *code; /* from its first launch on, for the device of the last */
    const struct device *device;
    ARRAY(struct argument) arguments;
    bool takes_samplers;
    /* What it may reach through pointers in memory. */
    ARRAY(uint64_t) listed_pointers[POINTER_LIST_COUNT];
    unsigned reachable_kinds; /* a bit per enum memory_kind */
    struct attachment *attachments[ATTACHMENT_COUNT];
};

/* `original` is the source of a clone, or NULL. */
void kernel_object_create(struct model *model, const struct trace_create *record,
                          const struct kernel_object *original);
void kernel_object_set_argument(struct model *model, const struct trace_set_arg *record);
void kernel_object_set_exec_info(struct model *model, const struct trace_set_exec_info *record);
/* From then on `code` is set, unless the model runs without kernel analysis. A NULL device is any.
 */
void kernel_object_find_code(const struct model *model, struct kernel_object *kernel,
                             const struct device *device);
/* Notifies of each argument whose sampler has been released. */
void kernel_object_check_samplers(const struct model *model, const struct kernel_object *kernel);

#endif
