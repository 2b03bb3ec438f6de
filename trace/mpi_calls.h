/* All that the MPI layer asks of libheadroom_trace. Users build that layer for their own MPI, and
 * keep it over upgrades, so none of this may change under the same name. */
#ifndef TRACE_MPI_CALLS_H
#define TRACE_MPI_CALLS_H

#include "trace.h"

typedef struct mpi_volume {
    uint64_t bytes;
    bool is_message; /* and not file I/O, say, or nothing at all */
} mpi_volume;

/* A thread is in one call at most. `name` is static text. If this gives true, the call is ended. */
TRACE_EXPORT bool hr_trace_mpi_begin(const char *name, bool collective, mpi_volume volume);
TRACE_EXPORT void hr_trace_mpi_end(void);

/* One of several messages that the open call sends. */
TRACE_EXPORT void hr_trace_mpi_message(const char *name, uint64_t bytes);

#endif
