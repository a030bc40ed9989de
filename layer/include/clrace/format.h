/* The frame of a trace file: header, chunks and tags. docs/trace-format.md describes it. */
#ifndef CLRACE_FORMAT_H
#define CLRACE_FORMAT_H

#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Traces are little-endian, and their headers are mapped as they are"
#endif

#define FORMAT_MAGIC "\211clrace\n"

enum {
    FORMAT_VERSION = 2,
    FORMAT_CHUNK_MAGIC = 0x6b6e6863,
    FORMAT_ALIGNMENT = 4096,        /* of every chunk's offset and size */
    FORMAT_CATALOGUE = 0,           /* the stream of functions, modules and stacks */
    FORMAT_ATTACHMENTS = INT32_MAX, /* the stream of what was added after the process ended */

    FORMAT_MAX_RECORD = 128 << 20,
    FORMAT_MAX_ITEMS = 1 << 20, /* in one list */
    FORMAT_MAX_ACTOR = 1 << 22,
    FORMAT_MAX_FUNCTION = 4095
};

enum format_stop { FORMAT_RECORDING, FORMAT_CAPPED, FORMAT_NO_ROOM };

enum format_unguarded {
    FORMAT_OVER_BUDGET,
    FORMAT_NO_WATCHPOINTS,
    FORMAT_NO_PROTECTION,
    FORMAT_TOO_MANY,
    FORMAT_LIFTED_EARLY,
    FORMAT_UNGUARDED_CAUSES
};

struct format_header {
    char magic[8];
    uint32_t version;
    uint32_t first_chunk; /* its offset */
    uint64_t run_id;
    uint64_t size;    /* where the last chunk ends */
    uint64_t stop_ns; /* records from this time on may be missing; all ones if none is */
    uint32_t stop;    /* enum format_stop */
    uint32_t exited;
    uint32_t pid;
    int32_t rank;
    uint32_t has_host_hooks;
    uint32_t active_threads;
    uint32_t stream_count;
    uint32_t unwatched_loans; /* ranges of lent host memory whose changes could not be seen */
    uint32_t level;           /* enum level */
    uint32_t unguarded[FORMAT_UNGUARDED_CAUSES]; /* ranges in which accesses may have gone unseen */
    uint64_t reach;                              /* the file is no longer than this */
    /* Checksums of the rest. They differ only while a field changes, and one of them fits. */
    uint64_t seals[2];
    uint64_t created_unix_ns; /* no earlier than time 0 of the records; 0 if unknown */
    char host[128];
    char command[3840]; /* the program's name, a NUL, and perhaps its arguments */
};

struct format_chunk {
    uint32_t magic;
    uint32_t stream;
    uint32_t thread;
    uint32_t sequence; /* within the stream, from 0 */
    uint64_t size;     /* this header included */
    uint64_t start_ns;
    /* Format 1 lacks these two. */
    uint64_t check; /* of the fields above */
    uint64_t seal;  /* the length in use and its checksum; a record counts once this takes it in */
};

_Static_assert(sizeof(struct format_header) == FORMAT_ALIGNMENT, "the header fills one block");

/* A record is its tag, its size, the time since the record before, and its fields. */
enum format_tag {
    FORMAT_END,       /* a lone byte: nothing follows in this stream */
    FORMAT_CONTINUED, /* a lone byte: the stream goes on in its next chunk */
    FORMAT_ACTOR,
    FORMAT_RETURN,
    FORMAT_RETURN_RESULTS,  /* with the fields of fields_of_results */
    FORMAT_RETURN_RESTATED, /* with all fields again, which replace those of the entry */
    FORMAT_FUNCTION,
    FORMAT_MODULE,
    FORMAT_STACK,
    FORMAT_SHORT_SET,      /* the entry of a plain clSetKernelArg */
    FORMAT_SHORT_SET_DONE, /* format 1: the same, retagged in place of a return */
    FORMAT_ATTACHMENT,
    FORMAT_SET_HABIT,       /* fills a slot of habits.h */
    FORMAT_NEW_LAUNCH,      /* the entry of a launch, which also fills a slot */
    FORMAT_HABITUAL_LAUNCH, /* the entry of one like that in a slot */
    FORMAT_RETURN_AS_USUAL, /* either succeeded, with the geometry that the slot has */
    FORMAT_ENTRY = 32,      /* plus the enum trace_kind */
    /* From here on records are brief: no size and no time, and the tag counts the bytes after it.
     */
    FORMAT_SET_SUCCEEDED = 128, /* ends a set, with the value unless its entry has that */
    /* The slot, then the low bytes of the value XOR the slot's. With all 8 it is an entry, and with
     * fewer a whole call that succeeded. */
    FORMAT_HABITUAL_SET = 192
};

enum { FORMAT_FIRST_BRIEF = FORMAT_SET_SUCCEEDED, FORMAT_LONGEST_BRIEF = 63 };

/* What a chunk's records leave out because an earlier one said it. */
struct format_history {
    uint64_t time_ns;
    uint64_t kernel, queue;
    uint32_t actor;
};

#endif
