/* mapped-access by the host itself: to a mapping outside its life or against its flags, and to
 * memory that the device owns. */
#ifndef CLRACE_RULES_DEVICE_OWNED_H
#define CLRACE_RULES_DEVICE_OWNED_H

#include "rules/host_accesses.h"

/* A zeroed one is empty. */
struct device_owned {
    ARRAY(struct hand_over) hand_overs; /* the latest, in order of enqueue */
    /* Stores to a CL_MEM_USE_HOST_PTR array, which a write from that array may yet make good. */
    ARRAY(struct host_access) stores;
    uint64_t lifted_in_vain; /* guards of results that an allowed access has ended */
};

void device_owned_note_command(struct device_owned *owned, struct host_accesses *accesses,
                               struct rules *rules, const struct event *event);
/* Takes the pointer of the map that is returning. */
void device_owned_note_pointer(struct device_owned *owned, const struct trace_record *record);
/* Judges the current note, which is of an access to memory that is not lent. */
void device_owned_judge(struct device_owned *owned, struct host_accesses *accesses,
                        struct rules *rules);
void device_owned_finish(struct device_owned *owned, struct host_accesses *accesses,
                         struct rules *rules);

#endif
