#include "loan/guard/protection.h"

#include "loan/guard/proc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Each protected row takes two of the process's 65,530 mappings. */
enum { MOST_PROTECTED_ROWS = 256, DIGEST_BYTES = 64 << 10, DIGEST_PIECES = 256 };

struct stretch {
    uint64_t start, end;
};

static uint64_t protected_rows(const struct area *area)
{
    uint64_t rows = area->row_size >= (uint64_t)getpagesize() ? area->size / area->row_size : 0;
    return rows < MOST_PROTECTED_ROWS ? rows : MOST_PROTECTED_ROWS;
}

/* Empty, and at the end of the row, if it holds no whole page. */
static struct stretch pages_of_row(const struct area *area, uint64_t row)
{
    uint64_t page = (uint64_t)getpagesize(), start = area_address(area, row * area->row_size);
    uint64_t end = start + area->row_size;
    struct stretch pages = {(start + page - 1) & -page, end & -page};
    return pages.start < pages.end ? pages : (struct stretch){end, end};
}

uint64_t protection_reach(const struct area *area)
{
    uint64_t size = 0;
    for (uint64_t row = 0; row < protected_rows(area); row++)
        size += pages_of_row(area, row).end - pages_of_row(area, row).start;
    return size;
}

bool protection_covers(const struct area *area, uint64_t address)
{
    for (uint64_t row = 0; row < protected_rows(area); row++)
        if (pages_of_row(area, row).start <= address && address < pages_of_row(area, row).end)
            return true;
    return false;
}

bool protection_set(const struct area *area, int access)
{
    bool has_worked = true;
    for (uint64_t row = 0; row < protected_rows(area); row++) {
        struct stretch pages = pages_of_row(area, row);
        if (pages.start < pages.end)
            has_worked &= syscall(SYS_mprotect, pages.start, pages.end - pages.start, access) == 0;
    }
    return has_worked;
}

struct examination {
    struct stretch left;
    enum page_kind kind;
};

/* A line of /proc/self/maps is "start-end rights offset device inode name". Gives whether it
 * settles the matter. */
static bool examine_line(const char *line, void *context)
{
    struct examination *examination = context;
    char *rest;
    uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
    if (end <= examination->left.start)
        return false;
    enum page_kind kind = strncmp(rest, " r-", 3) == 0 ? PAGES_CONSTANT
                          : strncmp(rest, " rw-p", 5) != 0 && strncmp(rest, " rw-s", 5) != 0
                              ? PAGES_SPECIAL
                          : strstr(rest, "[stack]") ? PAGES_STACK
                                                    : PAGES_PLAIN;
    bool is_devices =
        (strstr(rest, " /dev/") && !strstr(rest, " /dev/shm/")) || strstr(rest, "hugepage");
    bool is_mixed = examination->kind != PAGES_UNKNOWN && examination->kind != kind;
    examination->kind =
        is_devices || is_mixed || start > examination->left.start ? PAGES_SPECIAL : kind;
    examination->left.start = end;
    return end >= examination->left.end || examination->kind == PAGES_SPECIAL;
}

enum page_kind protection_examine(const struct area *area)
{
    struct examination examination = {{area->start, area_end(area)}, PAGES_UNKNOWN};
    return proc_find_line("/proc/self/maps", examine_line, &examination) ? examination.kind
                                                                         : PAGES_SPECIAL;
}

/* The kernel reads the memory, so that what is gone cannot fault. */
static struct {
    char bytes[DIGEST_BYTES];
    struct iovec pieces[DIGEST_PIECES];
    size_t size, count;
    uint64_t hash; /* 0 after a failure */
} digest;

static void hash_pieces(void)
{
    struct iovec room = {digest.bytes, digest.size};
    if (digest.hash && digest.size) {
        long size =
            syscall(SYS_process_vm_readv, gettid(), &room, 1UL, digest.pieces, digest.count, 0UL);
        digest.hash = size == (long)digest.size
                          ? XXH3_64bits_withSeed(digest.bytes, digest.size, digest.hash) | 1
                          : 0;
    }
    digest.size = digest.count = 0;
}

static void add_to_digest(uint64_t start, uint64_t end)
{
    while (start < end && digest.hash) {
        uint64_t room = DIGEST_BYTES - digest.size, size = end - start < room ? end - start : room;
        digest.pieces[digest.count++] = (struct iovec){(void *)start, size};
        digest.size += size;
        start += size;
        if (digest.size == DIGEST_BYTES || digest.count == DIGEST_PIECES)
            hash_pieces();
    }
}

uint64_t protection_digest(const struct area *area, bool skips_pages)
{
    digest.hash = 1;
    uint64_t skipping_rows = skips_pages ? protected_rows(area) : 0;
    for (uint64_t row = 0; row < area->size / area->row_size && digest.hash; row++) {
        uint64_t start = area_address(area, row * area->row_size), end = start + area->row_size;
        struct stretch pages =
            row < skipping_rows ? pages_of_row(area, row) : (struct stretch){end, end};
        add_to_digest(start, pages.start);
        add_to_digest(pages.end, end);
    }
    hash_pieces();
    return digest.hash;
}
