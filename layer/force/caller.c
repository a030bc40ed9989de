#include "force/caller.h"

#include "base/word_cache.h"
#include "record/options.h"
#include "record/thread.h"
#include "stack/modules.h"
#include "stack/python.h"
#include "stack/unwind.h"
#include "sync/threads.h"

#include <clrace/schedule.h>
#include <link.h>

static struct word_cache sites;
/* The lineages of the threads a and b, plus 1; 0 until a thread has the letter. */
static _Atomic uint64_t lettered[2];

struct frame_search {
    uint64_t address;
    struct call_name *name;
};

static int add_frame(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct frame_search *search = context;
    if (!module_holds(info, search->address))
        return 0;
    naming_add_frame(search->name, info->dlpi_name, module_describe(info).build_id,
                     search->address - info->dlpi_addr);
    return 1;
}

static uint32_t digest_frames(size_t depth)
{
    uint64_t addresses[NAMING_MOST_FRAMES];
    struct walk walk = {.addresses = addresses, .limit = depth};
    unwind_stack(&walk);
    struct call_name name = {0};
    for (size_t i = 0; i < walk.count; i++)
        modules_walk(add_frame, &(struct frame_search){addresses[i], &name});
    return name.site;
}

struct call_name caller_place(enum trace_kind kind)
{
    uint32_t thread = this_thread.callback_depth ? NAMING_CALLBACKS
                      : self.thread              ? self.thread->lineage
                                                 : 0;
    size_t depth = naming_depth(kind, thread);
    struct walk walk = {.limit = depth < options.stack_depth ? depth : options.stack_depth};
    unwind_stack(&walk);
    uint64_t site;
    if (!word_cache_get(&sites, walk.hash | 1, &site)) {
        site = digest_frames(walk.limit);
        word_cache_put(&sites, walk.hash | 1, site);
    }
    struct call_name name = {.site = (uint32_t)site, .thread = thread};
    const struct script_frame *scripts[PYTHON_MOST_FRAMES];
    size_t count = python_is_present && walk.count ? python_frames(walk.first_address, scripts) : 0;
    for (size_t i = 0; i < count; i++)
        naming_add_script_frame(&name, scripts[i]->place.function, scripts[i]->place.line);
    return name;
}

bool caller_fits(struct call_name wanted, struct call_name place)
{
    if (wanted.site != place.site || !schedule_is_loose(wanted.thread))
        return naming_is_same_place(wanted, place);
    if (wanted.thread == SCHEDULE_THREAD_ALL)
        return true;
    bool is_b = wanted.thread == SCHEDULE_THREAD_B;
    uint64_t own = (uint64_t)place.thread + 1;
    if (lettered[!is_b] != own)
        atomic_compare_exchange_strong(&lettered[is_b], &(uint64_t){0}, own);
    return lettered[is_b] == own;
}

void caller_after_fork(void)
{
    lettered[0] = lettered[1] = 0;
}

static int has_build(struct dl_phdr_info *info, size_t size, void *build)
{
    (void)size;
    return naming_build(module_describe(info).build_id) == *(const uint32_t *)build;
}

bool caller_build_is_loaded(uint32_t build)
{
    return modules_walk(has_build, &build);
}
