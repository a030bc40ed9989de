/* When the delays of a trial began and ended. */
#ifndef CLRACE_CLI_PROVE_LAPSES_H
#define CLRACE_CLI_PROVE_LAPSES_H

#include "cli/prove/trial.h"

/* Of one call. Times are 0 for what did not happen. */
struct lapse {
    uint32_t pid;
    enum schedule_kind kind;
    struct call_name name;
    uint64_t begin_ns;
    uint64_t last_begin_ns, end_ns; /* of its last delay, if that ran its course */
    bool is_foreign;                /* another thread was the one delayed then */
    bool has_resumed;               /* the call was made */
};

struct lapse_end {
    uint64_t pid, time_ns;
};

struct lapses {
    ARRAY(struct lapse) list;
    ARRAY(struct lapse_end) ends;
    ARRAY(struct lapse) cut; /* those of the list during which the program ended */
};

struct lapses lapses_of(const struct trial *trial);
/* Of one of the pair's two calls; NULL unless it was delayed. */
const struct lapse *lapses_find(const struct lapses *lapses, const struct pair *pair,
                                struct call_name name);
/* How long before `time_ns` the latest delay of the process ended. */
uint64_t lapses_lag_ns(const struct lapses *lapses, uint32_t pid, uint64_t time_ns);
void lapses_free(struct lapses *lapses);

#endif
