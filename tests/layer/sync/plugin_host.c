/* Runs the main function of each library in a local scope of its own, as Python would.
 * The program itself links neither OpenCL nor any runtime.
 *
 *     plugin_host MODE LIBRARY... */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        int (*run)(int, char **) = library ? (int (*)(int, char **))dlsym(library, "main") : NULL;
        if (!run) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        int status = run(2, argv);
        if (status)
            return status;
    }
    return 0;
}
