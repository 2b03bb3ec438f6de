/* Gives a profile its EVENT_ENERGY, about twice a second, for each GPU that the job uses and for
 * the CPUs. A thread of its own reads the meters, since NVML is slow.
 *
 * A meter counts a whole board, or all of a node's CPUs. Each rank that uses it gets all of its
 * joules, through one of the rank's processes, so those of ranks that share one do not add up. A
 * reading may be a tenth of a second stale. A device without a meter gets no events. */
#ifndef APP_PROFILE_ENERGY_WATCH_H
#define APP_PROFILE_ENERGY_WATCH_H

#include "profile/watch.h"

typedef struct energy_watch energy_watch;

/* `listener` outlives it. The thread starts with the first poll, and takes no signals. */
outcome energy_watch_create(const observer *listener, energy_watch **made);
void energy_watch_destroy(energy_watch *meters);

/* Passes on what has been read since the last call. It never waits for a meter: call it for each
 * live process, each time that its ring is drained. */
void energy_watch_poll(energy_watch *meters, const watched_process *process);

/* Just before the observer's process_ended. It reads that process's meters afresh, which takes
 * some milliseconds for each GPU. */
void energy_watch_last(energy_watch *meters, const watched_process *process);

#endif
