#include "stack/modules.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/next.h"
#include "record/options.h"
#include "record/record.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A fork and a walk wait for each other for about a second at most: either may hold a lock of the
 * program's that the other needs. */
enum { MOST_MODULES = 4096, MOST_PAUSES = 10000 };

atomic_uint modules_in_doubt;
_Atomic uint64_t modules_unloaded;

static struct {
    struct spin lock;
    uint64_t changes; /* loads and unloads when it was last brought up to date */
    size_t count;
    struct listed_module {
        uint64_t start, end, identity;
        bool is_loaded;
    } modules[MOST_MODULES];
    char path[2 * PATH_MAX];
} on_file;

static BUSY atomic_uint walks;
static atomic_uint forks;
static _Thread_local bool is_forking;

int modules_walk(module_visitor *visit, void *context)
{
    walks++;
    for (unsigned round = 0; forks && !is_forking && round < MOST_PAUSES; round++) {
        walks--;
        spin_pause(round);
        walks++;
    }
    int result = dl_iterate_phdr(visit, context);
    walks--;
    return result;
}

void modules_before_fork(void)
{
    is_forking = true;
    forks++;
    for (unsigned round = 0; walks && round < MOST_PAUSES; round++)
        spin_pause(round);
}

void modules_resume_in_parent(void)
{
    forks--;
    is_forking = false;
}

static struct trace_bytes find_build_id(const struct dl_phdr_info *info, const ElfW(Phdr) * segment)
{
    size_t padding = segment->p_align == 8 ? 7 : 3;
    const char *start = (const char *)(info->dlpi_addr + segment->p_vaddr);
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(start + at);
        size_t contents = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        if (contents + note->n_descsz > segment->p_memsz)
            break;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            return (struct trace_bytes){start + contents, note->n_descsz};
        at = (contents + note->n_descsz + padding) & ~padding;
    }
    return (struct trace_bytes){0};
}

struct catalogue_module module_describe(const struct dl_phdr_info *info)
{
    struct catalogue_module module = {.bias = info->dlpi_addr, .start = UINT64_MAX};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uint64_t start = module.bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && start < module.start)
            module.start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > module.end)
            module.end = start + segment->p_memsz;
        if (segment->p_type == PT_NOTE && !module.build_id.size)
            module.build_id = find_build_id(info, segment);
    }
    return module;
}

bool module_holds(const struct dl_phdr_info *info, uint64_t address)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static uint64_t identify(const struct dl_phdr_info *info, const struct catalogue_module *module)
{
    uint64_t hash = mix(module->start, module->end);
    for (const char *c = info->dlpi_name; *c; c++)
        hash = mix(hash, (unsigned char)*c);
    for (size_t i = 0; i < module->build_id.size; i++)
        hash = mix(hash, ((const unsigned char *)module->build_id.data)[i]);
    return hash;
}

struct address_search {
    uint64_t address;
    struct module_facts facts;
};

static int match_address(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct address_search *search = context;
    if (!module_holds(info, search->address))
        return 0;
    struct catalogue_module module = module_describe(info);
    search->facts.identity = identify(info, &module);
    /* Python wheels add a hash to the loader's name. */
    const char *name = basename(info->dlpi_name);
    search->facts.is_hidden = module_holds(info, (uintptr_t)&on_file) ||
                              strncmp(name, "libOpenCL.", 10) == 0 ||
                              strncmp(name, "libOpenCL-", 10) == 0;
    search->facts.returns_to_python =
        strstr(info->dlpi_name, "/pyopencl/_cl.") || strstr(info->dlpi_name, "/numpy/");
    static const char *const pools[] = {"libtbb", "libcuda", "libnvidia", "libhsa", "libze_"};
    for (size_t i = 0; i < sizeof pools / sizeof *pools; i++)
        search->facts.serves_drivers |= strncmp(name, pools[i], strlen(pools[i])) == 0;
    return 1;
}

struct module_facts modules_find(uint64_t address)
{
    /* Catches up with any dlclose that went round the hook. */
    modules_count_unloaded();
    struct address_search search = {.address = address};
    modules_walk(match_address, &search);
    return search.facts;
}

static struct trace_bytes append_name(size_t at, const char *name)
{
    size_t length = strnlen(name, PATH_MAX - 1);
    on_file.path[at++] = '/';
    copy_bytes(on_file.path + at, name, length);
    on_file.path[at + length] = '\0';
    return (struct trace_bytes){on_file.path, at + length};
}

