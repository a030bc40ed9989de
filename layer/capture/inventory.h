/* The objects that the program holds, with what a capture must know before it asks the driver.
 * Everything here needs the lock of capture.c. */
#ifndef CLRACE_CAPTURE_INVENTORY_H
#define CLRACE_CAPTURE_INVENTORY_H

#include <clrace/capture.h>
#include <clrace/records.h>

/* Something that a launch may read. */
struct subject {
    enum capture_kind kind;
    uint64_t handle, size;
    uint64_t extent[3]; /* of an image, as clEnqueueReadImage takes it */
    uint64_t context;   /* of an allocation */
};

struct holding {
    struct holding *next;                  /* in its bucket */
    struct holding *later, **link_to_self; /* among the allocations */
    struct trace_handle object;
    uint32_t references;
    struct subject subject; /* its handle is 0 for what cannot be captured */
    uint64_t code;          /* equal for kernels of one name from one build */
    uint64_t queue;         /* a command buffer's first */
    bool has_several_queues;
    /* The handles and pointers of a kernel's execution info, or of a command buffer's commands. */
    uint64_t *words;
    uint32_t word_count, word_capacity;
    uint32_t indirect_kinds; /* a bit for each kind of USM that it may reach without a pointer */
};

/* Whether the next two would do anything with this call. These need no lock. */
bool inventory_changes_before(const struct trace_record *record);
bool inventory_changes_after(const struct trace_record *record);
/* Before the driver can hand the addresses of released objects out again. */
void inventory_before_call(const struct trace_record *record);
void inventory_after_success(const struct trace_record *record);

struct holding *inventory_find(enum trace_object type, uint64_t handle);
/* The memory object or sampler with this handle, or the allocation with this address in it. */
const struct holding *inventory_resolve(uint64_t word);
const struct holding *inventory_first_allocation(void);
bool inventory_has_unset_user_event(void);
void inventory_add_word(struct holding *holding, uint64_t word);

void inventory_after_fork(void);

#endif
