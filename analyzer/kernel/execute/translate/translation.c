#include "kernel/execute/translate/translation.h"

enum { MAX_LANES_IN_ALL = 1 << 21 };

void jit_fail(struct jit *jit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    jit->reason = arena_keep(jit->keep, alloc_vformat(format, arguments));
    va_end(arguments);
    longjmp(jit->failure, 1);
}

struct jit_entry *jit_entry(struct jit *jit, const void *key)
{
    uint64_t word = (uintptr_t)key;
    struct jit_entry *entry;
    TABLE_FIND(jit->entries, &word, entry);
    if (!entry) {
        entry = NEW(struct jit_entry);
        entry->key = word;
        TABLE_ADD(jit->entries, key, entry);
    }
    return entry;
}

struct jit_value jit_new_value(struct jit *jit, unsigned count)
{
    jit->lane_count += count;
    if (jit->lane_count > MAX_LANES_IN_ALL)
        jit_fail(jit, "with every call inlined it has over %d values", MAX_LANES_IN_ALL);
    return (struct jit_value){
        count, arena_keep(&jit->scratch, alloc_zeroed(count + 1, sizeof(struct jit_lane)))};
}

struct jit_value jit_scalar(struct jit *jit, struct jit_lane lane)
{
    struct jit_value value = jit_new_value(jit, 1);
    *value.lanes = lane;
    return value;
}

const char *jit_name(LLVMValueRef value)
{
    return LLVMGetValueName2(value, &(size_t){0});
}

struct run_site *jit_site(struct jit *jit, enum execute_action action)
{
    struct run_site *site = arena_keep(jit->keep, NEW(struct run_site));
    *site = (struct run_site){.root = EXECUTE_NONE,
                              .index = (uint32_t)jit->program->sites.count,
                              .action = action,
                              .function = jit->function_name,
                              .place = jit->place};
    ARRAY_PUSH(&jit->program->sites, site);
    return site;
}
