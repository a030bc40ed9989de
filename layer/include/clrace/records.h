/* What a trace says: the records that the layer writes and the analyzer reads, as C values.
 * docs/trace-format.md describes their bytes. The numbers of the enumerations are part of the
 * format, so new ones go at the end. Only the kinds are numbered anew in each version.
 *
 * Handles and pointers are the traced process's addresses. An *actor* is one flow of control: a
 * thread, or the callbacks that a thread runs at one depth of nesting. An actor's times never
 * decrease. */
#ifndef CLRACE_RECORDS_H
#define CLRACE_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum trace_kind {
    /* Calls and callbacks, which have an entry and a return. */
    TRACE_OTHER,      /* a call with no bearing on order: queries, compiler unloading */
    TRACE_UNMODELLED, /* an extension function that clrace knows only by name */
    TRACE_CREATE,
    TRACE_RETAIN,
    TRACE_RELEASE, /* also clSVMFree, clMemFreeINTEL and clMemBlockingFreeINTEL */
    TRACE_QUERY_HANDLES,
    TRACE_BUILD,
    TRACE_SPECIALIZE,
    TRACE_QUERY_BINARIES,
    TRACE_SET_ARG,
    TRACE_SET_EXEC_INFO,
    TRACE_SET_QUEUE_ORDER,
    TRACE_ENQUEUE,
    TRACE_CHANGE_COMMAND_BUFFER,
    TRACE_FLUSH,
    TRACE_FINISH,
    TRACE_WAIT,
    TRACE_POLL,
    TRACE_SET_USER_EVENT,
    TRACE_REGISTER_CALLBACK,
    TRACE_CALLBACK,
    /* Notes, which have one time. */
    TRACE_SYNC,
    TRACE_THREAD_BEGIN,
    TRACE_THREAD_END,
    TRACE_LOAN,
    TRACE_DEVICE,
    TRACE_NAME,
    TRACE_ACCESS,
    TRACE_KIND_COUNT,
    TRACE_FIRST_NOTE = TRACE_SYNC
};

enum trace_object {
    TRACE_OBJECT_CONTEXT,
    TRACE_OBJECT_QUEUE,
    TRACE_OBJECT_MEMORY,     /* buffers, sub-buffers, images and pipes */
    TRACE_OBJECT_ALLOCATION, /* SVM and USM; the handle is the base address */
    TRACE_OBJECT_PROGRAM,
    TRACE_OBJECT_KERNEL,
    TRACE_OBJECT_EVENT,
    TRACE_OBJECT_SAMPLER,
    TRACE_OBJECT_COMMAND_BUFFER,
    TRACE_OBJECT_SEMAPHORE,
    TRACE_OBJECT_COUNT
};

struct trace_handle {
    enum trace_object type;
    uint64_t address;
};

struct trace_words {
    const uint64_t *items;
    size_t count;
};

/* Not terminated, and text may hold any byte. */
struct trace_bytes {
    const void *data;
    size_t size;
};

/* TRACE_OTHER: every parameter as a word, in order. Its handles are in trace_record.uses. */
struct trace_other {
    struct trace_words arguments;
};

struct trace_queue {
    uint64_t device;
    uint64_t properties; /* cl_command_queue_properties */
};

enum trace_memory_kind { TRACE_BUFFER, TRACE_SUB_BUFFER, TRACE_IMAGE, TRACE_PIPE };

struct trace_memory {
    enum trace_memory_kind kind;
    uint64_t flags;        /* cl_mem_flags */
    uint64_t size;         /* bytes; 0 for an image */
    uint64_t parent;       /* the buffer or image that holds the bytes, or 0 */
    uint64_t origin;       /* of a sub-buffer */
    uint64_t host_pointer; /* with CL_MEM_USE_HOST_PTR, else 0 */
    /* Images. Unused sizes are 0, and a pitch of 0 means tightly packed. */
    uint32_t image_type; /* cl_mem_object_type */
    uint32_t pixel_size, mip_levels;
    uint64_t width, height, depth, layers, row_pitch, slice_pitch;
    /* With CL_MEM_COPY_HOST_PTR, else 0. The pitches are then those of the bytes there. */
    uint64_t copied_pointer;
    bool has_properties; /* which may import its contents from elsewhere */
};

enum trace_allocation_kind {
    TRACE_SVM_COARSE,
    TRACE_SVM_FINE,
    TRACE_USM_HOST,
    TRACE_USM_DEVICE,
    TRACE_USM_SHARED
};

