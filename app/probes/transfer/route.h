/* One way of getting bytes across the link, and a verified measurement of it. */
#ifndef APP_PROBES_TRANSFER_ROUTE_H
#define APP_PROBES_TRANSFER_ROUTE_H

#include "measure/task.h"

typedef enum route { PINNED, PAGEABLE, MAPPED, PREFETCHED, FAULTED, ROUTE_COUNT } route;

/* The two directions, and both at once. */
enum { TO_DEVICE, TO_HOST, DUPLEX };

typedef struct crossing {
    task *work;
    hr_stream *streams[2]; /* by direction, as are the next two */
    /* Managed memory is its own source and destination, and leaves `device` for faults to fill. */
    char *host[2], *device[2];
    const char *pattern; /* ordinary host memory with what every source holds */
    route route;
    int direction;
    uint64_t bytes; /* each way */
} crossing;

/* The seed of the pattern. */
enum { TRANSFER_SEED = 7 };

/* Times whole transfers on the host, each with its wait, and checks all that arrived. */
outcome crossing_measure(crossing *c, bool headline, timing *measured);

#endif
