/* A finding, as the rules make it and the reports show it.
 *
 * It owns its text, which is inert (see words_inert) and NULL where it does not apply. Its stacks
 * belong to whoever resolved them. A zeroed finding is blank. */
#ifndef CLRACE_FINDING_FINDING_H
#define CLRACE_FINDING_FINDING_H

#include "base/region.h"
#include "finding/fix.h"
#include "finding/proof.h"
#include "finding/rule.h"
#include "finding/spot.h"

/* The file of a kernel's line while only its place in a program's string is known. */
#define SOURCE_STRING_NAME "<source>"

/* A call, or a line of a kernel. */
struct finding_site {
    const char *role;   /* a word: "write", "read", "set", "launch", "wait", "release", "barrier" */
    const char *detail; /* "kernel scale, argument 0 'samples', bytes 0..4095" */
    const char *call;   /* the OpenCL function, or "free" */
    const char *kernel; /* its name */
    uint32_t thread;
    uint32_t queue;            /* from 1 in order of creation; 0 for a call on the host */
    uint64_t time_ns;          /* of its entry; with `thread`, this names the call in its trace */
    const struct stack *stack; /* never NULL, but maybe empty */
    /* The same: for a stack that holds only the caller, that of the thread's next launch. */
    const struct stack *nearby_stack;
    struct frame source;  /* in the kernel's code, if it has a line */
    uint32_t string_line; /* in the string that the program gave, if `source` names its home */
    struct region bytes;  /* in the finding's storage, if it has one; of size 0 for none */
    bool has_doubtful_bytes;
    struct spot spot;
};

/* Where an object of the finding was made. */
struct finding_origin {
    const char *object; /* "buffer 3 (4096 bytes)", "queue 1" */
    const struct stack *stack;
};

/* Indices in report.processes, ascending. */
typedef ARRAY(size_t) process_list;

/* No process of `more` may precede the last of `list`. */
void process_list_join(process_list *list, const process_list *more);

struct finding {
    enum rule rule;
    enum severity severity;
    uint64_t count;
    const char *message;     /* one line: what happened */
    const char *explanation; /* why; for a warning, what stands between it and proof */
    ARRAY(struct finding_site) sites;
    ARRAY(struct finding_origin) origins;
    /* For conflicts over bytes; storage_size is 0 otherwise. */
    uint64_t storage_size, overlap_first, overlap_end;
    const char *storage_name;  /* "buffer 3" */
    uint64_t storage_handle;   /* the object that holds them, or 0 for host memory */
    uint64_t storage_start;    /* where the storage begins: in that object, or as an address */
    struct launch_shape shape; /* for the spots of its sites */

    /* The missing order: sites[edge_from] before sites[edge_to]. Equal if it lacks no such edge. */
    size_t edge_from, edge_to;
    struct fix fix;
    struct fix return_fix; /* in a loop, for the race of one round with the next */

    const char *stop; /* for CLRACE_STOP; NULL if it has no call */
    const char
        *sketch; /* for the HTML report: the calls around it as JSON, or "" if they are lost */
    encounter_list encounters; /* only if findings_options asks for them */
    struct finding_proof proof;
    struct forced_order forced; /* by proof.schedule, if there is one */

    bool has_doubtful_overlap;
    /* A warning that would be an error if the other order were seen to happen. */
    bool doubts_only_order;

    /* While the program runs: it has been looked at for printing, and the stream that has it. */
    bool was_offered;
    const void *printed_on;

    /* Filled in by the report: the process that the sites are from, and all that had it. */
    size_t process;
    process_list processes;
    struct arena arena;
};

/* An inert copy that lasts as long as the finding; NULL for NULL. */
const char *finding_text(struct finding *finding, const char *bytes);

/* These copy the text that they are given. */
__attribute__((cold)) void finding_explain(struct finding *finding, const char *message,
                                           const char *explanation, struct fix fix);
void finding_set_return_fix(struct finding *finding, struct fix fix);
/* Stacks may be NULL. The result is valid until the next site is added. */
struct finding_site *finding_add_site(struct finding *finding, struct finding_site site);
/* Places the last site in its kernel's code. `file` and `text`, the code there, may be NULL. */
void finding_set_source(struct finding *finding, const char *file, uint32_t line, const char *text);
/* For a last site that lies in a program's string: adds the lines around it, and shows it in the
 * file where the user wrote it. */
void finding_quote_string(struct finding *finding, const char *text, size_t size);
void finding_move_home(struct finding *finding, const char *file, uint32_t line);
/* Adds each object once. */
void finding_add_origin(struct finding *finding, const char *object, const struct stack *stack);

/* The most frames of a helper that a site shares with another: see stack_shared_depth. */
size_t finding_helper_depth(const struct finding *finding, size_t site);
/* Whether it keeps the promises of this header; for assertions. */
bool finding_is_sound(const struct finding *finding);
/* Leaves it blank. */
void finding_clear(struct finding *finding);

/* A line of a kernel that stands for itself; another site of its finding is the launch. */
static inline bool site_is_within_kernel(const struct finding_site *site)
{
    return site->source.line && site->stack->count == 0 && site->queue == 0;
}

/* Of an OpenCL function, as opposed to a deed of the host or a line of a kernel. */
static inline bool site_is_call(const struct finding_site *site)
{
    return site->time_ns && site->call && strncmp(site->call, "cl", strlen("cl")) == 0;
}

/* Its line of a kernel as it was before its home was found, which depends on what files exist. */
static inline struct frame site_source_as_given(const struct finding_site *site)
{
    struct frame source = site->source;
    if (site->string_line) {
        source.file = source.path = SOURCE_STRING_NAME;
        source.line = site->string_line;
    }
    return source;
}

/* What stands beside its role; may be NULL. */
static inline const char *site_description(const struct finding_site *site)
{
    return site->detail || site_is_within_kernel(site) ? site->detail : site->call;
}

#endif
