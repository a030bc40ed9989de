/* The data that a launch could read, as it was just before the launch ran. */
#ifndef CLRACE_TRACE_CAPTURE_H
#define CLRACE_TRACE_CAPTURE_H

#include "base/array.h"

#include <clrace/capture.h>
#include <clrace/format.h>
#include <stdbool.h>

/* A buffer, sub-buffer (its own range), image, SVM or USM block, or sampler. */
struct captured_object {
    uint64_t handle;   /* of a block, its base address */
    const void *bytes; /* NULL for a sampler, and if the driver would not copy it */
    uint64_t size;     /* an image's rows and slices are tightly packed */
    uint64_t hash;     /* of the bytes */
    uint64_t flags;    /* cl_mem_flags, with those that a sub-buffer inherits */
    uint32_t channel_order, channel_type; /* as in cl_image_format; 0 for what is no image */
    /* A sampler's properties as the API gives them; the modes are 0 for what is none. */
    bool is_normalized;
    uint32_t addressing_mode, filter_mode;
};

/* It has the objects that the arguments and clSetKernelExecInfo name and that the program still
 * held; with indirect access, every USM block too. That of a command buffer is taken before its
 * first command, and has the objects of all its launches and the sources of its copies. */
struct capture {
    /* Why there is none, and what to do about that (maybe NULL), in the words of a "not checked"
     * line. Both are static, and NULL if there is a capture. */
    const char *absence, *remedy;
    ARRAY(struct captured_object) objects; /* by handle */
    uint32_t sub_group_size;               /* the launch's largest; 0 if unknown */
};

/* NULL if it has none. */
const struct captured_object *capture_find(const struct capture *capture, uint64_t handle);

/* A trace's data file, which is opened when it is first needed. */
struct capture_file {
    char *path;
    int file;
    uint64_t identity;
    bool is_private, is_open, is_damaged;
    bool is_to_come;       /* the latest is absent only because the launch has yet to begin */
    struct capture latest; /* which the commands of a command buffer share */
    uint64_t latest_id;
};

/* `folder` is NULL for the file beside the trace. */
void capture_file_find(struct capture_file *data, const char *trace_path, const char *folder,
                       const struct format_header *header);
/* `id` is a trace_enqueue.capture. The result is valid until the next call. */
const struct capture *capture_file_read(struct capture_file *data, uint64_t id);
/* Tells the process of a private file how far the analysis is. Gives whether it waits for that. */
bool capture_file_tell(struct capture_file *data, struct capture_reader reader);
void capture_file_close(struct capture_file *data);

#endif
