/* The data file beside a trace, which holds what chosen launches could read. docs/trace-format.md
 * describes it. The driver copies into its mapped pages, so a crash loses nothing that has run. */
#ifndef CLRACE_CAPTURE_H
#define CLRACE_CAPTURE_H

#include <clrace/checksum.h>
#include <inttypes.h>
#include <stdio.h>

#define CAPTURE_MAGIC "\211cldata\n"
/* If set, the folder that takes the data files in place of the traces' own. */
#define CAPTURE_FOLDER_VARIABLE "CLRACE_DATA_FOLDER"

/* What trace_enqueue.capture holds when it is not the id of a capture_head. */
enum capture_absence {
    CAPTURE_NOT_CHOSEN,
    CAPTURE_OVER_BUDGET,
    CAPTURE_NO_ROOM,
    CAPTURE_UNSUPPORTED,
    CAPTURE_FIRST_OFFSET = 64
};

enum { CAPTURE_ALIGNMENT = 64, CAPTURE_MOST_PIECES = 1 << 12 };

/* A head's id is its offset, with the number of heads recycled before it above these bits. */
enum { CAPTURE_OFFSET_BITS = 44 };

/* What an analysis that follows the run writes into a private file. */
struct capture_reader {
    uint64_t passed_ns;  /* it has replayed every step before this time */
    uint64_t is_stalled; /* the process is not to wait for it */
};

struct capture_file_header {
    char magic[8];
    uint64_t identity; /* of its trace */
    struct capture_reader reader;
    uint64_t recycled_heads;
    uint64_t waiting_threads; /* for the reader */
};

/* Its four words are set in this order, each with one store. It is followed by `piece_count` of
 * capture_piece, and then as many of capture_contents. */
struct capture_head {
    uint64_t planned;   /* capture_key */
    uint64_t described; /* capture_sum_of_description, once the pieces are final */
    uint64_t copied;    /* the same again, written by the driver after all contents */
    uint64_t settled;   /* capture_sum_of_contents, once they are hashed */
    uint32_t piece_count;
    uint32_t sub_group_size; /* 0 if unknown */
};

enum capture_kind { CAPTURE_BUFFER, CAPTURE_IMAGE, CAPTURE_SVM, CAPTURE_USM, CAPTURE_SAMPLER };

struct capture_image_format {
    uint32_t channel_order, channel_type;
};

struct capture_sampler {
    uint32_t is_normalized, addressing_mode, filter_mode;
};

struct capture_piece {
    uint64_t handle; /* of an allocation, its base address */
    uint64_t size;   /* an image's rows and slices are tightly packed */
    uint64_t offset; /* where the driver copies it to; 0 if it does not */
    uint64_t flags;  /* cl_mem_flags, with those that a sub-buffer inherits */
    uint32_t kind;   /* enum capture_kind */
    struct capture_image_format format;
    struct capture_sampler sampler;
};

/* Where the bytes stay, which is the place of the first that were equal. */
struct capture_contents {
    uint64_t hash, offset;
};

static inline size_t capture_size(size_t piece_count)
{
    return sizeof(struct capture_head) +
           piece_count * (sizeof(struct capture_piece) + sizeof(struct capture_contents));
}

static inline struct capture_piece *capture_pieces(struct capture_head *head)
{
    return (struct capture_piece *)(head + 1);
}

static inline struct capture_contents *capture_contents(struct capture_head *head)
{
    return (struct capture_contents *)(capture_pieces(head) + head->piece_count);
}

static inline uint64_t capture_offset(uint64_t id)
{
    return id & ((UINT64_C(1) << CAPTURE_OFFSET_BITS) - 1);
}

/* None of these three is ever 0. */
static inline uint64_t capture_key(uint64_t identity, uint64_t id)
{
    return XXH3_64bits_withSeed(&id, sizeof id, identity) | 1;
}

static inline uint64_t capture_sum_of_description(struct capture_head *head)
{
    const char *first = (const char *)head + offsetof(struct capture_head, piece_count);
    size_t size = (size_t)((const char *)capture_contents(head) - first);
    return XXH3_64bits_withSeed(first, size, head->planned) | 1;
}

static inline uint64_t capture_sum_of_contents(struct capture_head *head)
{
    size_t size = head->piece_count * sizeof(struct capture_contents);
    return XXH3_64bits_withSeed(capture_contents(head), size, head->described) | 1;
}

/* False if the path is too long. `folder` may be NULL. */
static inline bool capture_path(char *path, size_t capacity, const char *trace, const char *folder,
                                uint64_t identity)
{
    int length = folder ? snprintf(path, capacity, "%s/%" PRIx64 ".data", folder, identity)
                        : snprintf(path, capacity, "%s.data", trace);
    return length > 0 && (size_t)length < capacity;
}

#endif
