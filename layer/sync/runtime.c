#include "sync/runtime.h"

#include "base/hash.h"
#include "base/word_cache.h"
#include "stack/modules.h"
#include "sync/symbols.h"

#include <dlfcn.h>
#include <errno.h>

enum { MOST_COPIES = 16 };

_Thread_local const void *runtime_client;

static struct word_cache bindings;
/* How many modules were loaded at start-up; 0 until our constructor has run. */
static _Atomic size_t first_modules;

struct search {
    const struct runtime_symbol *symbol;
    const void *caller;
    size_t position;
    bool has_passed_clrace;
    struct copy {
        void *function;
        size_t position;
        bool is_needed; /* by the caller, or it is the caller */
    } copies[MOST_COPIES];
    size_t count;
    struct symbols caller_symbols;
    size_t caller_position; /* 0 if the caller is in no module */
};

static int count_module(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)module;
    (void)size;
    ++*(size_t *)count;
    return 0;
}

void runtime_set_up(void)
{
    size_t count = 0;
    modules_walk(count_module, &count);
    first_modules = count;
}

static int find_caller(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    search->position++;
    if (!module_holds(module, (uintptr_t)search->caller))
        return 0;
    if (symbols_read(&search->caller_symbols, module))
        search->caller_position = search->position;
    return 1;
}

static int find_copy(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    search->position++;
    if (!search->has_passed_clrace) {
        search->has_passed_clrace = module_holds(module, (uintptr_t)&bindings);
        return 0;
    }
    /* A sanitizer's runtime has no versions; nor has a copy that a plugin keeps to itself. */
    bool is_first = !first_modules || search->position <= first_modules;
    struct symbols symbols;
    void *function =
        symbols_read(&symbols, module)
            ? symbols_find(&symbols, search->symbol->name, search->symbol->version, is_first)
            : NULL;
    if (!function)
        return 0;
    bool is_needed =
        search->position == search->caller_position ||
        (search->caller_position && symbols_need(&search->caller_symbols, symbols.soname));
    search->copies[search->count++] = (struct copy){function, search->position, is_needed};
    return is_first || search->count == MOST_COPIES;
}

static void search_for(struct search *search, const struct runtime_symbol *symbol,
                       const void *caller)
{
    *search = (struct search){.symbol = symbol, .caller = caller};
    modules_walk(find_caller, search);
    search->position = 0;
    modules_walk(find_copy, search);
}

/* A copy that was made global wins if the caller was loaded, and so bound, after it. NULL if the
 * caller has no copy of its own. */
static void *choose_copy(const struct search *search)
{
    const struct copy *own = search->copies, *end = own + search->count;
    while (own < end && !own->is_needed)
        own++;
    if (own == end)
        return NULL;
    if (own == search->copies)
        return own->function;
    const struct runtime_symbol *symbol = search->symbol;
    void *global = symbol->version ? dlvsym(RTLD_NEXT, symbol->name, symbol->version)
                                   : dlsym(RTLD_NEXT, symbol->name);
    if (!global)
        dlerror();
    for (const struct copy *copy = search->copies; copy < end; copy++)
        if (copy->function == global && copy->position < search->caller_position)
            return global;
    return own->function;
}

static word do_nothing(void)
{
    return 0;
}

static void *bind(struct runtime_symbol *symbol, const void *caller)
{
    struct search search;
    search_for(&search, symbol, caller);
    if (!search.count)
        return NULL;
    void *first = search.copies[0].function;
    if (search.copies[0].position <= first_modules)
        symbol->everyones = first;
    void *function = search.count > 1 ? choose_copy(&search) : first;
    if (!function && runtime_client) {
        search_for(&search, symbol, runtime_client);
        function = choose_copy(&search);
    }
    return function ? function : first;
}

static uint64_t key_for(const struct runtime_symbol *symbol, uint64_t caller)
{
    return mix(mix(mix(modules_epoch(), (uintptr_t)symbol), caller), (uintptr_t)runtime_client);
}

/* All of a module's call sites are bound alike, and a large library has thousands. */
static uint64_t bind_for_module(struct runtime_symbol *symbol, const void *caller)
{
    uint64_t key = key_for(symbol, modules_find((uintptr_t)caller).identity), function;
    if (!word_cache_get(&bindings, key, &function) && (function = (uintptr_t)bind(symbol, caller)))
        word_cache_put(&bindings, key, function);
    return function;
}

void *runtime_find(struct runtime_symbol *symbol, const void *caller)
{
    uint64_t key = key_for(symbol, (uintptr_t)caller), function;
    if (word_cache_get(&bindings, key, &function))
        return (void *)function;
    int saved_errno = errno;
    function = bind_for_module(symbol, caller);
    errno = saved_errno;
    if (!function)
        return (void *)do_nothing;
    word_cache_put(&bindings, key, function);
    return (void *)function;
}
