#include "machine/cpu_features.h"

#ifdef __x86_64__

#include <cpuid.h>

enum { EAX, EBX, ECX, EDX };

bool cpu_has(cpu_feature feature) {
    static const struct {
        unsigned leaf, subleaf, word, bit;
    } places[] = {[CPU_HYPERVISOR] = {1, 0, ECX, 31}, [CPU_AVX512_FP16] = {7, 0, EDX, 23}};
    unsigned words[4] = {0};
    __get_cpuid_count(places[feature].leaf, places[feature].subleaf, &words[EAX], &words[EBX],
                      &words[ECX], &words[EDX]);
    return words[places[feature].word] >> places[feature].bit & 1;
}

#else

bool cpu_has(cpu_feature feature) {
    (void)feature;
    return false;
}

#endif
