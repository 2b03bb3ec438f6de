/* Finding, opening and describing devices. */
#include "core/sized.h"
#include "device/backend.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    const hr_backend *backend;
} kinds[] = {
    [HR_DEVICE_CPU] = {"cpu", &hr_cpu_backend},
    [HR_DEVICE_DEBUG] = {"debug", &hr_debug_backend},
    [HR_DEVICE_CUDA] = {"cuda", &hr_gpu_backend},
    [HR_DEVICE_HIP] = {"hip", &hr_gpu_backend},
};

enum { KIND_COUNT = sizeof kinds / sizeof kinds[0] };

hr_status hr_device_count(hr_device_kind kind, int32_t *count) {
    HR_REQUIRE(count);
    if ((unsigned)kind >= KIND_COUNT)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%d is no kind of device", (int)kind);
    if (kinds[kind].backend->count)
        return kinds[kind].backend->count(kind, count);
    *count = 1;
    return HR_OK;
}

/* Reads "" or ":N". */
static bool parse_ordinal(const char *text, int32_t *ordinal) {
    if (text[0] == '\0')
        return true;
    if (text[0] != ':' || !isdigit((unsigned char)text[1]))
        return false;
    char *end = NULL;
    const long value = strtol(text + 1, &end, 10);
    *ordinal = (int32_t)value;
    return *end == '\0' && value <= INT32_MAX;
}

static hr_status parse_name(const char *name, hr_device *device) {
    const size_t length = strcspn(name, ":");
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const bool numbered = kinds[kind].backend->count != NULL;
        if (length != strlen(kinds[kind].name) || strncmp(name, kinds[kind].name, length) != 0)
            continue;
        if (numbered ? !parse_ordinal(name + length, &device->ordinal) : name[length] != '\0')
            break;
        device->kind = (hr_device_kind)kind;
        device->backend = kinds[kind].backend;
        snprintf(device->name, sizeof device->name, numbered ? "%s:%d" : "%s", kinds[kind].name,
                 device->ordinal);
        return HR_OK;
    }
    return HR_FAIL(HR_ERROR_ARGUMENT, "'%s' names no device: use cpu, debug, cuda:N or hip:N",
                   name);
}

static hr_status check_present(const hr_device *device) {
    int32_t count = 0;
    const hr_status status = hr_device_count(device->kind, &count);
    if (status != HR_OK)
        return HR_FAIL(status, "%s: %s", device->name, hr_error_message());
    if (device->ordinal >= count)
        return HR_FAIL(HR_ERROR_UNAVAILABLE, "%s: not visible: this process sees %d such GPU%s",
                       device->name, count, count == 1 ? "" : "s");
    return HR_OK;
}

hr_status hr_device_open(const char *name, const hr_device_options *options, hr_device **device) {
    HR_REQUIRE(name);
    HR_REQUIRE(device);
    hr_device found = {0};
    hr_device_options whole = {0};
    HR_TRY(hr_sized_read("hr_device_options", options, 0, &whole, sizeof whole));
    HR_TRY(parse_name(name, &found));
    HR_TRY(check_present(&found));
    hr_device *opened = malloc(sizeof *opened);
    if (!opened)
        return HR_OUT_OF_MEMORY();
    *opened = found;
    const hr_status status = opened->backend->open(opened, &whole);
    if (status == HR_OK)
        *device = opened;
    else
        hr_device_close(opened);
    return status;
}

void hr_device_close(hr_device *device) {
    if (device)
        device->backend->close(device);
    free(device);
}

hr_status hr_device_describe(hr_device *device, hr_device_info *info) {
    HR_REQUIRE(device);
    HR_REQUIRE(info);
    hr_device_info whole = {.kind = device->kind,
                            .units = device->units,
                            .name = device->name,
                            .model = device->model,
                            .architecture = device->architecture,
                            .pci_address = device->pci_address};
    HR_TRY(device->backend->memory(device, &whole.memory_total, &whole.memory_free));
    return hr_sized_write("hr_device_info", info, &whole, sizeof whole);
}
