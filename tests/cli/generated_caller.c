/* Makes both calls of a race from code that lies in no file, as a JIT compiler's does. */
#include "case.h"

#include <sys/mman.h>

#if defined __x86_64__
/* push 0, three times; mov rax, TARGET; call rax; add rsp, 24; ret */
static const unsigned char before[] = {0x6a, 0, 0x6a, 0, 0x6a, 0, 0x48, 0xb8};
static const unsigned char after[] = {0xff, 0xd0, 0x48, 0x83, 0xc4, 24, 0xc3};

typedef cl_int filler(cl_command_queue, cl_mem, const void *, size_t, size_t, size_t);

int main(int argc, char **argv)
{
    case_start(argc, argv);
    char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uintptr_t target = (uintptr_t)clEnqueueFillBuffer;
    memcpy(mempcpy(mempcpy(code, before, sizeof before), &target, sizeof target), after,
           sizeof after);
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    cl_command_queue queues[] = {case_queue(0), case_queue(0)};
    cl_mem buffer = case_buffer(64);
    const cl_int zero = 0;
    for (int i = 0; i < 2; i++)
        CHECK(((filler *)code)(queues[i], buffer, &zero, sizeof zero, 0, 64));
    CHECK(clFinish(queues[0]));
    CHECK(clFinish(queues[1]));
    return 0;
}
#else
int main(void)
{
    return 77;
}
#endif
