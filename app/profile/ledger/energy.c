/* Measured energy. Every rank is told all of a meter's joules, so only the lowest writes them. */
#include "measure/job.h"
#include "profile/ledger/page.h"

#include <math.h>
#include <string.h>

/* NVML's counter steps about ten times a second. */
static const double shortest_phase = 1e9;

/* With less of a phase recorded, its power is partly that of other work. */
static const double nearly_all = 0.95;

static bool uses_meter(const book *b, const trace_device *card) {
    for (size_t i = 0; card && i < MAX_TRACED_DEVICES; i++)
        if (b->gpus[i].present &&
            strncmp(b->gpus[i].facts.pci_address, card->pci_address, sizeof card->pci_address) == 0)
            return true;
    return !card;
}

/* 0 unless this rank is the lowest of them. */
static size_t ranks_on_meter(const page *p, uint8_t device) {
    size_t count = 0;
    if (device == ON_HOST && job_get()->local_rank > 0)
        return 0;
    for (size_t i = 0; i < p->shelf->count; i++) {
        if (!uses_meter(p->shelf->books[i], page_gpu(p, device)))
            continue;
        if (count++ == 0 && p->shelf->books[i] != p->b)
            return 0;
    }
    return count;
}

/* Time outside the window, or the profiler's, is taken out at the phase's mean power. */
static void write_phase(page *p, uint8_t device, const meter_series *meter, phase when,
                        size_t ranks) {
    const int64_t start = p->starts[when] - p->b->all->start,
                  end = p->starts[when + 1] - p->b->all->start;
    const double recorded = end > start ? fmin(p->wall[when] / (double)(end - start), 1) : 0;
    const double covered = recorded * series_sum(&meter->covered, start, end);
    const record entry = {"profile.energy",
                          "J",
                          {TEXT("phase", phase_names[when])},
                          .value = recorded * series_sum(&meter->joules, start, end)};
    if (covered >= shortest_phase)
        page_put(p, device, &entry,
                 DETAILS(NUMBER("seconds", seconds_of(covered)), NUMBER("ranks", ranks),
                         NUMBER("prorated", recorded < nearly_all ? recorded : 0)));
    else if (when == STEADY)
        page_skip(p, device, &entry, "the steady state was metered for under a second");
}

static void write_meter(page *p, uint8_t device) {
    const meter_series *meter = p->b->meters[device == ON_HOST ? METERS - 1 : device];
    const size_t ranks = ranks_on_meter(p, device);
    for (phase when = STARTUP; meter && ranks && when < PHASES; when++)
        write_phase(p, device, meter, when, ranks);
    if (!meter && ranks)
        page_skip(
            p, device,
            &(record){"profile.energy", "J", {TEXT("phase", phase_names[STEADY])}, .value = 0},
            device == ON_HOST ? "no energy counter was read: it needs readable RAPL"
                              : "no energy counter was read: it needs NVML");
}

void write_energy(page *p) {
    write_meter(p, ON_HOST);
    for (uint8_t device = 0; device < (uint8_t)MAX_TRACED_DEVICES; device++)
        if (p->b->gpus[device].present)
            write_meter(p, device);
}