struct trace_allocation {
    enum trace_allocation_kind kind;
    uint64_t size;
    bool lacks_atomics; /* from clSVMAlloc without CL_MEM_SVM_ATOMICS */
};

enum trace_program_origin {
    TRACE_FROM_SOURCE,
    TRACE_FROM_IL,
    TRACE_FROM_BINARY,
    TRACE_FROM_BUILT_IN
};

enum { TRACE_MAX_CODE = 64 << 20 };

struct trace_program {
    enum trace_program_origin origin;
    struct trace_bytes code;    /* the joined source strings, or the SPIR-V */
    struct trace_words hashes;  /* of each binary */
    struct trace_words devices; /* one per hash */
    /* The kernel files that the process had opened lately: absolute paths, each ended by a NUL. */
    struct trace_bytes files_read;
    bool is_left_out; /* the code is over TRACE_MAX_CODE, or there was no memory to copy it */
};

struct trace_kernel {
    uint64_t program;
    uint64_t original; /* clCloneKernel's source, which supplies program, name and arguments */
    struct trace_bytes name;
};

/* clCreateKernelsInProgram is a TRACE_OTHER followed by one of these per kernel. A handle of 0
 * means that the call failed. */
struct trace_create {
    struct trace_handle object;
    uint64_t context;
    union {
        struct trace_queue queue;
        struct trace_memory memory;
        struct trace_allocation allocation;
        struct trace_program program;
        struct trace_kernel kernel;
        bool is_user_event;        /* otherwise it stands for a fence of another API */
        struct trace_words queues; /* of a command buffer */
    };
};

/* TRACE_RETAIN and TRACE_RELEASE. */
struct trace_reference {
    struct trace_handle object;
    bool blocking; /* clMemBlockingFreeINTEL */
};

/* A clGet*Info call that handed out handles, which stay valid while their holder lives. The
 * addresses of a buffer on its devices come as handles of allocations. */
struct trace_query_handles {
    struct trace_handle holder;
    uint32_t parameter;
    enum trace_object type;
    struct trace_words handles;
};

enum trace_build_step { TRACE_BUILD_ALL, TRACE_COMPILE, TRACE_LINK };

struct trace_build {
    enum trace_build_step step;
    uint64_t program; /* a link creates it */
    uint64_t device;  /* the first that it is built for */
    bool blocking;    /* no callback was given */
    struct trace_bytes options, directory;
    struct trace_words inputs;       /* embedded headers, or the programs to link */
    struct trace_bytes header_names; /* one per input of a compile, each ended by a NUL */
    struct trace_words devices;      /* all that it is built for */
    /* "NAME=VALUE" and a NUL for each variable of build_variables.h that is set. */
    struct trace_bytes environment;
};

struct trace_specialize {
    uint64_t program;
    uint32_t constant;
    struct trace_bytes value;
};

struct trace_query_binaries {
    uint64_t program;
    struct trace_words hashes;
    struct trace_words devices; /* one per hash */
};

enum trace_arg_form {
    TRACE_ARG_VALUE,  /* bytes, which may be a handle */
    TRACE_ARG_NULL,   /* local memory of `size` bytes, or a null buffer */
    TRACE_ARG_POINTER /* SVM or USM; the value is the 8-byte pointer */
};

struct trace_set_arg {
    uint64_t kernel;
    uint32_t index;
    enum trace_arg_form form;
    uint64_t size;
    struct trace_bytes value; /* empty if the call failed before it could be read */
};

struct trace_set_exec_info {
    uint64_t kernel;
    uint32_t parameter;        /* cl_kernel_exec_info */
    struct trace_words values; /* the pointers, or one flag */
};

struct trace_set_queue_order {
    uint64_t queue;
    bool out_of_order;
};

enum trace_space {
    TRACE_IN_BUFFER,  /* bytes of the cl_mem `base` */
    TRACE_IN_IMAGE,   /* origin and extent as the call gave them: x counts pixels */
    TRACE_IN_OBJECT,  /* all of the cl_mem `base`, or of the allocation that holds that pointer */
    TRACE_IN_POINTER, /* bytes from the address `base`: host memory, SVM or USM */
};

/* Byte x of row y of slice z lies at z * slice_pitch + y * row_pitch + x. Pitches are never 0 where
 * they matter, and unused extents are 1. */
