/* The child takes a request and gives a reply, on a socket. The storages lie in a file that both
 * map. An empty reply asks for that file to be filled again, and an empty request says it is. */
#ifndef CLRACE_KERNEL_EXECUTE_PROTOCOL_MESSAGES_H
#define CLRACE_KERNEL_EXECUTE_PROTOCOL_MESSAGES_H

#include "kernel/execute/protocol/result.h"
#include "kernel/execute/protocol/wire.h"

enum { EXECUTE_SOCKET = 3, EXECUTE_STORAGE_FILE = 4 };       /* the child's descriptors */
enum { EXECUTE_OUT_OF_MEMORY = 125, EXECUTE_OTHER_RELEASE }; /* its exit statuses */

struct execute_module {
    const char *bitcode;
    size_t size;
};

struct execute_request {
    uint32_t kernel; /* numbered from 0 in each child */
    /* Only in a kernel's first request. */
    const char *function;
    const struct execute_module *modules;
    size_t module_count;
    struct execute_launch launch;
};

void messages_request(struct wire *wire, struct execute_request *request);
/* Places have the compiler's file names and no text. The storages' outputs have no bytes. */
void messages_reply(struct wire *wire, struct execute_result *result, size_t object_count);
/* Where the next storage begins in the file. */
uint64_t messages_storage_end(uint64_t start, const struct execute_storage *storage);

#endif