/* A relative name counted from where the process was when it loaded the module. */
static struct trace_bytes full_path(const char *name)
{
    if (!*name) {
        /* Without a base, the dynamic linker was itself the command. */
        long size = getauxval(AT_BASE) ? syscall(SYS_readlinkat, -1, "/proc/self/exe", on_file.path,
                                                 (size_t)PATH_MAX)
                                       : -1;
        if (size > 0)
            return (struct trace_bytes){on_file.path, (size_t)size};
        name = (const char *)getauxval(AT_EXECFN);
    }
    if (*name != '/') {
        if (options.directory) {
            size_t length = strnlen(options.directory, PATH_MAX - 1);
            copy_bytes(on_file.path, options.directory, length);
            struct trace_bytes path = append_name(length, name);
            if (access(on_file.path, F_OK) == 0)
                return path;
        }
        long size = syscall(SYS_getcwd, on_file.path, (size_t)PATH_MAX);
        if (size > 0) {
            struct trace_bytes path = append_name((size_t)size - 1, name);
            if (access(on_file.path, F_OK) == 0)
                return path;
        }
    }
    return (struct trace_bytes){name, strlen(name)};
}

static struct listed_module *find_listed(uint64_t identity)
{
    for (size_t i = 0; i < on_file.count; i++)
        if (on_file.modules[i].identity == identity)
            return &on_file.modules[i];
    return NULL;
}

static int mark_loaded(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    struct catalogue_module module = module_describe(info);
    struct listed_module *listed = find_listed(identify(info, &module));
    if (listed)
        listed->is_loaded = true;
    return 0;
}

static void write_unloaded(void)
{
    modules_walk(mark_loaded, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < on_file.count; i++) {
        struct listed_module module = on_file.modules[i];
        if (!module.is_loaded)
            record_module(&(struct catalogue_module){.start = module.start, .end = module.end});
        else
            on_file.modules[kept++] =
                (struct listed_module){module.start, module.end, module.identity, false};
    }
    on_file.count = kept;
}

static int write_if_new(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    struct catalogue_module module = module_describe(info);
    uint64_t identity = identify(info, &module);
    if (module.start >= module.end || find_listed(identity))
        return 0;
    module.path = full_path(info->dlpi_name);
    record_module(&module);
    if (on_file.count < MOST_MODULES)
        on_file.modules[on_file.count++] =
            (struct listed_module){module.start, module.end, identity, false};
    return 0;
}

struct counts {
    uint64_t loaded, unloaded;
};

static int read_counts(struct dl_phdr_info *info, size_t size, void *counts)
{
    (void)size;
    *(struct counts *)counts = (struct counts){info->dlpi_adds, info->dlpi_subs};
    return 1;
}

void modules_write(void)
{
    if (!record_is_on())
        return;
    struct counts counts = {0};
    modules_walk(read_counts, &counts);
    spin_lock(&on_file.lock);
    if (on_file.changes != counts.loaded + counts.unloaded) {
        on_file.changes = counts.loaded + counts.unloaded;
        write_unloaded();
        modules_walk(write_if_new, NULL);
    }
    spin_unlock(&on_file.lock);
}

uint64_t modules_count_unloaded(void)
{
    struct counts counts = {0};
    modules_walk(read_counts, &counts);
    uint64_t known = modules_unloaded;
    while (known < counts.unloaded &&
           !atomic_compare_exchange_weak(&modules_unloaded, &known, counts.unloaded))
        ;
    return counts.unloaded;
}

DECLARE_NEXT(dlclose);

EXPORTED int dlclose(void *handle)
{
    modules_in_doubt++;
    int result = NEXT(dlclose)(handle);
    modules_count_unloaded();
    modules_in_doubt--;
    return result;
}

enum { FOUND_CLRACE = 1, FOUND_LIBC };

static int find_first(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    if (module_holds(info, (uintptr_t)&on_file))
        return FOUND_CLRACE;
    return module_holds(info, (uintptr_t)gnu_get_libc_version()) ? FOUND_LIBC : 0;
}

bool modules_precede_libc(void)
{
    return modules_walk(find_first, NULL) == FOUND_CLRACE;
}

void modules_after_fork(void)
{
    walks = forks = 0;
    is_forking = false;
    on_file.changes = 0;
    on_file.count = 0;
    spin_unlock(&on_file.lock);
}
