/* A CUDA program on a machine with no GPU: it loads the profiler's layer as the driver would.
 *     pretend KERNEL LAUNCHES [_exit | kill] */
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fake_cupti_program(const char *kernel, uint32_t launches);

int main(int argc, char **argv) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *layer = path ? dlopen(path, RTLD_NOW) : NULL;
    void *address = layer ? dlsym(layer, "InitializeInjection") : NULL;
    int (*initialize)(void) = NULL;
    memcpy(&initialize, &address, sizeof address);
    if (argc < 3 || !initialize || !initialize())
        return 1;
    fake_cupti_program(argv[1], (uint32_t)strtoul(argv[2], NULL, 10));
    puts("done");
    fflush(stdout);
    if (argc > 3 && strcmp(argv[3], "kill") == 0)
        raise(SIGKILL);
    if (argc > 3)
        _exit(0);
    return 0;
}
