/* Tells clrace about synchronisation that it cannot see, and about your names for objects.
 *
 *     producer:  clrace_happens_before(&ready);      consumer:  while (!atomic_load(&ready)) {}
 *                atomic_store(&ready, true);                    clrace_happens_after(&ready);
 *
 * For C and C++. There is nothing to link (before glibc 2.34, only -ldl), and the functions do
 * nothing unless libclrace.so is preloaded. */
#ifndef CLRACE_ANNOTATE_H
#define CLRACE_ANNOTATE_H

#ifdef __linux__
#include <dlfcn.h>
#endif

/* Names that end in an underscore are not for use by programs. */
enum clrace_mark_ { CLRACE_BEFORE_, CLRACE_AFTER_, CLRACE_NAME_ };

#ifdef __linux__
typedef void clrace_receiver_(enum clrace_mark_, const volatile void *, const char *);

static inline void clrace_ignore_(enum clrace_mark_ mark, const volatile void *address,
                                  const char *name)
{
    (void)mark;
    (void)address;
    (void)name;
}

static inline void clrace_send_(enum clrace_mark_ mark, const volatile void *address,
                                const char *name)
{
    static clrace_receiver_ *known;
    clrace_receiver_ *receiver = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!receiver) {
        /* RTLD_DEFAULT, which <dlfcn.h> hides from strict C. */
        static void *everywhere;
        void *symbol = dlsym(everywhere, "clrace_annotate");
        __builtin_memcpy(&receiver, &symbol, sizeof receiver);
        if (!receiver) {
            dlerror();
            receiver = clrace_ignore_;
        }
        __atomic_store_n(&known, receiver, __ATOMIC_RELAXED);
    }
    receiver(mark, address, name);
}
#else
#define clrace_send_(mark, address, name) ((void)(address), (void)(name))
#endif

/* All that this thread has done comes before all that follows a later clrace_happens_after with the
 * same address. Put it before the store that publishes. The address is never read. */
static inline void clrace_happens_before(const volatile void *address)
{
    clrace_send_(CLRACE_BEFORE_, address, "");
}

/* Put it after the load that observes. */
static inline void clrace_happens_after(const volatile void *address)
{
    clrace_send_(CLRACE_AFTER_, address, "");
}

/* Reports will use this name for the OpenCL object (a cl_mem, a queue, an SVM pointer, ...) that
 * has this handle now. The name is copied. */
static inline void clrace_name(const volatile void *handle, const char *name)
{
    clrace_send_(CLRACE_NAME_, handle, name);
}

#endif
