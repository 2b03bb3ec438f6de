/* Any bytes are refused or give an orbital that can be expanded and evaluated. */
#include "fuzz.h"
#include "workloads/orbital/expansion.h"
#include "workloads/orbital/molden.h"
#include "workloads/orbital/overlap.h"
#include "workloads/orbital/reference.h"

#include <stdlib.h>

static void use(const wavefunction *wave) {
    static double dense[MAX_FUNCTIONS];
    const orbital *last = &wave->orbitals[wave->orbital_count - 1];
    const bool orthonormal = wavefunction_check_orthonormal(wave, last) == OUTCOME_OK;
    orbital_expansion expansion;
    wavefunction_unpack(wave, last, dense);
    const bool expanded = orbital_expand(wave, dense, &expansion) == OUTCOME_OK;
    const point_value at_nucleus = orbital_at_point(wave, dense, wave->atoms[0].at);
    if (orthonormal && (!expanded || !isfinite(at_nucleus.value)))
        abort();
    orbital_expansion_destroy(&expansion);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    wavefunction wave;
    const outcome result = molden_read_text((const char *)data, size, "input", &wave);
    if (result == OUTCOME_OK)
        use(&wave);
    else if (result != OUTCOME_BAD_INPUT)
        abort();
    wavefunction_destroy(&wave);
    return 0;
}
