/* Puts libnvidia-ml.c in the place of NVML, for a test in C. */
#ifndef TESTS_FAKE_NVML_H
#define TESTS_FAKE_NVML_H

#include "support/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* Once the fake is loaded, its name finds it, and not the real one. */
static inline void load_fake_nvml(void) {
    const char *build = getenv("HEADROOM_BUILD");
    const phrase path =
        text_format("%s/tests/fake_nvml/libnvidia-ml.so.1", build ? build : "../build");
    if (dlopen(path.text, RTLD_NOW))
        return;
    fprintf(stderr, "%s\n", dlerror());
    exit(EXIT_FAILURE);
}

#endif
