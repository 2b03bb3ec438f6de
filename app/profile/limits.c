#include "profile/limits.h"

#include "analysis/wording.h"
#include "machine/hardware.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum likeness { UNLIKE, SAME_MODEL, SAME_HOST, SAME_CARD } likeness;

typedef struct known_device {
    const char *model, *uuid; /* a CPU has no UUID */
    hardware chip;
    figure_list measured;
} known_device;

struct profile_limits {
    pool memory;
    results *saved; /* NULL without --roofs */
    const char *path;
    char host[HOST_NAME_MAX + 1];
};

outcome limits_load(const char *path, profile_limits **made) {
    profile_limits *limits = calloc(1, sizeof *limits);
    if (!limits)
        return OUT_OF_MEMORY();
    gethostname(limits->host, sizeof limits->host - 1);
    outcome result = OUTCOME_OK;
    if (path) {
        limits->path = pool_text(&limits->memory, path);
        limits->saved = results_create();
        result = limits->saved ? results_read_path(limits->saved, path) : OUT_OF_MEMORY();
    }
    if (result == OUTCOME_OK)
        *made = limits;
    else
        limits_destroy(limits);
    return result;
}

void limits_destroy(profile_limits *limits) {
    if (!limits)
        return;
    results_destroy(limits->saved);
    pool_destroy(&limits->memory);
    free(limits);
}

static double units_of(const figure *entry) {
    return fields_number(entry->device->facts, "units");
}

/* A slice of a GPU has the whole card's model, and fewer units. */
static likeness likeness_of(const profile_limits *limits, const known_device *own,
                            const figure *entry) {
    const saved_device *saved = entry->device;
    if (!same_text(saved->kind, own->uuid ? "cuda" : "cpu") ||
        !same_text(saved->model, own->model) || (own->uuid && units_of(entry) != own->chip.units))
        return UNLIKE;
    if (same_text(fields_text(saved->facts, "uuid"), own->uuid))
        return SAME_CARD;
    return same_text(entry->run->host, limits->host) ? SAME_HOST : SAME_MODEL;
}

/* A run that was cut short may have a curve's points and not its headline. */
static bool stands_better(const profile_limits *limits, const known_device *own,
                          const figure *newcomer, const figure *holder) {
    const likeness near = likeness_of(limits, own, newcomer),
                   held = likeness_of(limits, own, holder);
    if (!newcomer->headline != !holder->headline)
        return newcomer->headline;
    if (near != held)
        return near > held;
    if (units_of(newcomer) != units_of(holder))
        return units_of(newcomer) > units_of(holder);
    return strcmp(newcomer->run->time, holder->run->time) >= 0;
}

static bool is_candidate(const profile_limits *limits, const known_device *own,
                         const figure *entry) {
    return entry->status == FIGURE_OK && strncmp(entry->name, "profile.", 8) != 0 &&
           likeness_of(limits, own, entry) != UNLIKE;
}

static void choose_figures(profile_limits *limits, known_device *own) {
    static const char chosen = 0;
    const figure_list all = limits->saved->figures;
    for (size_t i = 0; i < all.count; i++) {
        if (!is_candidate(limits, own, all.items[i]))
            continue;
        void **best = POOL_SLOT(&limits->memory, &chosen, own, all.items[i]->name);
        if (!*best || stands_better(limits, own, all.items[i], *best))
            *best = (void *)all.items[i];
    }
    for (size_t i = 0; i < all.count; i++) {
        const figure *entry = all.items[i];
        const figure *best = *POOL_SLOT(&limits->memory, &chosen, own, entry->name);
        if (best && entry->device == best->device && entry->status == FIGURE_OK)
            LIST_ADD(&limits->memory, own->measured, entry);
    }
}

static void describe_gpu(pool *memory, const trace_device *device, known_device *own) {
    const hr_gpu_facts facts = {.major = device->major,
                                .minor = device->minor,
                                .clock_khz = device->clock_khz,
                                .memory_clock_khz = device->memory_clock_khz,
                                .memory_bus_bits = device->memory_bus_bits,
                                .coherent_link = device->coherent_link};
    own->model = pool_format(memory, "%.*s", (int)sizeof device->model, device->model);
    const hr_device_info info = {
        .model = own->model,
        .units = device->units,
        .pci_address =
            pool_format(memory, "%.*s", (int)sizeof device->pci_address, device->pci_address)};
    own->uuid = pool_text(memory, nvml_uuid_text(device->uuid).text);
    own->chip = hardware_of_gpu(&facts, &info);
}

