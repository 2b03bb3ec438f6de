/* The most memory that a program image has held. getrusage would count the images before it. */
#ifndef TRACE_PEAK_H
#define TRACE_PEAK_H

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* From a /proc/PID/status; 0 if it has no such line. Async-signal-safe. */
static inline uint64_t peak_host_bytes(const char *status_path) {
    char text[2048];
    const int file = open(status_path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    uint64_t kibibytes = 0;
    const char *line = strstr(text, "\nVmHWM:");
    for (const char *c = line ? line + 1 : ""; *c && *c != '\n'; c++)
        if (*c >= '0' && *c <= '9')
            kibibytes = 10 * kibibytes + (uint64_t)(*c - '0');
    return kibibytes << 10;
}

#endif
