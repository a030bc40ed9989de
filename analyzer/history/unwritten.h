/* Follows through the commands which bytes of each root nothing has written. A write that is only
 * possible counts as made. */
#ifndef CLRACE_HISTORY_UNWRITTEN_H
#define CLRACE_HISTORY_UNWRITTEN_H

#include "model/model.h"

enum { UNWRITTEN_MAX_RUNS = 4096, UNWRITTEN_MAX_ORIGINS = 1024, UNWRITTEN_SLOTS = 256 };

/* A copy that spread unwritten bytes, and the object or kernel's variable in which they began. */
struct unwritten_origin {
    struct site copy;
    struct memory *source;            /* NULL for a variable */
    const char *variable;             /* its name, or NULL */
    const struct kernel_place *place; /* of a copy that a kernel made, or NULL */
};

/* A zeroed one is ready. */
struct unwritten {
    ARRAY(struct unwritten_origin) origins; /* a run's origin is an index here, plus 1 */
    uint64_t blind_ns;     /* something unknown may have written the objects made before */
    uint64_t blind_svm_ns; /* the same, for blocks that system SVM lets any pointer reach */
    uint64_t spreads;      /* how often a copy has made bytes unwritten */
    uint64_t
        harmless[UNWRITTEN_SLOTS]; /* keys of launches' operands that neither read nor write any */
};

/* An operand of a launch that may read unwritten bytes. */
struct unwritten_read {
    const struct operand *operand;    /* NULL if there is none */
    const struct kernel_place *place; /* may be NULL */
};

/* Whether the two functions below have anything to do for the command. */
bool unwritten_is_near(struct unwritten *unwritten, const struct model *model,
                       const struct event *event);
struct unwritten_read unwritten_find_read(const struct unwritten *unwritten,
                                          const struct event *event);
/* `read` is what unwritten_find_read gave for a launch. */
void unwritten_apply(struct unwritten *unwritten, const struct event *event,
                     struct unwritten_read read);
/* Notes that a launch has copied unwritten bytes into a range of a root. */
void unwritten_spread(struct unwritten *unwritten, struct memory *root, uint64_t first,
                      uint64_t end, struct unwritten_origin origin);

/* The index of the root's first run that ends after `first`. */
size_t unwritten_seek(const struct memory *root, uint64_t first);
/* NULL unless a copy made that byte of the object unwritten. */
const struct unwritten_origin *unwritten_origin_at(const struct unwritten *unwritten,
                                                   const struct memory *memory, uint64_t offset);
void unwritten_free(struct unwritten *unwritten);

#endif
