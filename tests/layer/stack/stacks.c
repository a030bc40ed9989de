/* Lends memory and changes it in awkward places, so that the report shows the stack of each.
 *
 *     stacks racy FIRST_PLUGIN SECOND_PLUGIN */
#include "steps.h"

#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

#define APART __attribute__((noinline))

static cl_command_queue queue;
static cl_mem buffer;

static APART void lend(void)
{
    static volatile char staging[8];
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 8, (void *)staging, 0, NULL, NULL));
    staging[0]++;
    CHECK(clFinish(queue));
}

__attribute__((constructor)) static void in_constructor(void)
{
    case_start(2, (char *[]){(char[]){"stacks"}, (char[]){"racy"}});
    queue = case_queue(IN_ORDER);
    buffer = case_buffer(SIZE);
    lend();
}

static APART void with_frame_pointer(size_t size)
{
    volatile char *block = alloca(size);
    block[0] = 0;
    lend();
    block[0]++;
}

static APART void realigned(size_t size)
{
    _Alignas(128) volatile char aligned[128];
    volatile char *block = alloca(size);
    block[0] = aligned[0] = 0;
    with_frame_pointer(size);
    block[0] = aligned[0];
}

static void in_handler(int signal_number)
{
    (void)signal_number;
    lend();
}

static APART void interrupted(void)
{
    struct sigaction action = {.sa_handler = in_handler};
    CHECK(sigaction(SIGUSR1, &action, NULL) || raise(SIGUSR1));
}

static APART void *load_and_run(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    int (*run)(void (*)(void)) = library ? (int (*)(void (*)(void)))dlsym(library, "plugin_run") : NULL;
    CHECK(!run || run(lend) != 1 || dlclose(library));
    return (void *)run;
}

static void *on_small_stack(void *unused)
{
    lend();
    return unused;
}

/* Whatever descriptors the layer had are now the program's files, which must stay empty. */
static void after_closing_all(void)
{
    enum { FILES = 32 };
    closefrom(3);
    for (int i = 0; i < FILES; i++)
        CHECK(open("own-file", O_RDWR | O_CREAT, 0600) != 3 + i);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN) + 8192));
    CHECK(pthread_create(&thread, &attributes, on_small_stack, NULL) || pthread_join(thread, NULL));
    struct stat file;
    for (int i = 0; i < FILES; i++)
        CHECK(fstat(3 + i, &file) || file.st_size || lseek(3 + i, 0, SEEK_CUR));
}

int main(int argc, char **argv)
{
    CHECK(argc != 4);
    realigned(strlen(argv[0]));
    interrupted();
    void *first = load_and_run(argv[2]), *second = load_and_run(argv[3]);
    puts(first == second ? "same address" : "another address");
    after_closing_all();
    return 0;
}
