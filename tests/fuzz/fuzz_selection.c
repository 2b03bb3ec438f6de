/* Any text for --orbital is refused, or chooses at least one orbital. */
#include "fuzz.h"
#include "workloads/orbital/selection.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    orbital orbitals[] = {{.energy = -1, .occupation = 2},
                          {.energy = 2},
                          {.energy = -3, .occupation = 2},
                          {.energy = 1}};
    const wavefunction wave = {
        .source = "input", .orbitals = orbitals, .orbital_count = COUNT_OF(orbitals)};
    char *text = strndup(size ? (const char *)data : "", size);
    orbital_ladder ladder;
    if (!text || ladder_create(&wave, SPIN_ALPHA, &ladder) != OUTCOME_OK)
        abort();
    const outcome result = ladder_choose(&ladder, text);
    bool any = false;
    for (int64_t i = 0; i < ladder.count; i++)
        any = any || ladder.rungs[i].chosen;
    if (result == OUTCOME_OK ? !any : result != OUTCOME_BAD_INPUT)
        abort();
    ladder_destroy(&ladder);
    free(text);
    return 0;
}
