/* The careful pass's search for races. Every access that it remembers did happen, so forgetting
 * others can lose a race but never invent one. */
#ifndef CLRACE_KERNEL_EXECUTE_MEMORY_RACES_H
#define CLRACE_KERNEL_EXECUTE_MEMORY_RACES_H

#include "kernel/execute/state/state.h"

enum { RACE_MAX_SITES = 1 << 24 };

struct race_record {
    uint32_t item;
    uint32_t time; /* 0 for none */
    uint32_t site : 24;
    uint32_t action : 2;
    uint32_t scope : 3;
    uint32_t is_inexact : 1;
};

struct race_cell {
    struct race_record writes[2], reads[2];
};

struct run_access {
    const struct run_site *site;
    struct run_spot spot;
    uint64_t size;
    enum execute_action action;
    enum run_scope scope; /* of an atomic */
    const void *stored;   /* the bytes that a plain write is about to store */
};

void races_check(struct run_item *item, const struct run_bank *bank,
                 const struct run_access *access);

#endif
