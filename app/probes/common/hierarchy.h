/* A curve against size, measured point by point and recorded with its levels named. */
#ifndef APP_PROBES_COMMON_HIERARCHY_H
#define APP_PROBES_COMMON_HIERARCHY_H

#include "probes/common/footprint.h"
#include "probes/common/plateau.h"
#include "support/text.h"

typedef struct hierarchy_probe {
    record model;     /* what every point's record has */
    const char *noun; /* for headlines: "L1 bandwidth" */
    bool are_roofs;
    bool split_l2;   /* a large GPU's L2 is two halves, and the far one is a level of its own */
    double contrast; /* see plateau.h */
    uint64_t smallest;
    footprint largest;
    void *state;
    /* Measures about `*bytes`, which it rounds to the size that it really used, and gives the
     * record's `work`. */
    outcome (*measure)(void *state, uint64_t *bytes, timing *measured, double *work);
    /* Adds to the record of a point or of a level. `index` is the level's, or -1 between levels. */
    void (*describe)(void *state, int index, record *figure, phrase *basis);
} hierarchy_probe;

/* For the task's units: a team's caches on the CPU, and one SM's L1 and all of L2 on a GPU. */
outcome hierarchy_measure(task *work, const hierarchy_probe *probe);

#endif
