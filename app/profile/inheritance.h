/* What this process inherited, for handing on to the command. It is noted before any library's
 * constructor runs, since those bind the thread (OpenMP) and take over signals (some MPIs). */
#ifndef APP_PROFILE_INHERITANCE_H
#define APP_PROFILE_INHERITANCE_H

void inheritance_restore_cpus(void);

/* Every CPU that the system allows this process, whatever it was bound to. */
void inheritance_leave_cpus(void);

/* The mask, and which signals are ignored. */
void inheritance_restore_signals(void);

#endif
