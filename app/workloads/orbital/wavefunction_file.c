#include "workloads/orbital/wavefunction_file.h"

#include "workloads/orbital/molden.h"
#include "workloads/orbital/overlap.h"

outcome dialect_option(const options *given, dialect_kind *dialect) {
    size_t chosen = DIALECT_AUTO;
    TRY(options_choice(given, "dialect", (const char *[]){"standard"}, 1, &chosen));
    *dialect = (dialect_kind)chosen;
    return OUTCOME_OK;
}

static outcome check(dialect_kind dialect, wavefunction *wave) {
    wave->format = "Molden";
    wave->dialect = "standard";
    const outcome result = wavefunction_check_orthonormal(wave, wave->orbitals);
    if (result != OUTCOME_BAD_INPUT || dialect == DIALECT_AUTO)
        return result;
    wave->warning = text_format("the orbitals are not orthonormal");
    return OUTCOME_OK;
}

outcome wavefunction_read_file(const char *path, dialect_kind dialect, wavefunction *wave) {
    TRY(molden_read_file(path, wave));
    return check(dialect, wave);
}

outcome wavefunction_read_text(const char *text, size_t bytes, const char *name,
                               dialect_kind dialect, wavefunction *wave) {
    TRY(molden_read_text(text, bytes, name, wave));
    return check(dialect, wave);
}
