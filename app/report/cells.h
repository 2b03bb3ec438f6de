/* The words of a table's row and of a device's heading, for the terminal and the page alike. */
#ifndef APP_REPORT_CELLS_H
#define APP_REPORT_CELLS_H

#include "analysis/analysis.h"

/* Each is empty where it does not apply. */
typedef struct cells {
    phrase value, spread, share, verdict;
    phrase remark; /* the level's size, cycles, or the roof that binds */
    phrase range;  /* its summary, and the range over like devices with the slowest's name */
} cells;

cells cells_of(const analysis *whole, const group *devices, const row *line);

/* "132 multiprocessors, 79.2 GiB, PCIe 5 x16". */
phrase device_summary(const saved_device *device);

/* Whether it is the CPU, under one name or another. */
bool is_on_host(const saved_device *device);

/* The title of a record's curves, or of a probe's; for an unfamiliar one, its name. */
const char *record_title(const char *name);

/* "Problem", "Caution" or "Note". */
const char *finding_label(tone weight);

#endif
