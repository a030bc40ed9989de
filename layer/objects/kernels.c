#include "objects/kernels.h"

#include "base/arena.h"
#include "base/hash.h"

enum { TABLE_BITS = 17, TABLE_SIZE = 1 << TABLE_BITS, WINDOW = 32, MOST_USERS = 32 };
enum { NEVER_USED, VACATED };

static struct arena arena = {.limit = 256 << 20};

/* Open addressing, read without a lock. Each entry keeps its kernel for the next handle. */
static WHOLE_PAGES struct entry {
    _Atomic uint64_t handle;
    _Atomic(struct live_kernel *) kernel;
} table[TABLE_SIZE];

static struct entry *probe(uint64_t handle, size_t step)
{
    return &table[(spread(handle, TABLE_BITS) + step) % TABLE_SIZE];
}

static struct entry *find_entry(uint64_t handle)
{
    for (size_t step = 0; step < WINDOW && handle > VACATED; step++) {
        struct entry *entry = probe(handle, step);
        uint64_t found = atomic_load_explicit(&entry->handle, memory_order_acquire);
        if (found == handle)
            return entry;
        if (found == NEVER_USED)
            break;
    }
    return NULL;
}

struct live_kernel *kernels_find(uint64_t handle)
{
    struct entry *entry = find_entry(handle);
    return entry ? entry->kernel : NULL;
}

static struct entry *add_entry(uint64_t handle)
{
    struct entry *entry = find_entry(handle);
    for (size_t step = 0; !entry && step < WINDOW; step++) {
        uint64_t found = probe(handle, step)->handle;
        if (found <= VACATED &&
            atomic_compare_exchange_strong(&probe(handle, step)->handle, &found, handle))
            entry = probe(handle, step);
    }
    return entry;
}

static void free_user(struct user *user)
{
    arena_give(&arena, user->displaced, user->displaced_capacity * sizeof *user->displaced);
    arena_give(&arena, user->clobbers, user->clobber_capacity * sizeof *user->clobbers);
    arena_give(&arena, user, sizeof *user);
}

static void empty(struct live_kernel *kernel)
{
    while (kernel->users) {
        struct user *user = kernel->users;
        kernel->users = user->next;
        free_user(user);
    }
    kernel->tenure.number = 0;
    kernel->tenure.streak = 0;
    if (kernel->tenure.has_been_granted) {
        wipe(kernel->arguments, kernel->argument_capacity * sizeof *kernel->arguments);
        return;
    }
    arena_give(&arena, kernel->arguments, kernel->argument_capacity * sizeof *kernel->arguments);
    kernel->arguments = NULL;
    kernel->argument_capacity = 0;
}

static void set_name(struct live_kernel *kernel, const char *name, size_t size)
{
    size_t length = 0;
    kernel->name_hash = 0;
    for (; length < size && length < KERNEL_NAME_SIZE - 1 && name[length]; length++)
        kernel->name_hash = mix(kernel->name_hash, (unsigned char)name[length]);
    copy_bytes(kernel->name, name, length);
    kernel->name[length] = '\0';
}

/* The clone has the values, but nobody has set them on it. */
static void copy_kernel(struct live_kernel *clone, struct live_kernel *original)
{
    spin_lock(&original->lock);
    set_name(clone, original->name, KERNEL_NAME_SIZE);
    for (uint32_t i = original->argument_capacity; i-- > 0;) {
        struct store *store = kernel_argument(clone, i);
        if (store)
            store->value = original->arguments[i].value;
    }
    spin_unlock(&original->lock);
}

void kernels_create(const struct trace_create *create)
{
    struct live_kernel *original = kernels_find(create->kernel.original);
    struct entry *entry = add_entry(create->object.address);
    if (entry && !entry->kernel)
        entry->kernel = arena_take(&arena, sizeof(struct live_kernel));
    struct live_kernel *kernel = entry ? entry->kernel : NULL;
    if (!kernel) {
        if (entry)
            entry->handle = VACATED;
        return;
    }
    spin_lock(&kernel->lock);
    empty(kernel);
    kernel->references = 1;
    kernel->latest_thread = kernel->shared_uses_left = 0;
    if (original && original != kernel)
        copy_kernel(kernel, original);
    else
        set_name(kernel, create->kernel.name.data, create->kernel.name.size);
    spin_unlock(&kernel->lock);
}

void kernels_retain(uint64_t handle)
{
    struct live_kernel *kernel = kernels_find(handle);
    if (!kernel)
        return;
    spin_lock(&kernel->lock);
    kernel->references++;
    spin_unlock(&kernel->lock);
}

void kernels_release(uint64_t handle)
{
    struct entry *entry = find_entry(handle);
    struct live_kernel *kernel = entry ? entry->kernel : NULL;
    if (!kernel)
        return;
    spin_lock(&kernel->lock);
    if (kernel->references && --kernel->references == 0) {
        empty(kernel);
        entry->handle = VACATED;
    }
    spin_unlock(&kernel->lock);
}

struct user *kernel_add_user(struct live_kernel *kernel, uint32_t actor)
{
    struct user **stalest = NULL;
    size_t count = 0;
    for (struct user **link = &kernel->users; *link; link = &(*link)->next, count++)
        if ((*link)->state == USER_OUTSIDE)
            stalest = link;
    if (count >= MOST_USERS && stalest) {
        struct user *user = *stalest;
        *stalest = user->next;
        free_user(user);
    }
    struct user *user = arena_take(&arena, sizeof *user);
    if (user) {
        user->actor = actor;
        user->next = kernel->users;
        kernel->users = user;
    }
    return user;
}

struct store *stores_extend(struct store **stores, uint32_t *capacity, uint32_t index)
{
    struct store *grown = index < KERNEL_MOST_ARGUMENTS
                              ? arena_grow(&arena, *stores, capacity, index + 1, sizeof *grown)
                              : NULL;
    if (!grown)
        return NULL;
    *stores = grown;
    return &grown[index];
}

struct store *kernel_extend_arguments(struct live_kernel *kernel, uint32_t index)
{
    if (!kernel->tenure.has_been_granted)
        return stores_extend(&kernel->arguments, &kernel->argument_capacity, index);
    struct store *stores = NULL;
    uint32_t capacity = 0;
    if (!stores_extend(&stores, &capacity, index))
        return NULL;
    copy_bytes(stores, kernel->arguments, kernel->argument_capacity * sizeof *stores);
    kernel->arguments = stores;
    kernel->argument_capacity = capacity;
    return &stores[index];
}

struct clobber *user_add_clobber(struct user *user)
{
    struct clobber *grown = arena_grow(&arena, user->clobbers, &user->clobber_capacity,
                                       user->clobber_count + 1, sizeof *grown);
    if (!grown)
        return NULL;
    user->clobbers = grown;
    return &grown[user->clobber_count++];
}

void kernels_after_fork(void)
{
    arena_restart(&arena);
    wipe(table, sizeof table);
}
