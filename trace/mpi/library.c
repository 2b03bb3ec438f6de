/* Whether the program's MPI is the one that this layer was built for. */
#include "layer.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MPIs of one family share a binary interface. MPICH's takes in Cray's, Intel's and MVAPICH. */
typedef enum family { OPEN_MPI_FAMILY, MPICH_FAMILY, OTHER_FAMILY } family;

#if defined(OPEN_MPI) && !defined(MPI_ABI_VERSION)
static const family own_family = OPEN_MPI_FAMILY;
#elif defined(MPICH) && !defined(MPI_ABI_VERSION)
static const family own_family = MPICH_FAMILY;
#else
static const family own_family = OTHER_FAMILY;
#endif

mpi_queries ask;

static void *library;

static family family_of(void *handle, const char *path) {
    if (strstr(path, "libmpi_abi"))
        return OTHER_FAMILY;
    return dlsym(handle, "ompi_mpi_comm_world") ? OPEN_MPI_FAMILY
           : dlsym(handle, "MPIR_Dup_fn")       ? MPICH_FAMILY
                                                : OTHER_FAMILY;
}

/* Open MPI's constants are addresses in its library, or in the program if that holds a copy. */
#ifdef OMPI_PREDEFINED_GLOBAL
static void *predefined(const char *name) {
    void *copy = dlsym(RTLD_DEFAULT, name);
    return copy ? copy : dlsym(library, name);
}
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)predefined(#global))
#endif

static bool load(void *member, const char *name) {
    void *address = dlsym(library, name);
    memcpy(member, &address, sizeof address);
    return address != NULL;
}

static bool load_queries(void *handle) {
    bool complete = true;
    library = handle;
#define LOAD(name) complete = load(&ask.name, "PMPI_" #name) && complete;
    EACH_QUERY(LOAD)
    ask.world = MPI_COMM_WORLD;
    ask.no_comm = MPI_COMM_NULL;
    ask.no_type = MPI_DATATYPE_NULL;
    return complete;
}

static const char *file_holding(const void *address) {
    Dl_info place;
    return address && dladdr(address, &place) && place.dli_fname ? place.dli_fname : "";
}

/* The layer's source lies beside libheadroom_trace. */
static void tell_how_to_build(const char *mpi) {
    static const char *const families[] = {"Open MPI", "MPICH and its kin", "another"};
    char core[PATH_MAX], sentence[3 * PATH_MAX];
    const bool found = realpath(file_holding(dlsym(RTLD_DEFAULT, "hr_trace_mpi_end")), core);
    snprintf(
        sentence, sizeof sentence,
        "MPI calls were not recorded: the program's MPI is %s, and the MPI layer was built for "
        "%s. Build one with that MPI's compiler: `mpicc -O2 -shared -fPIC -Wl,--as-needed "
        "'%s/headroom-mpi-layer'/*.c -o mpi-layer.so`. Then profile again after `export "
        "HEADROOM_MPI_LAYER=$PWD/mpi-layer.so`.",
        mpi, families[own_family], found ? dirname(core) : ".");
    hr_trace_notice(NOTICE_WARNING, sentence, 0);
}

static void tell_of_stand_in(const char *path) {
    char sentence[2 * PATH_MAX];
    snprintf(
        sentence, sizeof sentence,
        "MPI calls to %s were not recorded: it has no PMPI interface, as a serial stand-in for "
        "MPI has none.",
        path);
    hr_trace_notice(NOTICE_WARNING, sentence, 0);
}

/* The first MPI that fits is the one that is recorded. */
static bool adopt(void *handle, const void *identity) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const void *_Atomic adopted;
    if (adopted)
        return adopted == identity;
    pthread_mutex_lock(&lock);
    if (!adopted && load_queries(handle))
        adopted = identity;
    pthread_mutex_unlock(&lock);
    return adopted == identity;
}

/* The function may be a Fortran binding's, or another tool's. The MPI is then among the libraries
 * that its own depends on. The handle stays open, since the function's address is kept. */
bool library_is_ours(void *function) {
    static atomic_bool told_of_stand_in, told_how_to_build;
    const char *path = file_holding(function);
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    const void *identity = handle ? dlsym(handle, "PMPI_Type_size") : NULL;
    const char *mpi = file_holding(identity);
    if (identity && family_of(handle, mpi) == own_family && adopt(handle, identity))
        return true;
    if (!identity && !atomic_exchange(&told_of_stand_in, true))
        tell_of_stand_in(path);
    if (identity && !atomic_exchange(&told_how_to_build, true))
        tell_how_to_build(mpi);
    return false;
}
