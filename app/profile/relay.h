/* Waiting for a child in a way that passes signals through. Every signal must be blocked. */
#ifndef APP_PROFILE_RELAY_H
#define APP_PROFILE_RELAY_H

#include <sys/types.h>

/* Sends the command each signal that reaches this process and not the command, and stops when job
 * control stops it. Gives its wait status. `unshared` is a descriptor that no helper may hold. */
int relay_until_ended(pid_t command, int unshared);

/* Gives the child's wait status, or 0 if the user interrupts the waiting. */
int relay_wait_for(pid_t child);

#endif
