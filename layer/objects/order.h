/* What is known to be complete: a command is, once any thread can know it through queue order,
 * markers, barriers and wait lists. Only commands that something depends on, and those that wait
 * for one, are kept and given a number. Where the order learns late, the analyzer knows better.
 *
 * Every call and callback passes through here. `waiter` is the caller's thread clock, whose horizon
 * (horizon.h) rises with each wait; it is NULL if the live check does not judge order. */
#ifndef CLRACE_OBJECTS_ORDER_H
#define CLRACE_OBJECTS_ORDER_H

#include "base/spin.h"
#include "objects/horizon.h"

/* Something that lasts until a command is known to be complete. */
struct dependant {
    struct dependant *next, **link;
    const struct dependant_class *class;
};

/* The thread that learns of the completion calls the first under the order's lock, and the second
 * after it, before its call returns. Either may be NULL. */
struct dependant_class {
    void (*complete)(struct dependant *dependant);
    void (*dispose)(struct dependant *dependant);
};

/* Lives on the caller's stack, and needs no initialising. */
struct order_call {
    struct queue *queue;          /* of a command that is submitted; otherwise NULL */
    uint64_t mark;                /* a call covers no command that was numbered after it began */
    struct dependant *dependants; /* of its command, until that is kept */
    bool has_dependants;          /* for reading without the lock */
};

/* Dependants may keep their own state under it too. */
extern struct spin order_lock;

void order_before_call(struct order_call *call, const struct trace_record *record,
                       const struct thread_clock *waiter);
/* Between a command's success and order_after_call. These two need the lock. */
void order_depend(struct order_call *call, struct dependant *dependant);
/* Gives up a dependant early. Neither function of its class is called. */
void order_withdraw(struct dependant *dependant);
void order_after_call(struct order_call *call, const struct trace_record *record,
                      struct thread_clock *waiter);
void order_before_callback(const struct trace_callback *callback, struct thread_clock *waiter);

/* Whether `matches` accepts a dependant of a recent command that cannot be seen to end any sooner
 * than the call's own. Needs the lock. */
bool order_has_twin(const struct order_call *call,
                    bool (*matches)(const struct dependant *dependant, const void *context),
                    const void *context);

void order_after_fork(void);

#endif
