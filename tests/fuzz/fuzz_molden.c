/* With the dialect to be found, and with one named, which lets more files through. */
#include "fuzz.h"
#include "wavefunction.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_wavefunction(data, size, DIALECT_AUTO);
    fuzz_wavefunction(data, size, (dialect_kind)(size % DIALECT_AUTO));
    return 0;
}
