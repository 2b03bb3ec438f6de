/* Any bytes are refused or give an orbital that can be expanded and evaluated. */
#ifndef TESTS_FUZZ_WAVEFUNCTION_H
#define TESTS_FUZZ_WAVEFUNCTION_H

#include "workloads/orbital/expansion.h"
#include "workloads/orbital/reference.h"
#include "workloads/orbital/wavefunction_file.h"

#include <stdlib.h>

static inline void use_last_orbital(const wavefunction *wave) {
    static double dense[MAX_FUNCTIONS];
    const orbital *last = &wave->orbitals[wave->orbital_count - 1];
    const bool normalised = !wave->warning.text[0] && last->occupation != 0;
    orbital_expansion expansion;
    wavefunction_unpack(wave, last, dense);
    const bool expanded = orbital_expand(wave, dense, &expansion) == OUTCOME_OK;
    const point_value at_nucleus = orbital_at_point(wave, dense, wave->atoms[0].at);
    if (normalised && (!expanded || !isfinite(at_nucleus.value)))
        abort();
    orbital_expansion_destroy(&expansion);
}

static inline void fuzz_wavefunction(const uint8_t *data, size_t size, dialect_kind dialect) {
    wavefunction wave;
    const outcome result =
        wavefunction_read_text((const char *)data, size, "input", dialect, &wave);
    if (result == OUTCOME_OK)
        use_last_orbital(&wave);
    else if (result != OUTCOME_BAD_INPUT)
        abort();
    wavefunction_destroy(&wave);
}

#endif
