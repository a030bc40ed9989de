/* Names by which a call is found again in another run of the same build. The layer works them out
 * as the calls come, and the analyzer from a trace; both must come to the same. */
#ifndef CLRACE_NAMING_H
#define CLRACE_NAMING_H

#include <clrace/records.h>
#include <string.h>

/* Written as BUILD.SITE.THREAD.OCCURRENCE, the first two in hexadecimal. */
struct call_name {
    uint32_t build;      /* a digest of the build id of the outermost module on its stack */
    uint32_t site;       /* a digest of its stack */
    uint32_t thread;     /* the lineage */
    uint32_t occurrence; /* among that thread's calls from that site, from 1 */
};

enum { NAMING_MOST_FRAMES = 16 };

/* The main thread's lineage is 0. Callbacks share one, as the driver chooses their threads. */
#define NAMING_CALLBACKS UINT32_MAX

/* Of the `ordinal`th thread, from 1, that a thread creates. */
static inline uint32_t naming_lineage(uint32_t creator, uint32_t ordinal)
{
    return creator * 1021 + ordinal;
}

/* For the first two the trace may hold no more than the caller. Beneath a callback lies whatever
 * the driver happened to run it from. */
static inline size_t naming_depth(enum trace_kind kind, uint32_t thread)
{
    return kind == TRACE_SET_ARG || kind == TRACE_OTHER || thread == NAMING_CALLBACKS
               ? 1
               : NAMING_MOST_FRAMES;
}

/* FNV-1a. */
static inline uint32_t naming_digest(uint32_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * 16777619;
    return digest;
}

static inline uint32_t naming_build(struct trace_bytes build_id)
{
    return naming_digest(1, build_id.data, build_id.size);
}

/* From the innermost outwards, without generated code. The system's run-time libraries are left
 * out, so that a name is good on another machine. */
static inline void naming_add_frame(struct call_name *name, const char *module_path,
                                    struct trace_bytes build_id, uint64_t offset)
{
    if (strstr(module_path, "/libc.so") || strstr(module_path, "/libstdc++.so"))
        return;
    name->build = naming_build(build_id);
    name->site = naming_digest(name->site ^ name->build, &offset, sizeof offset);
}

/* After the frames: each of an interpreter's, from the innermost outwards. */
static inline void naming_add_script_frame(struct call_name *name, struct trace_bytes function,
                                           uint32_t line)
{
    name->site = naming_digest(name->site, function.data, function.size);
    name->site = naming_digest(name->site, &line, sizeof line);
}

static inline bool naming_is_same_place(struct call_name a, struct call_name b)
{
    return a.site == b.site && a.thread == b.thread;
}

#endif
