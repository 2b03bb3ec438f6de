/* A named dialect lets through the files whose orbitals are not orthonormal. */
#include "fuzz.h"
#include "wavefunction.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_wavefunction(data, size, DIALECT_STANDARD);
    return 0;
}
