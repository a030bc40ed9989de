/* clrace-execute VERSION
 * Runs the launches that clrace sends it. It is a program of its own so that neither LLVM nor a
 * kernel can crash the analyzer or exhaust its memory. */
#include "kernel/execute/native/machine_code.h"
#include "kernel/execute/passes/pass.h"
#include "kernel/execute/server/launches.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAPPED_BLOCK = 4 << 20, KEPT_HEAP = 256 << 20 };

static void send_or_exit(const struct wire *wire)
{
    if (!wire_send(wire, EXECUTE_SOCKET))
        _exit(0);
}

static void receive_or_exit(struct wire *wire)
{
    if (!wire_receive(wire, EXECUTE_SOCKET))
        _exit(0);
}

/* The file only grows. */
static uint8_t *map_storages(void)
{
    static uint8_t *bytes;
    static size_t size;
    struct stat status;
    if (fstat(EXECUTE_STORAGE_FILE, &status) == 0 && (size_t)status.st_size > size) {
        if (bytes)
            munmap(bytes, size);
        size = (size_t)status.st_size;
        bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, EXECUTE_STORAGE_FILE, 0);
    }
    if (bytes == MAP_FAILED)
        alloc_failed();
    return bytes;
}

static void refill_storages(void)
{
    struct wire empty = {0};
    send_or_exit(&empty);
    receive_or_exit(&empty);
    ARRAY_FREE(&empty.bytes);
}

static void serve(struct wire *message)
{
    struct execute_request request;
    messages_request(message, &request);
    if (message->is_broken)
        _exit(1);
    struct run run = {0};
    struct execute_result result;
    struct launch_memory memory = {map_storages(), refill_storages};
    launches_run(kernels_find(&request), &request.launch, memory, &run, &result);
    struct wire reply = {0};
    messages_reply(&reply, &result, request.launch.object_count);
    send_or_exit(&reply);
    ARRAY_FREE(&reply.bytes);
    pass_free(&run);
}

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], CLRACE_VERSION) != 0) {
        fputs("this program is a part of clrace " CLRACE_VERSION ", which runs it\n", stderr);
        return EXECUTE_OTHER_RELEASE;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alloc_failure_status = EXECUTE_OUT_OF_MEMORY;
    /* Launch after launch then reuses the same pages for its stacks and small shadows. */
    mallopt(M_MMAP_THRESHOLD, MAPPED_BLOCK);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
    machine_code_start();
    for (struct wire message = {0};;) {
        receive_or_exit(&message);
        serve(&message);
    }
}