struct trace_region {
    enum trace_space space;
    bool writes;
    uint64_t base;
    uint64_t origin[3], extent[3];
    uint64_t row_pitch, slice_pitch;
    uint32_t mip_level;
};

enum trace_command {
    TRACE_TRANSFER, /* reads, writes, copies, fills, migrations, acquires and releases */
    TRACE_LAUNCH,
    TRACE_NATIVE_KERNEL,
    TRACE_MAP,     /* one region, which writes unless the mapping is for reading only */
    TRACE_UNMAP,   /* `object` is the cl_mem, or 0 for SVM */
    TRACE_MARKER,  /* with no waits, it follows every earlier command */
    TRACE_BARRIER, /* the same, and holds every later one; also clEnqueueWaitForEvents */
    TRACE_FREE,    /* a TRACE_IN_OBJECT region per pointer */
    TRACE_SIGNAL_SEMAPHORES,
    TRACE_WAIT_SEMAPHORES,
    TRACE_RUN_COMMAND_BUFFER, /* `object` is the command buffer; `queue` is 0 for its own */
};

struct trace_geometry {
    uint32_t dimensions;
    uint64_t offset[3], global[3];
    uint64_t local[3]; /* 0 where the driver chooses */
};

/* Handles and waits are on file before the driver is called. Whatever lies behind other pointers
 * is present only after success, except that a blocking call that never returned may lack it. */
struct trace_enqueue {
    enum trace_command command;
    uint64_t queue;
    /* Not 0 when the command is only recorded there; waits and event are then sync points plus 1.
     */
    uint64_t command_buffer;
    bool blocking;
    struct trace_words waits;
    uint64_t event; /* 0 if the caller asked for none */
    const struct trace_region *regions;
    size_t region_count;
    uint64_t object; /* the kernel of a launch; see also the commands above */
    struct trace_geometry geometry;
    uint64_t mapped_pointer, mapped_size; /* the host's view that a map gave or an unmap ends */
    struct trace_words semaphores;
    uint64_t callback; /* names the body of a native kernel or a free function; 0 for none */
    uint64_t capture;  /* of a launch or of a command buffer's run: see capture.h */
    struct trace_bytes pattern; /* of a fill that a command buffer records, above level fast */
    uint64_t mapped_pitches[2]; /* of the rows and slices in the view of an image */
};

struct trace_change_command_buffer {
    uint64_t command_buffer;
    bool updates; /* clUpdateMutableCommandsKHR, as opposed to finalising */
};

/* TRACE_POLL and TRACE_SET_USER_EVENT. Of an actor's equal polls only the first two are kept. */
struct trace_event_status {
    uint64_t event;
    int32_t status;
};

enum trace_callback_kind {
    TRACE_ON_EVENT,
    TRACE_ON_DESTRUCTION, /* of a memory object, program or context */
    TRACE_ON_BUILD,
    TRACE_AS_COMMAND /* the body of a native kernel or a free function */
};

struct trace_register_callback {
    uint64_t callback; /* unique in the trace */
    enum trace_callback_kind kind;
    struct trace_handle object;
    int32_t on_status;
};

/* Build callbacks have no registration record, so `callback` is 0 and the layer passes the
 * builder's knowledge on through a TRACE_SYNC. */
struct trace_callback {
    uint64_t callback;
    enum trace_callback_kind kind;
    struct trace_handle object; /* the handle that it receives, if any */
    int32_t status;
};

/* Through host synchronisation, the actor now follows all that `actor` did up to a time: that of
 * its latest entry or return when it released. */
struct trace_knowledge {
    uint32_t actor;
    uint64_t until_ns;
    uint64_t by_lineage_ns; /* the same through thread creation and joining alone; 0 for nothing */
};

/* Written just before the actor's next record, and only with what is new. OpenCL's own edges are
 * not in it. A callback begins knowing nothing.
 *
 * Much news, which other actors are likely to get too, is written once as a *digest*. Digests are
 * numbered from 1, and only the latest TRACE_DIGESTS are named. */
enum { TRACE_DIGESTS = 4 };

struct trace_sync {
    const struct trace_knowledge *items;
    size_t count;
    uint64_t defines; /* if not 0, the news is added to this digest and not to the actor */
    uint64_t recalls; /* a digest that is part of the news, or 0 */
    bool has_slept;   /* some of it ended a wait, without a time limit, for a signal */
};

enum trace_loan_fate {
    TRACE_LOAN_CHANGED,
    TRACE_LOAN_FREED,
    TRACE_LOAN_GONE,
    TRACE_LOAN_OFF_STACK
};

