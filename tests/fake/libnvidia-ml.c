/* A stand-in for NVML. A card draws 200 W, and 100 W more if its address begins with 1. Its counter
 * steps every 20 ms. FAKE_NVML chooses a fault: "no_counter", "stuck", "slow" (a call for the
 * energy takes a second), "disagree" (the sensor reads 120 W), "shared" (three processes). */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC visibility push(default)

enum { NOT_SUPPORTED = 3, INSUFFICIENT_SIZE = 7, STEP_MILLISECONDS = 20, POWER_INSTANT = 186 };

static const unsigned card_watts[] = {200, 300};

static bool told(const char *fault) {
    const char *given = getenv("FAKE_NVML");
    return given && strcmp(given, fault) == 0;
}

int nvmlInit_v2(void) {
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, const unsigned **card) {
    *card = &card_watts[address[0] == '1'];
    return 0;
}

int nvmlSystemGetDriverVersion(char *text, unsigned bytes) {
    return snprintf(text, bytes, "1.0") < 0;
}

int nvmlDeviceGetTotalEnergyConsumption(const unsigned *card, long long *millijoules) {
    struct timespec now;
    if (told("slow"))
        sleep(1);
    clock_gettime(CLOCK_MONOTONIC, &now);
    const long long milliseconds = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    *millijoules = told("stuck") ? 5 : milliseconds / STEP_MILLISECONDS * STEP_MILLISECONDS * *card;
    return told("no_counter") ? NOT_SUPPORTED : 0;
}

/* nvmlFieldValue_t, as words: the field, then its type at 6, its status at 7 and its value at 8. */
int nvmlDeviceGetFieldValues(const unsigned *card, int count, unsigned *words) {
    words[6] = 1;
    words[7] = count == 1 && words[0] == POWER_INSTANT ? 0 : NOT_SUPPORTED;
    words[8] = 1000 * (told("disagree") ? 120 : *card);
    return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(const unsigned *card, unsigned *count) {
    *count = told("shared") ? 3 : 1;
    return card ? INSUFFICIENT_SIZE : 0;
}

#define GIVES(name, type, answer, ...)                                                             \
    int name(__VA_ARGS__, type *value) { /* NOLINT(bugprone-macro-parentheses): a type */          \
        *value = answer;                                                                           \
        return !card;                                                                              \
    }

GIVES(nvmlDeviceGetMaxPcieLinkGeneration, unsigned, 5, void *card)
GIVES(nvmlDeviceGetCurrPcieLinkWidth, unsigned, 16, void *card)
GIVES(nvmlDeviceGetMaxPcieLinkWidth, unsigned, 16, void *card)
GIVES(nvmlDeviceGetEnforcedPowerLimit, unsigned, 700000, void *card)
GIVES(nvmlDeviceGetCurrentClocksThrottleReasons, unsigned long long, 0, void *card)
GIVES(nvmlDeviceGetClockInfo, unsigned, which == 1 ? 1980 : 0, void *card, int which)
GIVES(nvmlDeviceGetTemperature, unsigned, sensor == 0 ? 40 : 0, void *card, int sensor)
