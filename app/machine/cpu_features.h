/* What the CPU has beyond its kernel variant. All are false on other architectures. */
#ifndef APP_MACHINE_CPU_FEATURES_H
#define APP_MACHINE_CPU_FEATURES_H

#include <stdbool.h>

typedef enum cpu_feature { CPU_HYPERVISOR, CPU_AVX512_FP16 } cpu_feature;

bool cpu_has(cpu_feature feature);

#endif