/* Host memory that the enqueue entered by `actor` at `enqueue_ns` lent was found changed, freed,
 * unmapped, or in a frame that has returned. The note is stamped after the look, and comes before
 * the return or callback entry that prompted it. A free carries its own stack. */
struct trace_loan {
    uint32_t actor;
    uint64_t enqueue_ns;
    enum trace_loan_fate fate;
    uint64_t address, size; /* the narrowest known range that holds the change; the freed block */
};

/* Why the host may not touch some memory. */
enum trace_custody {
    TRACE_LENT,          /* to a pending command */
    TRACE_MAP_PENDING,   /* the pointer of a map that has not ended */
    TRACE_READ_MAPPING,  /* which forbids only stores */
    TRACE_UNMAPPED,      /* the pointer of a mapping that is over */
    TRACE_DEVICE_MEMORY, /* coarse SVM that is not mapped, and device USM */
    TRACE_DEVICE_RESULT  /* a CL_MEM_USE_HOST_PTR array that a command may have written */
};

enum trace_deed {
    TRACE_LOADED,
    TRACE_STORED,
    TRACE_TOUCHED, /* one of the two; a watchpoint does not say which */
    TRACE_CHANGED  /* a checksum shows a store somewhere in the range, and there is no stack */
};

/* The host has touched memory under the guard that the call entered by `actor` at `enqueue_ns`
 * raised. There is a note for each guard that the access met, the likeliest first. */
struct trace_access {
    uint32_t actor;
    uint64_t enqueue_ns;
    enum trace_custody custody;
    enum trace_deed deed;
    uint64_t address, size;      /* some of these bytes were touched */
    struct trace_bytes function; /* the system call that did it, if any */
};

/* Precedes the first queue or build that names the device. */
struct trace_device {
    uint64_t device;
    uint64_t root; /* the device that a sub-device is part of; else itself */
    uint32_t address_bits;
    bool has_images;
    bool has_system_svm; /* kernels may use any host pointer */
    struct trace_bytes name, platform, version, c_version;
    struct trace_bytes extensions, features; /* separated by spaces */
    struct trace_bytes driver; /* its version, a comma and a space, and the platform's */
};

/* Precedes the first call of a thread that the program was seen to create. */
struct trace_thread_begin {
    uint32_t lineage;    /* see clrace/naming.h */
    uint64_t created_ns; /* 0 if that was before the trace began */
};

/* From clrace/annotate.h. */
struct trace_name {
    uint64_t address;
    struct trace_bytes name;
};

#define TRACE_NEVER UINT64_MAX

struct trace_record {
    enum trace_kind kind;
    uint32_t actor;       /* from 1, never reused */
    const char *function; /* lives as long as the trace; "" for notes and callbacks */
    uint32_t thread;      /* the kernel's thread id */
    uint32_t stack;       /* 0 for none */
    uint64_t entry_ns;    /* since the trace began; above 0 */
    uint64_t return_ns;   /* TRACE_NEVER if the trace ends first; may equal entry_ns */
    int32_t status;       /* 0 until it returns */
    bool overlapped;      /* it began while another thread was inside a call on the same kernel */
    /* 0, except for a set that read no clock. That began between entry_ns and this, which is
     * TRACE_NEVER if its thread has no later time on file. */
    uint64_t latest_ns;
    /* Handles that the call takes and that its payload does not name. */
    const struct trace_handle *uses;
    size_t use_count;
    union {
        struct trace_other other;
        struct trace_create create;
        struct trace_reference reference;
        struct trace_query_handles query_handles;
        struct trace_build build;
        struct trace_specialize specialize;
        struct trace_query_binaries query_binaries;
        struct trace_set_arg set_arg;
        struct trace_set_exec_info set_exec_info;
        struct trace_set_queue_order set_queue_order;
        struct trace_enqueue enqueue;
        struct trace_change_command_buffer change_command_buffer;
        uint64_t queue;            /* TRACE_FLUSH, TRACE_FINISH */
        struct trace_words events; /* TRACE_WAIT */
        struct trace_event_status event_status;
        struct trace_register_callback register_callback;
        struct trace_callback callback;
        struct trace_sync sync;
        struct trace_thread_begin thread_begin;
        struct trace_loan loan;
        struct trace_access access;
        struct trace_device device;
        struct trace_name name;
    };
};

#endif
