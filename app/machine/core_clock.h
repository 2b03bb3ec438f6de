/* A CPU core's clock, measured, since guests and unprivileged users often cannot read it. */
#ifndef APP_MACHINE_CORE_CLOCK_H
#define APP_MACHINE_CORE_CLOCK_H

/* The calling core's, from about 50 microseconds of dependent additions; 0 if unknown. A core keeps
 * the clock of its last load for longer than that. */
double core_clock_hz(void);

#endif
