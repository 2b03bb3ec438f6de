/* Which of a kernel's CPU variants to run. */
#ifndef LIB_DEVICE_CPU_ISA_H
#define LIB_DEVICE_CPU_ISA_H

#include <headroom/device.h>

/* `wanted` is a variant's name, or NULL for HEADROOM_CPU_ISA or else the best. Gives an index into
 * hr_kernel.host, and the variant's name. */
hr_status hr_cpu_choose_variant(const char *wanted, int *variant, const char **name);

#endif
