/* Whether this MPI takes CUDA memory. A trial could crash, so the answer comes from asking. */
#include "mpi/comm_mpi.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define IF_IT_DOES "; if it does, set HEADROOM_GPU_AWARE_MPI=yes"

static bool variable_is(const char *name, const char *value) {
    const char *set = getenv(name);
    return set && strcasecmp(set, value) == 0;
}

/* Cray MPICH needs its GPU transport layer linked, and a variable set. */
static const char *ask_cray(void) {
    void *layer = dlopen("libmpi_gtl_cuda.so.0", RTLD_LAZY | RTLD_NOLOAD);
    if (!layer)
        return "Cray MPICH is not linked with libmpi_gtl_cuda";
    dlclose(layer);
    return variable_is("MPICH_GPU_SUPPORT_ENABLED", "1") ? NULL
                                                         : "MPICH_GPU_SUPPORT_ENABLED is not 1";
}

/* Open MPI, MVAPICH and MPICH from 4.0 have this query. Before 5.0, Open MPI's tells only how it
 * was built, and not whether the UCX beneath it was built the same way. */
static const char *ask_query(const char *version) {
    static const char open_mpi[] = "Open MPI v";
    void *address = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    int (*query)(void) = NULL;
    memcpy(&query, &address, sizeof query);
    if (!query)
        return "MPI does not say whether it takes GPU memory" IF_IT_DOES;
    if (query() != 1)
        return "MPI says that it takes no GPU memory";
    const char *found = strstr(version, open_mpi);
    if (found && strtol(found + strlen(open_mpi), NULL, 10) < 5)
        return "this Open MPI has CUDA built in, but cannot say whether it works" IF_IT_DOES;
    return NULL;
}

const char *hr_mpi_doubt_of_gpu_memory(void) {
    if (variable_is("HEADROOM_GPU_AWARE_MPI", "yes"))
        return NULL;
    if (variable_is("HEADROOM_GPU_AWARE_MPI", "no"))
        return "HEADROOM_GPU_AWARE_MPI is no";
    if (getenv("HEADROOM_GPU_AWARE_MPI") && !variable_is("HEADROOM_GPU_AWARE_MPI", ""))
        return "HEADROOM_GPU_AWARE_MPI is neither yes nor no";
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(version, &length);
    return strstr(version, "CRAY MPICH") ? ask_cray() : ask_query(version);
}
