/* Making, growing and announcing the process's file. No descriptor outlives a call. */
#include "internal.h"
#include "placement.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The program may need the same file system, so a file never grows into the last of it. */
enum { SPARED_BYTES = 8 << 20, LONGEST_FOLDER = PATH_MAX - 32 };

spool_session *trace_session;
static char session_path[PATH_MAX], file_path[PATH_MAX];
static size_t folder_length;
static uint32_t ticket;

/* Opens a file, uses it and closes it, with no chance for the thread to be cancelled between. */
static bool with_file(const char *path, int flags, bool (*use)(int file, void *state),
                      void *state) {
    int cancelling = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    const int file = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
    const bool used = file >= 0 && use(file, state);
    if (file >= 0)
        close(file);
    pthread_setcancelstate(cancelling, NULL);
    return used;
}

static bool map_session(int file, void *unused) {
    (void)unused;
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_size != sizeof *trace_session)
        return false;
    void *mapped = mmap(NULL, sizeof *trace_session, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    trace_session = mapped == MAP_FAILED ? NULL : mapped;
    return trace_session && trace_session->version == SPOOL_VERSION;
}

bool session_join(void) {
    const char *folder = secure_getenv(SPOOL_VARIABLE);
    if (!folder || strlen(folder) > LONGEST_FOLDER)
        return false;
    folder_length = (size_t)(stpcpy(stpcpy(file_path, folder), "/") - file_path);
    stpcpy(stpcpy(session_path, file_path), SPOOL_SESSION_FILE);
    return with_file(session_path, 0, map_session, NULL);
}

static bool test_lock(int file, void *held) {
    *(bool *)held = flock(file, LOCK_SH | LOCK_NB) != 0;
    return true;
}

static bool profiler_lives(void) {
    bool lives = false;
    if (atomic_load(&trace_session->closed))
        return false;
    /* The program may have used up its descriptors, or changed its root. */
    if (!with_file(session_path, 0, test_lock, &lives))
        lives = kill(trace_session->launcher_pid, 0) == 0 || errno == EPERM;
    return lives;
}

bool profiler_wait(unsigned naps) {
    /* It removes a file that it cannot read. */
    if (naps % 64 == 0 && (!profiler_lives() || access(file_path, F_OK) != 0)) {
        atomic_store(&trace_file, NULL);
        unlink(file_path);
        return false;
    }
    session_ring_bell(trace_session);
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = naps < 8 ? 50000 : 1000000}, NULL);
    return true;
}

typedef struct extent {
    size_t offset, bytes;
} extent;

static bool set_aside(int file, void *state) {
    const extent *wanted = state;
    struct rlimit most;
    struct statfs system;
    /* Passing the limit would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &most) != 0 || wanted->offset + wanted->bytes > most.rlim_cur)
        return false;
    if (fstatfs(file, &system) == 0 && system.f_blocks > 0 &&
        system.f_bavail * (uint64_t)system.f_bsize < wanted->bytes + SPARED_BYTES)
        return false;
    int failed = 0;
    do
        failed = fallocate(file, 0, (off_t)wanted->offset, (off_t)wanted->bytes);
    while (failed && errno == EINTR);
    return !failed;
}

bool file_extend(size_t offset, size_t bytes) {
    return with_file(file_path, 0, set_aside, &(extent){offset, bytes});
}

static bool map_file(int file, void *state) {
    spool_file **place = state;
    extent first = {0, offsetof(spool_file, records) + FIRST_RING_BYTES + MAX_RECORD_BYTES};
    if (flock(file, LOCK_SH) != 0 || !set_aside(file, &first))
        return false;
    *place = mmap(*place, sizeof **place, PROT_READ | PROT_WRITE,
                  MAP_SHARED | (*place ? MAP_FIXED : 0), file, 0);
    return *place != MAP_FAILED;
}

static void take_ticket(void) {
    ticket = atomic_fetch_add(&trace_session->tickets, 1) + 1;
    char *digit = file_path + folder_length;
    for (int shift = 28; shift >= 0; shift -= 4)
        *digit++ = "0123456789abcdef"[ticket >> shift & 15];
    *digit = '\0';
}

/* Waiting for a free place is what bounds the files of a burst of short processes. */
static bool announce(void) {
    for (unsigned naps = 0;; naps++) {
        for (size_t i = 0; i < MAX_ARRIVALS; i++) {
            if (!atomic_compare_exchange_strong(&trace_session->arrivals[i], &(uint32_t){0},
                                                ticket))
                continue;
            if (i >= MAX_ARRIVALS / 8)
                session_ring_bell(trace_session);
            return true;
        }
        if (!profiler_wait(naps))
            return false;
    }
}

static void describe(spool_file *file) {
    file->pid = getpid();
    file->parent_pid = getppid();
    file->start = trace_now();
    const char *name = program_invocation_short_name;
    memcpy(file->program, name, strnlen(name, sizeof file->program - 1));
}

static job_placement place_of(const spool_file *inherited) {
    if (inherited)
        return (job_placement){.rank = inherited->rank, .ranks = inherited->ranks};
    const job_placement place = placement_from_environment();
    return place.ranks > 1 ? place : (job_placement){0};
}

spool_file *file_create(spool_file *inherited) {
    const job_placement place = place_of(inherited);
    const uint32_t parent = ticket;
    spool_file *file = inherited;
    if (!profiler_lives())
        return NULL;
    take_ticket();
    if (!with_file(file_path, O_CREAT | O_EXCL, map_file, (void *)&file)) {
        atomic_fetch_add(&trace_session->refused, 1);
        unlink(file_path);
        return NULL;
    }
    describe(file);
    file->forked_from = parent;
    file->rank = place.rank;
    file->ranks = place.ranks;
    return announce() ? file : NULL;
}
