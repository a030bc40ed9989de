/* The process's threads, from creation until they are joined or their id is used again. A joiner
 * reads the clock of the dead thread itself, so even its last destructors count. */
#ifndef CLRACE_SYNC_THREADS_H
#define CLRACE_SYNC_THREADS_H

#include "sync/self.h"

#include <pthread.h>

struct host_thread {
    struct host_thread *next;
    pthread_t id;
    pid_t kernel_id; /* 0 unless it is running and watched */
    uint32_t references;
    atomic_bool blocks_faults, blocks_traps; /* kept above the level `fast` */
    bool was_listed;
    bool is_drivers;            /* and muted for that, until it runs the program's code */
    bool is_counted;            /* among the trace's active threads */
    bool is_watched;            /* its end will be noticed */
    bool is_introduced;         /* to the trace */
    uint32_t lineage, children; /* see clrace/naming.h */
    uint64_t created_ns;
    void *routine, *argument;
    struct thread_clock *clock;
    struct lender *lender;
};

/* What becomes of a thread's lender, which loan/ defines, at the thread's end and after it. */
extern struct lender_class {
    void (*end_thread)(struct lender *lender);
    void (*free)(struct lender *lender);
} threads_lender_class;

/* If there is one, each new thread calls it before its routine. */
extern void (*_Atomic threads_observer)(const struct host_thread *thread);

/* At start-up, on the main thread. */
void threads_set_up(void);
void threads_after_fork(void);

/* The calling thread, whoever created it; NULL when memory has run out. */
struct host_thread *threads_self(void);
/* Makes sure that the caller's end is noticed. It may call malloc. */
void threads_watch_self(void);
/* The same, and from now on the caller's locks count. Puts its lineage on file. */
void threads_runs_program(void);

/* The threads that are running. The visitor must take no lock. */
void threads_visit(void (*visit)(const struct host_thread *thread, void *context), void *context);
/* The driver's threads that have been created, and that threads_visit does not show yet. */
extern atomic_uint threads_unbegun_drivers;
/* Asks the kernel. */
bool threads_self_blocks(int signal);

/* The creator calls the first before the real function and the second after it, with NULL for `id`
 * if that failed. The new thread calls the third first of all. */
struct host_thread *threads_prepare(void *routine, void *argument);
void threads_created(struct host_thread *thread, const pthread_t *id);
void threads_begin(struct host_thread *thread);

struct join {
    struct host_thread *thread;
    bool is_idle, succeeded;
};

/* `waits` is for a join that only the other thread can end. */
struct join threads_begin_join(pthread_t id, bool waits);
void threads_end_join(struct join *join);

#endif
