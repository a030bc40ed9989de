/* Finds the function behind a hook on a library that a program may not have at all, may load into a
 * local scope, or may have several copies of, as Python programs do: OpenMP runtimes, GLib and the
 * C++ library. It reads the modules' own symbol tables, because dlsym sees no local scope, disturbs
 * dlerror, and waits for constructors that may be waiting for the caller. */
#ifndef CLRACE_SYNC_RUNTIME_H
#define CLRACE_SYNC_RUNTIME_H

#include "base/next.h"

#include <stdint.h>

/* These libraries' functions take and return only integers and pointers, and a callee ignores
 * arguments that it does not have. So hooks pass words on without knowing their types. */
typedef uintptr_t word;
typedef word six_words(word, word, word, word, word, word);
typedef word twelve_words(word, word, word, word, word, word, word, word, word, word, word, word);

#define SIX_PARAMETERS word a, word b, word c, word d, word e, word f
#define SIX_ARGUMENTS a, b, c, d, e, f

struct runtime_symbol {
    _Atomic(void *) everyones; /* from a module that was there at start-up */
    const char *name, *version;
};

/* Begins the definition of a hook, in which REAL gives the function behind it. It is exported under
 * the version alone, so that only code that was linked against such a runtime finds it. */
#define VERSIONED_HOOK(id, name, version, ...)                         \
    static struct runtime_symbol symbol_##id = {NULL, #name, version}; \
    __asm__(".symver hook_" #id ", " #name "@" version);               \
    EXPORTED word hook_##id(__VA_ARGS__);                              \
    word hook_##id(__VA_ARGS__)

#define UNVERSIONED_HOOK(name, ...)                                   \
    static struct runtime_symbol symbol_##name = {NULL, #name, NULL}; \
    EXPORTED word name(__VA_ARGS__);                                  \
    word name(__VA_ARGS__)

#define REAL_FOR(type, id, caller) ((type *)runtime_function(&symbol_##id, (const void *)(caller)))
#define REAL(type, id) REAL_FOR(type, id, __builtin_return_address(0))

/* At start-up. */
void runtime_set_up(void);

/* The program's function that the thread was last given to run by a runtime. It stands in for the
 * caller after a tail call. */
extern _Thread_local const void *runtime_client;

/* What the dynamic linker would have bound `caller` to. Keeps errno. If nobody defines the symbol,
 * the program only found it because of the hook, and gets a function that returns 0. */
void *runtime_find(struct runtime_symbol *symbol, const void *caller);

static inline void *runtime_function(struct runtime_symbol *symbol, const void *caller)
{
    void *function = atomic_load_explicit(&symbol->everyones, memory_order_relaxed);
    return function ? function : runtime_find(symbol, caller);
}

#endif
