/* The kernel objects that are alive, with their arguments and their latest users. */
#ifndef CLRACE_OBJECTS_KERNELS_H
#define CLRACE_OBJECTS_KERNELS_H

#include "base/spin.h"

#include <clrace/records.h>

enum { KERNEL_NAME_SIZE = 192, KERNEL_MOST_ARGUMENTS = 4096, NO_ARGUMENT = -1 };

struct use {
    uint64_t ns; /* of its entry; 0 for no use */
    const char *function;
    uint32_t stack, thread;
    uint32_t slot; /* of the actor's clock */
    int32_t argument;
};

struct value {
    uint64_t word;   /* 4 or 8 bytes as they are; a hash of any other size */
    uint64_t layout; /* size and form */
};

static inline uint64_t value_layout(uint64_t size, enum trace_arg_form form)
{
    return size << 2 | form;
}

static inline uint64_t value_size(struct value value)
{
    return value.layout >> 2;
}

static inline enum trace_arg_form value_form(struct value value)
{
    return value.layout & 3;
}

static inline bool value_may_be_handle(struct value value)
{
    return value.word && value.layout == value_layout(sizeof(void *), TRACE_ARG_VALUE);
}

/* A set that succeeded. */
struct store {
    struct use use;
    struct value value;
    uint64_t turn; /* its place among the kernel's sets and launches; 0 for none */
    uint32_t actor;
    bool is_doubtful;     /* it overlapped another call, so its place is a guess */
    bool was_launched;    /* by another actor, for which it seems to have been meant */
    bool was_handed_over; /* the latest store since follows it through creating and joining alone */
};

struct clobber {
    struct use lost, stored, launch;
};

enum user_state { USER_OUTSIDE, USER_READING, USER_CHANGING };

struct user {
    struct user *next;
    uint32_t actor;
    enum user_state state;
    bool was_overlapped; /* in its current call */
    struct use read, change;
    uint64_t launch_turn;
    uint64_t first_ns;       /* of the actor's first call of all */
    struct store *displaced; /* by argument, its latest that another actor replaced */
    uint32_t displaced_capacity;
    /* What its stores did to others' launches, to be reported if it goes on to launch too. */
    struct clobber *clobbers;
    uint32_t clobber_count, clobber_capacity;
};

/* The time for which one actor owns the kernel; see live/tenure.h. */
struct tenure {
    _Atomic uint64_t number; /* the turn at which it began; 0 while there is no owner */
    _Atomic uint64_t inside; /* the same, while the owner is inside a call without the lock */
    struct use launch;       /* its latest such launch */
    uint64_t launch_turn;
    _Atomic uint32_t launcher; /* the owner, once a launch has left nothing to check; or 0 */
    uint32_t streak;           /* uses in a row by the most recent user */
    bool has_been_granted;     /* a late owner may still write to `arguments`, which so must stay */
};

/* Never unmapped, so a program that uses a kernel after its release does no harm here. */
struct live_kernel {
    _Alignas(64) struct spin lock;
    uint32_t references;
    uint64_t turn;
    struct user *users; /* the most recent first */
    struct store *arguments;
    uint32_t argument_capacity;
    /* Read without the lock. */
    _Atomic uint32_t latest_thread;
    _Atomic uint32_t shared_uses_left;
    struct tenure tenure;
    uint64_t name_hash;
    char name[KERNEL_NAME_SIZE];
};

/* NULL for a kernel whose creation was not seen, or did not fit the table. */
struct live_kernel *kernels_find(uint64_t handle);
void kernels_create(const struct trace_create *create);
void kernels_retain(uint64_t handle);
void kernels_release(uint64_t handle);
void kernels_after_fork(void);

/* Whether another thread's use of it is recent. No verdict depends on this. */
static inline bool kernel_is_shared(const struct live_kernel *kernel, uint32_t thread)
{
    uint32_t latest = atomic_load_explicit(&kernel->latest_thread, memory_order_relaxed);
    return latest == thread ? atomic_load_explicit(&kernel->shared_uses_left, memory_order_relaxed)
                            : latest;
}

/* These need the kernel's lock, and give NULL when memory has run out. */
struct user *kernel_add_user(struct live_kernel *kernel, uint32_t actor);
__attribute__((cold)) struct store *stores_extend(struct store **stores, uint32_t *capacity,
                                                  uint32_t index);
__attribute__((cold)) struct store *kernel_extend_arguments(struct live_kernel *kernel,
                                                            uint32_t index);
struct clobber *user_add_clobber(struct user *user);

static inline struct user *kernel_find_user(const struct live_kernel *kernel, uint32_t actor)
{
    struct user *user = kernel->users;
    while (user && user->actor != actor)
        user = user->next;
    return user;
}

static inline struct store *stores_at(struct store **stores, uint32_t *capacity, uint32_t index)
{
    return index < *capacity ? &(*stores)[index] : stores_extend(stores, capacity, index);
}

static inline struct store *kernel_argument(struct live_kernel *kernel, uint32_t index)
{
    return index < kernel->argument_capacity ? &kernel->arguments[index]
                                             : kernel_extend_arguments(kernel, index);
}

#endif
