/* The executable and the libraries that are loaded. */
#ifndef CLRACE_STACK_MODULES_H
#define CLRACE_STACK_MODULES_H

#include <clrace/catalogue.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct module_facts {
    uint64_t identity;      /* of the file and its place; 0 for generated code */
    bool is_hidden;         /* clrace or an ICD loader */
    bool returns_to_python; /* pyopencl or NumPy, which give up its lock only for a moment */
    bool serves_drivers;    /* a library whose threads may do a driver's work */
};

struct dl_phdr_info;
bool module_holds(const struct dl_phdr_info *info, uint64_t address);
/* All but the path. */
struct catalogue_module module_describe(const struct dl_phdr_info *info);

/* dl_iterate_phdr, but not during a fork. The C library leaves its lock as it is in the child,
 * which would hang in its first dlopen. */
typedef int module_visitor(struct dl_phdr_info *info, size_t size, void *context);
int modules_walk(module_visitor *visit, void *context);
void modules_before_fork(void);
void modules_resume_in_parent(void);

struct module_facts modules_find(uint64_t address);
/* Brings the trace's list up to date. */
void modules_write(void);
/* Whether this library comes before libc, so that the program's calls reach the hooks. */
bool modules_precede_libc(void);
void modules_after_fork(void);

/* Above 0 while a module could be unloaded unseen: dlclose is running, or is not hooked. */
extern atomic_uint modules_in_doubt;
extern _Atomic uint64_t modules_unloaded;
/* Asks the dynamic linker. */
uint64_t modules_count_unloaded(void);

/* Changes whenever an address may have come to mean other code. */
static inline uint64_t modules_epoch(void)
{
    if (atomic_load_explicit(&modules_in_doubt, memory_order_acquire))
        return modules_count_unloaded();
    return atomic_load_explicit(&modules_unloaded, memory_order_relaxed);
}

#endif
