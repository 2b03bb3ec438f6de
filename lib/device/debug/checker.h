/* Runs a kernel's threads one at a time, in shuffled order, and checks every access. */
#ifndef LIB_DEVICE_DEBUG_CHECKER_H
#define LIB_DEVICE_DEBUG_CHECKER_H

#include "device/command.h"

/* Stops at the first fault. The caller holds the debug lock, and has exposed the memory. */
hr_status hr_checker_run(const hr_command *launch);

#endif
