/* shares CASE [LIBRARY...]: CPU time is split among functions in a known way. */
#include "burn.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void *major(void *unused);

APART void *major(void *unused) {
    BURN(0.4); /* line: major */
    return unused;
}

APART static void *minor(void *unused) {
    BURN(0.2);
    return unused;
}

__attribute__((always_inline)) static inline void folded(void) {
    BURN(0.2); /* line: folded */
}

APART static void sines(void) {
    volatile double x = 1e300;
    REPEAT(0.2, 2000) x = x + sin(x); /* line: sines */
}

static void alone(void) {
    major(NULL);
    const struct timespec nap = {.tv_nsec = 100000000};
    nanosleep(&nap, NULL);
    minor(NULL);
    folded();
    sines();
}

static void threads(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, major, NULL);
    minor(NULL);
    pthread_join(thread, NULL);
}

static void forks(void) {
    if (fork() == 0)
        _exit(major(NULL) != NULL);
    minor(NULL);
    wait(NULL);
}

static void regions(void) {
#pragma omp parallel num_threads(2)
    BURN(0.2); /* line: regions */
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        minor(NULL);
#pragma omp barrier
    }
}

/* Each is likely to be loaded where the last was. */
static void plugins(char **paths, int keep) {
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW), *found = dlsym(library, "run");
        void (*run)(void) = NULL;
        memcpy(&run, &found, sizeof run);
        run();
        if (!keep)
            dlclose(library);
    }
}

int main(int argc, char **argv) {
    const char *which = argc > 1 ? argv[1] : "";
    if (strcmp(which, "alone") == 0)
        alone();
    else if (strcmp(which, "threads") == 0)
        threads();
    else if (strcmp(which, "forks") == 0)
        forks();
    else if (strcmp(which, "regions") == 0)
        regions();
    else
        plugins(argv + 2, strcmp(which, "killed") == 0);
    return strcmp(which, "killed") == 0 ? raise(SIGKILL) : 0;
}
