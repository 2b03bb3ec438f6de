/* Arrays of floating-point numbers in NumPy's .npy format, or as raw little-endian doubles. */
#ifndef APP_SUPPORT_NPY_H
#define APP_SUPPORT_NPY_H

#include "support/outcome.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { NPY_MAX_DIMENSIONS = 8 };

typedef struct npy_file {
    FILE *stream;
    const char *name; /* the caller's */
    int dimensions;
    int64_t shape[NPY_MAX_DIMENSIONS], count;
    int item_bytes; /* 2, 4 or 8 */
    bool big_endian, fortran_order;
    int64_t data_start;
} npy_file;

/* Reads the header, and checks the file's length against it, but allocates nothing for the data.
 * With `raw_too`, a file that is not .npy by its name or content is raw doubles. Every failure is
 * OUTCOME_BAD_INPUT and names the file. npy_close is due either way. */
outcome npy_open(const char *path, bool raw_too, npy_file *file);

/* The same for a stream that can seek, which `file` takes over. */
outcome npy_open_stream(FILE *stream, const char *name, bool raw_too, npy_file *file);

void npy_close(npy_file *file);

/* Reads `count` elements from element `first`, in the file's own order, as doubles. */
outcome npy_read(const npy_file *file, int64_t first, int64_t count, double *values);

/* Begins a file of this machine's floats or doubles, with the last index running fastest. */
void npy_write_header(FILE *out, size_t item_bytes, const int32_t shape[3]);

#endif
