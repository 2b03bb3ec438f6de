#include "profile/spool_folder.h"

#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define FOLDER_PREFIX "headroom-spool-"

enum { LEAST_FREE_BYTES = 32 << 20, STALE_AFTER_SECONDS = 60 };

static bool is_unlocked(int folder, const char *name) {
    const int file = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    const bool unlocked = file < 0 ? errno == ENOENT : flock(file, LOCK_EX | LOCK_NB) == 0;
    if (file >= 0)
        close(file);
    return unlocked;
}

/* Closes the descriptor. */
static void empty_folder(int folder, bool keep_links) {
    DIR *listing = fdopendir(folder);
    struct stat status;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (!keep_links || (fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                            !S_ISLNK(status.st_mode)))
            unlinkat(folder, entry->d_name, 0);
    listing ? closedir(listing) : close(folder);
}

static void remove_if_stale(int parent, const char *name) {
    struct stat status;
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        status.st_mtime + STALE_AFTER_SECONDS < time(NULL) &&
        is_unlocked(folder, SPOOL_SESSION_FILE)) {
        empty_folder(folder, false);
        unlinkat(parent, name, AT_REMOVEDIR);
    } else {
        close(folder);
    }
}

/* A profiler that was killed leaves its folder, which in /dev/shm holds memory. */
static void sweep(const char *place) {
    DIR *listing = opendir(place);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (strncmp(entry->d_name, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) == 0)
            remove_if_stale(dirfd(listing), entry->d_name);
    if (listing)
        closedir(listing);
}

static void *map_file(int folder, const char *name, size_t bytes, bool locked) {
    const int file = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return NULL;
    void *mapped = !locked || flock(file, LOCK_SH) == 0
                       ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

static bool open_session(spool_folder *spool) {
    const size_t bytes = sizeof *spool->session;
    spool->lock = openat(spool->folder, SPOOL_SESSION_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (spool->lock < 0 || fallocate(spool->lock, 0, 0, (off_t)bytes) != 0)
        return false;
    void *trial = map_file(spool->folder, SPOOL_SESSION_FILE, bytes, true);
    if (!trial)
        return false;
    spool->mappings_hold_locks = !is_unlocked(spool->folder, SPOOL_SESSION_FILE);
    munmap(trial, bytes);
    spool->session = map_file(spool->folder, SPOOL_SESSION_FILE, bytes, false);
    return spool->session && flock(spool->lock, LOCK_EX) == 0;
}

/* Sets errno on failure. */
static bool create_in(const char *place, spool_folder *spool) {
    char whole[PATH_MAX];
    struct statvfs system;
    sweep(place);
    if (!realpath(place, whole) || statvfs(whole, &system) != 0)
        return false;
    errno = ENOSPC;
    if (system.f_blocks > 0 && system.f_bavail * system.f_frsize < LEAST_FREE_BYTES)
        return false;
    errno = ENAMETOOLONG;
    if (snprintf(spool->path, sizeof spool->path, "%s/" FOLDER_PREFIX "XXXXXX", whole) >=
            (int)sizeof spool->path ||
        !mkdtemp(spool->path))
        return false;
    spool->folder = open(spool->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return spool->folder >= 0 && open_session(spool);
}

static void describe_request(const watch_request *request, spool_session *session) {
    session->version = SPOOL_VERSION;
    session->counters = request->counters;
    snprintf(session->range, sizeof session->range, "%s", request->range ? request->range : "");
}

outcome spool_create(const watch_request *request, spool_folder *spool) {
    const char *chosen = getenv("HEADROOM_TMPDIR");
    const char *const places[] = {chosen ? chosen : "/dev/shm", getenv("TMPDIR"), "/tmp"};
    int error = 0;
    *spool = (spool_folder){.folder = -1, .lock = -1};
    for (size_t i = 0; i < (chosen ? 1 : COUNT_OF(places)); i++) {
        if (places[i] && create_in(places[i], spool)) {
            describe_request(request, spool->session);
            return OUTCOME_OK;
        }
        error = error ? error : errno;
        spool_destroy(spool, false);
    }
    return FAIL(OUTCOME_FAILED, "cannot keep events in %s: %s; HEADROOM_TMPDIR names %s folder",
                places[0], strerror(error), chosen ? "this" : "another");
}

void spool_destroy(spool_folder *spool, bool keep_links) {
    if (spool->session) {
        atomic_store(&spool->session->closed, true);
        munmap(spool->session, sizeof *spool->session);
    }
    if (spool->folder >= 0) {
        empty_folder(spool->folder, keep_links);
        rmdir(spool->path);
    }
    if (spool->lock >= 0)
        close(spool->lock);
    *spool = (spool_folder){.folder = -1, .lock = -1};
}

static int compare_tickets(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

size_t spool_take_arrivals(spool_folder *spool, uint32_t tickets[MAX_ARRIVALS]) {
    _Atomic uint32_t *arrivals = spool->session->arrivals;
    size_t count = 0;
    for (size_t i = 0; i < MAX_ARRIVALS; i++)
        tickets[i] = atomic_load(&arrivals[i]);
    /* A second look finds any that came behind the first, and before one that it did see. */
    uint32_t newest = 0;
    for (size_t i = 0; i < MAX_ARRIVALS; i++)
        newest = tickets[i] > newest ? tickets[i] : newest;
    for (size_t i = 0; i < MAX_ARRIVALS && newest; i++) {
        const uint32_t ticket = atomic_load(&arrivals[i]);
        if (ticket && ticket <= newest)
            tickets[count++] = atomic_exchange(&arrivals[i], 0);
    }
    qsort(tickets, count, sizeof *tickets, compare_tickets);
    return count;
}

static phrase file_name(uint32_t ticket) {
    return text_format("%08x", ticket);
}

spool_file *spool_map(spool_folder *spool, uint32_t ticket) {
    spool_file *file = map_file(spool->folder, file_name(ticket).text, sizeof *file, false);
    if (!file)
        spool_release(spool, ticket, NULL);
    return file;
}

void spool_release(spool_folder *spool, uint32_t ticket, spool_file *file) {
    if (file)
        munmap(file, sizeof *file);
    unlinkat(spool->folder, file_name(ticket).text, 0);
}

bool spool_abandoned(const spool_folder *spool, uint32_t ticket, const spool_file *file) {
    if (spool->mappings_hold_locks)
        return is_unlocked(spool->folder, file_name(ticket).text);
    return kill(file->pid, 0) != 0 && errno == ESRCH;
}

void spool_sleep(spool_folder *spool, int64_t nanoseconds) {
    const struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    syscall(SYS_futex, &spool->session->bell, FUTEX_WAIT, 0, &limit, NULL, 0);
    atomic_store(&spool->session->bell, 0);
}
