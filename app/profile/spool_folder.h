/* The profiler's end of trace/spool.h: the folder, its session, and the processes' files. */
#ifndef APP_PROFILE_SPOOL_FOLDER_H
#define APP_PROFILE_SPOOL_FOLDER_H

#include "profile/watch.h"
#include "spool.h"

#include <limits.h>

typedef struct spool_folder {
    char path[PATH_MAX - 64];
    int folder, lock; /* descriptors; processes take the profiler to live while `lock` is held */
    spool_session *session;
    bool mappings_hold_locks; /* not so on an overlay file system */
} spool_folder;

/* Makes it in HEADROOM_TMPDIR, or else in the first of /dev/shm, TMPDIR and /tmp that serves. */
outcome spool_create(const watch_request *request, spool_folder *spool);

/* Lets the processes that remain go on alone, and removes the folder, or all but the links in it.
 * Accepts a spool that could not be made. */
void spool_destroy(spool_folder *spool, bool keep_links);

/* Takes the tickets of the files that have become ready, oldest first, and gives their count. */
size_t spool_take_arrivals(spool_folder *spool, uint32_t tickets[MAX_ARRIVALS]);

/* NULL if it cannot be mapped; its process then stops sending. */
spool_file *spool_map(spool_folder *spool, uint32_t ticket);
void spool_release(spool_folder *spool, uint32_t ticket, spool_file *file);

/* Whether the image that made the file is gone, so that nothing more can be written to it. */
bool spool_abandoned(const spool_folder *spool, uint32_t ticket, const spool_file *file);

/* Sleeps until the bell rings, for at most that long. */
void spool_sleep(spool_folder *spool, int64_t nanoseconds);

#endif
