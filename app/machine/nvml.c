/* Declared here because a CUDA installation can lack nvml.h. Every call gives 0 for success. */
#include "machine/nvml.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

enum { CLOCK_SM = 1, SENSOR_GPU = 0, FIELD_POWER_NOW = 186, VALUE_UNSIGNED = 1 };
enum { INSUFFICIENT_SIZE = 7 };

typedef struct field_value {
    unsigned field, scope;
    long long time, latency;
    int type, status;
    union {
        unsigned whole;
        double real;
    } value;
} field_value;

static struct {
    int (*init)(void);
    int (*by_address)(const char *address, nvml_card **card);
    int (*driver_version)(char *text, unsigned bytes);
    int (*max_generation)(nvml_card *card, unsigned *generation);
    int (*width)(nvml_card *card, unsigned *width);
    int (*max_width)(nvml_card *card, unsigned *width);
    int (*clock)(nvml_card *card, int which, unsigned *megahertz);
    int (*throttle_reasons)(nvml_card *card, unsigned long long *reasons);
    int (*energy)(nvml_card *card, unsigned long long *millijoules);
    int (*fields)(nvml_card *card, int count, field_value *values);
    int (*power_cap)(nvml_card *card, unsigned *milliwatts);
    int (*temperature)(nvml_card *card, int sensor, unsigned *celsius);
    int (*processes)(nvml_card *card, unsigned *count, void *list);
} call;

static const struct {
    void *slot;
    const char *name;
} symbols[] = {
    {&call.init, "nvmlInit_v2"},
    {&call.by_address, "nvmlDeviceGetHandleByPciBusId_v2"},
    {&call.driver_version, "nvmlSystemGetDriverVersion"},
    {&call.max_generation, "nvmlDeviceGetMaxPcieLinkGeneration"},
    {&call.width, "nvmlDeviceGetCurrPcieLinkWidth"},
    {&call.max_width, "nvmlDeviceGetMaxPcieLinkWidth"},
    {&call.clock, "nvmlDeviceGetClockInfo"},
    {&call.throttle_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons"},
    {&call.energy, "nvmlDeviceGetTotalEnergyConsumption"},
    {&call.fields, "nvmlDeviceGetFieldValues"},
    {&call.power_cap, "nvmlDeviceGetEnforcedPowerLimit"},
    {&call.temperature, "nvmlDeviceGetTemperature"},
    {&call.processes, "nvmlDeviceGetComputeRunningProcesses_v3"},
};

static bool loaded;

static void load(void) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; library && i < COUNT_OF(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return;
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    loaded = library && call.init() == 0;
}

static bool ready(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded;
}

nvml_card *nvml_find(const char *pci_address) {
    nvml_card *card = NULL;
    return ready() && call.by_address(pci_address, &card) == 0 ? card : NULL;
}

pcie_link nvml_link(nvml_card *card) {
    pcie_link link = {0};
    if (card && call.max_generation(card, &link.generation) == 0 &&
        call.width(card, &link.width) == 0 && call.max_width(card, &link.max_width) == 0)
        return link;
    return (pcie_link){0};
}

phrase nvml_driver_version(void) {
    phrase version = {""};
    return ready() && call.driver_version(version.text, sizeof version.text) == 0 ? version
                                                                                  : (phrase){""};
}

double nvml_clock_hz(nvml_card *card) {
    unsigned megahertz = 0;
    return card && call.clock(card, CLOCK_SM, &megahertz) == 0 ? 1e6 * megahertz : 0;
}

const char *nvml_throttle_reason(nvml_card *card) {
    static const struct {
        unsigned long long bits;
        const char *text;
    } reasons[] = {{0x20 | 0x40, "temperature"},
                   {0x80, "the power supply's brake"},
                   {0x08, "a hardware slowdown"},
                   {0x04, "the power cap"}};
    unsigned long long bits = 0;
    if (!card || call.throttle_reasons(card, &bits) != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (bits & reasons[i].bits)
            return reasons[i].text;
    return NULL;
}

phrase nvml_uuid_text(const unsigned char bytes[16]) {
    phrase uuid = {"GPU"};
    for (int i = 0; i < 16; i++) {
        const bool new_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        uuid = text_format("%s%s%02x", uuid.text, new_group ? "-" : "", bytes[i]);
    }
    return uuid;
}

bool nvml_joules(nvml_card *card, double *joules) {
    unsigned long long millijoules = 0;
    if (!card || call.energy(card, &millijoules) != 0)
        return false;
    *joules = 1e-3 * (double)millijoules;
    return true;
}

/* nvmlDeviceGetPowerUsage would give the last second's mean, and so a part of the load before. */
double nvml_watts(nvml_card *card) {
    field_value now = {.field = FIELD_POWER_NOW};
    const bool known =
        card && call.fields(card, 1, &now) == 0 && now.status == 0 && now.type == VALUE_UNSIGNED;
    return known ? 1e-3 * now.value.whole : 0;
}

double nvml_power_cap(nvml_card *card) {
    unsigned milliwatts = 0;
    return card && call.power_cap(card, &milliwatts) == 0 ? 1e-3 * milliwatts : 0;
}

double nvml_celsius(nvml_card *card) {
    unsigned celsius = 0;
    return card && call.temperature(card, SENSOR_GPU, &celsius) == 0 ? celsius : 0;
}

unsigned nvml_process_count(nvml_card *card) {
    unsigned count = 0;
    return card && call.processes(card, &count, NULL) == INSUFFICIENT_SIZE ? count : 0;
}
