#include "device/cpu/isa.h"

#include "core/error.h"

#include <stdlib.h>
#include <strings.h>

static const char *const names[HR_HOST_VARIANTS_] = {
    [HR_HOST_BASELINE_] = "baseline", [HR_HOST_AVX2_] = "avx2", [HR_HOST_AVX512_] = "avx512"};

/* The tests mirror the flags in cmake/HeadroomKernels.cmake. Every chip with AVX2 has F16C. */
static int best_variant(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return HR_HOST_BASELINE_;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512vl"))
        return HR_HOST_AVX2_;
    return HR_HOST_AVX512_;
#else
    return HR_HOST_BASELINE_;
#endif
}

hr_status hr_cpu_choose_variant(const char *wanted, int *variant, const char **name) {
    const int best = best_variant();
    const char *source = wanted ? "the option `isa`" : "HEADROOM_CPU_ISA";
    wanted = wanted ? wanted : getenv("HEADROOM_CPU_ISA");
    if (!wanted || !*wanted)
        wanted = names[best];
    for (int i = HR_HOST_BASELINE_; i < HR_HOST_VARIANTS_; i++) {
        if (strcasecmp(wanted, names[i]) != 0)
            continue;
        if (i > best)
            return HR_FAIL(HR_ERROR_UNAVAILABLE, "%s asks for %s, but this CPU's best is %s",
                           source, names[i], names[best]);
        *variant = i;
        *name = names[i];
        return HR_OK;
    }
    return HR_FAIL(HR_ERROR_ARGUMENT, "%s is '%s': use baseline, avx2 or avx512", source, wanted);
}
