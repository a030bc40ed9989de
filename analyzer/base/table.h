/* uthash, with tables keyed by a 64-bit word that skip its byte-wise hash. */
#ifndef CLRACE_BASE_TABLE_H
#define CLRACE_BASE_TABLE_H

#include "base/alloc.h"

#include <stdint.h>
#include <uthash.h>

static inline unsigned table_hash_word(uint64_t key)
{
    key *= 0x9e3779b97f4a7c15U;
    return (unsigned)(((key ^ key >> 32) * 0x9e3779b97f4a7c15U) >> 32);
}

/* `key` is the address of a uint64_t. */
#define TABLE_FIND(table, key, found) \
    HASH_FIND_BYHASHVALUE(hh, table, key, sizeof(uint64_t), table_hash_word(*(key)), found)
#define TABLE_ADD(table, field, item) \
    HASH_ADD_BYHASHVALUE(hh, table, field, sizeof(uint64_t), table_hash_word((item)->field), item)

/* Empties a table, calling `dispose` on each item. */
#define TABLE_CLEAR(table, dispose)                             \
    do {                                                        \
        __typeof__(table) table_item = (table);                 \
        HASH_CLEAR(hh, table);                                  \
        while (table_item) {                                    \
            __typeof__(table) table_next = table_item->hh.next; \
            dispose(table_item);                                \
            table_item = table_next;                            \
        }                                                       \
    } while (0)

#endif
