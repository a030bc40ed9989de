/* clrace-execute, as clrace sees it: started when it is needed, watched, and killed at a limit. */
#ifndef CLRACE_KERNEL_EXECUTE_CLIENT_CHILD_H
#define CLRACE_KERNEL_EXECUTE_CLIENT_CHILD_H

#include "kernel/compile/obstacle.h"
#include "kernel/execute/protocol/messages.h"

#include <sys/types.h>

/* A zeroed one is not running. */
struct execute_child {
    pid_t process;
    int socket, storage_file;
    uint8_t *storages; /* the file, mapped */
    uint64_t mapped_size;
    uint32_t kernel_count;
};

enum child_outcome { CHILD_REPLIED, CHILD_OVER_LIMIT, CHILD_FAILED };

bool child_start(struct execute_child *child, struct obstacle *obstacle);
void child_stop(struct execute_child *child);
/* Whether a fresh child would be better, as this one holds much that it may never use again. */
bool child_is_worn(const struct execute_child *child);
/* Unless it replies, the child is stopped and the obstacle says why. */
enum child_outcome child_ask(struct execute_child *child, struct execute_request *request,
                             struct wire *reply, struct obstacle *obstacle);

#endif
