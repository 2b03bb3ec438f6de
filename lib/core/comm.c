#include "core/comm.h"

#include "core/error.h"

void hr_comm_destroy(hr_comm *comm) {
    if (comm)
        comm->destroy(comm);
}

hr_status hr_comm_fail_(hr_status status, const char *text) {
    return HR_FAIL(status, "%s", text);
}
