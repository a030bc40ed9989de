/* What the checks within a launch find, and what they leave open. */
#ifndef CLRACE_KERNEL_CHECKS_HAZARD_H
#define CLRACE_KERNEL_CHECKS_HAZARD_H

#include "base/array.h"
#include "finding/rule.h"
#include "finding/spot.h"
#include "kernel/ir/summary.h"

#define NO_HAZARD_ARGUMENT UINT32_MAX

struct kernel_hazard {
    enum rule rule;
    bool proven;
    bool blames_launch;  /* the fault may lie in what the launch gives, and not in the code */
    const char *message; /* one line */
    const char *explanation, *fix;
    struct kernel_witness {
        const char *role;   /* a word: "barrier", "branch", "loop", "read", "write" */
        const char *detail; /* the work-items and bytes, or NULL */
        const struct kernel_place *place;
        struct spot spot;
    } witnesses[4];
    size_t witness_count;
    struct launch_shape shape;
    uint32_t argument; /* the memory argument that it is about, or NO_HAZARD_ARGUMENT */
    /* For one that the executor found: its object, or EXECUTE_NONE, and the first byte there. */
    uint32_t object;
    int64_t offset;
    uint64_t bug; /* within one kernel and rule, equal for hazards that one change would cure */
    uint64_t raced_object; /* the target_key of a race in global memory; else 0 */
};

/* Something that some rules could not judge. */
struct open_question {
    rule_set rules;
    const char *subject; /* "the read of argument 1 'x' at a.cl:7 in kernel k, as ..." */
    const struct kernel_place *place; /* that it names, or NULL */
};

/* It owns each subject, message, and witness's detail and object. The other strings are static. */
struct hazards {
    ARRAY(struct kernel_hazard) list;
    ARRAY(struct open_question) questions; /* no rule is in two */
    rule_set open_rules;
};

/* "out-of-bounds and work-item-race cannot judge ...", for the caller to free. */
char *open_question_phrase(const struct open_question *question);

struct advice {
    const char *explanation, *fix;
};

/* Each takes over its last argument. Unless it is set, `bug` follows from the first witness. */
struct kernel_hazard *hazard_add(struct hazards *hazards, enum rule rule, bool proven,
                                 const struct advice *advice, char *message);
void hazard_add_witness(struct kernel_hazard *hazard, const char *role,
                        const struct kernel_place *place, char *detail);
bool hazards_are_one_bug(const struct kernel_hazard *a, const struct kernel_hazard *b);
void hazards_drop(struct hazards *hazards, size_t index);
/* Drops the last hazard, or an earlier one of the same bug that is less proven. */
void hazards_drop_repeat(struct hazards *hazards);
/* A rule that is open already keeps its subject. */
__attribute__((format(printf, 3, 4))) void
hazards_leave_open(struct hazards *hazards, rule_set rules, const char *format, ...);
void hazards_free(struct hazards *hazards);

#endif
