/* What the traced programs share. Each plays the scene that its first argument names. */
#ifndef TESTS_TRACE_SCENES_H
#define TESTS_TRACE_SCENES_H

#include "events.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

typedef struct scene {
    const char *name;
    void (*play)(void);
} scene;

#define SCENE(name)                                                                                \
    { #name, name }

static inline int play_scene(const scene *scenes, const char *name) {
    for (; name && scenes->name; scenes++)
        if (strcmp(scenes->name, name) == 0) {
            scenes->play();
            return 0;
        }
    return 2;
}

static inline void nap(int milliseconds) {
    const int64_t until = trace_now() + milliseconds * INT64_C(1000000);
    while (trace_now() < until)
        nanosleep(&(struct timespec){0, 200000}, NULL);
}

/* Prints the time under a name. Two marks inside a range and two outside bound its length, however
 * busy the machine is. */
static inline void mark(const char *name) {
    printf("%s %lld\n", name, (long long)trace_now());
    fflush(stdout);
}

static inline void on_threads(int count, void *(*body)(void *), void *argument) {
    pthread_t threads[8];
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, body, argument) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

#endif