/* Neither a CPU's clock under load nor its memory channels are known, so it has no nominal rate. */
static void describe_cpu(profile_limits *limits, known_device *own) {
    machine node = {0};
    if (limits->saved && machine_load(&node) == OUTCOME_OK)
        own->model = pool_text(&limits->memory, machine_cpu_fact(&node, "CPUModel"));
    machine_release(&node);
}

static const known_device *known(profile_limits *limits, const trace_device *device) {
    static const char devices = 0;
    pool *memory = &limits->memory;
    void **slot =
        POOL_SLOT(memory, &devices, device ? pool_intern(memory, device, sizeof *device) : NULL);
    if (!*slot) {
        known_device *own = *slot = pool_alloc(memory, sizeof *own);
        if (device)
            describe_gpu(memory, device, own);
        else
            describe_cpu(limits, own);
        if (limits->saved)
            choose_figures(limits, own);
    }
    return *slot;
}

static bool has_variant(const figure *entry, const char *variant) {
    if (!variant)
        return !same_text(fields_text(entry->params, "cores"), "one");
    for (size_t i = 0; i < entry->params->count; i++)
        if (same_text(entry->params->items[i].text, variant))
            return true;
    return false;
}

/* Dense and sparse matrices share a name, and the dense one is the roof. */
static const figure *measured(const known_device *own, const char *name, const char *variant) {
    const figure *found = NULL;
    for (size_t i = 0; i < own->measured.count; i++) {
        const figure *entry = own->measured.items[i];
        if (entry->headline && entry->value > 0 && same_text(entry->name, name) &&
            has_variant(entry, variant) && (!found || (entry->roof && !found->roof)))
            found = entry;
    }
    return found;
}

static const char *measured_basis(profile_limits *limits, const known_device *own,
                                  const figure *entry) {
    const phrase where = !own->uuid
                             ? text_format("%g cores of %.80s", units_of(entry), entry->run->host)
                         : likeness_of(limits, own, entry) == SAME_CARD
                             ? (phrase){"this card"}
                             : text_format("a like card of %.80s", entry->run->host);
    return pool_format(&limits->memory, "measured on %s, %s", where.text,
                       say_time(entry->run->time).text);
}

static limit nominal(const known_device *own, const char *name, const char *variant,
                     phrase *basis) {
    const hardware *chip = &own->chip;
    if (!own->uuid)
        return (limit){.basis = "a CPU has no nominal figure"};
    if (same_text(name, "cache.bandwidth") && same_text(variant, "L1"))
        return hardware_clock_limit(chip, chip->l1_per_clock, "B", chip->units, 0, basis);
    if (same_text(name, "memory.latency") || (variant && !same_text(variant, "pinned")))
        return (limit){.basis = "it has no nominal figure"};
    return hardware_limit_named(chip, name, basis);
}

limit limits_find(profile_limits *limits, const trace_device *device, const char *name,
                  const char *variant) {
    const known_device *own = known(limits, device);
    const figure *entry = measured(own, name, variant);
    if (entry)
        return (limit){entry->value, "measured", measured_basis(limits, own, entry)};
    phrase basis;
    const limit found = nominal(own, name, variant, &basis);
    return (limit){found.value, found.value > 0 ? "hardware" : NULL,
                   pool_text(&limits->memory, found.basis)};
}

figure_list limits_measured(profile_limits *limits, const trace_device *device) {
    return known(limits, device)->measured;
}

/* One figure of each probe that a profile draws on. The first two are those that a CPU needs. */
static const struct {
    const char *probe, *name, *variant;
} needed[] = {{"memory", "memory.triad", NULL},   {"compute", "compute.fp64", NULL},
              {"cache", "cache.bandwidth", "L2"}, {"matrix", "matrix.fp16", NULL},
              {"launch", "launch.graph", NULL},   {"transfer", "transfer.to_device", "pinned"}};

const char *limits_warning(profile_limits *limits, const trace_device *device) {
    if (!limits->saved)
        return NULL;
    const known_device *own = known(limits, device);
    const char *model = own->model && *own->model ? own->model : "this CPU";
    const char *instead = device ? "nominal, or else unknown" : "unknown";
    if (own->measured.count == 0)
        return pool_format(&limits->memory,
                           "--roofs %s has no figures of %s, so its limits are %s. `headroom "
                           "survey` on this machine measures them.",
                           limits->path, model, instead);
    phrase probes = {""};
    for (size_t i = 0; i < (device ? COUNT_OF(needed) : 2); i++)
        if (!measured(own, needed[i].name, needed[i].variant))
            probes = say_joined(probes.text, " ", needed[i].probe);
    return *probes.text ? pool_format(&limits->memory,
                                      "--roofs %s lacks some limits of %s, so those are %s. "
                                      "`headroom probe %s` measures them.",
                                      limits->path, model, instead, probes.text)
                        : NULL;
}
