/* A field's cube or .npy file, written a slab at a time, whole or not at all. */
#ifndef APP_WORKLOADS_ORBITAL_SAVE_H
#define APP_WORKLOADS_ORBITAL_SAVE_H

#include "support/output_file.h"
#include "workloads/orbital/slabs.h"

typedef enum save_format { SAVE_CUBE, SAVE_NPY, SAVE_FORMATS } save_format;
extern const char *const save_options[SAVE_FORMATS];

/* The path for orbital `number` of several, or with 0 for the only field. The caller frees it. */
outcome save_path(const char *pattern, int64_t number, char **path);

/* Refuses a file that the disk has no room for, and otherwise writes the header. The caller commits
 * or discards the file. */
outcome save_open(const char *path, save_format format, const char *title, const wavefunction *wave,
                  const slab_plan *plan, output_file *file);

/* Collective: appends each rank's slab, in the ranks' order, to the file that rank 0 has open. The
 * others give a zeroed file, and `own` is NULL on those that have no slab. */
outcome save_slabs(output_file *file, save_format format, const slab *own);

#endif
