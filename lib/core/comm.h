/* What libheadroom_mpi hands to libheadroom. The two are built together. */
#ifndef LIB_CORE_COMM_H
#define LIB_CORE_COMM_H

#include <headroom/comm.h>
#include <stdint.h>

struct hr_comm {
    /* Adds the words over all ranks, in place. Gives NULL, or what went wrong. */
    const char *(*add_words)(hr_comm *comm, int64_t *words, int64_t count);
    void (*destroy)(hr_comm *comm);
};

/* Sets hr_error_message and gives `status`. Exported for libheadroom_mpi alone. */
HR_API hr_status hr_comm_fail_(hr_status status, const char *text);

#endif
