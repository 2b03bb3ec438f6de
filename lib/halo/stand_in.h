/* Scratch arrays for the tuner. They have a plan's links and fields, but only the cells that are
 * exchanged, so they are as small as the messages. */
#ifndef LIB_HALO_STAND_IN_H
#define LIB_HALO_STAND_IN_H

#include "halo/plan.h"

typedef struct hr_stand_in {
    hr_order order; /* to build plans from */
    hr_stream *stream;
    void **data;

    hr_pattern pattern; /* shares the real one's links */
    hr_field *fields;
    hr_host_stream host;
    int64_t bytes;
    char *memory, *image, *found; /* on the device, and two copies on the host */
} hr_stand_in;

/* Takes a zeroed one, which the caller closes after a failure too. */
hr_status hr_stand_in_open(const hr_order *order, hr_stand_in *stand_in);
void hr_stand_in_close(hr_stand_in *stand_in);

/* Gives the sources values that depend on `seed`, and empties the ghosts. */
hr_status hr_stand_in_fill(const hr_stand_in *stand_in, uint64_t seed);

/* On the CPU: writes to every cache line of the arrays. */
void hr_stand_in_touch(const hr_stand_in *stand_in);

/* Fails unless the arrays are what an exchange makes of that. */
hr_status hr_stand_in_check(const hr_stand_in *stand_in, uint64_t seed);

#endif
