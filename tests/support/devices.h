/* For a test that runs once for each device, which its one argument names. */
#ifndef TESTS_SUPPORT_DEVICES_H
#define TESTS_SUPPORT_DEVICES_H

#include "support/check.h"

#include <headroom/device.h>
#include <stdio.h>

static const char *test_device_name;
static hr_device *test_device;
static hr_stream *test_stream;

/* Ends the program, as skipped, if there is no such device. */
static inline void test_device_open(int argc, char **argv) {
    test_device_name = argc > 1 ? argv[1] : "cpu";
    hr_status status = hr_device_open(test_device_name, NULL, &test_device);
    if (status == HR_OK)
        status = hr_stream_create(test_device, &test_stream);
    if (status != HR_OK) {
        fprintf(stderr, "%s\n", hr_error_message());
        exit(status == HR_ERROR_UNAVAILABLE ? EXIT_SKIPPED : EXIT_FAILURE);
    }
}

/* Gives the exit status. */
static inline int test_device_close(int failures) {
    hr_stream_destroy(test_stream);
    hr_device_close(test_device);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

static inline void *test_alloc(hr_memory_kind kind, uint64_t bytes) {
    void *memory = NULL;
    assert_hr(hr_alloc(test_device, kind, bytes, &memory));
    return memory;
}

/* Copies, and waits. */
static inline void test_copy(void *to, const void *from, uint64_t bytes) {
    assert_hr(hr_copy(test_stream, to, from, bytes));
    assert_hr(hr_stream_wait(test_stream));
}

#endif
