#include "workloads/orbital/save.h"

#include "measure/job.h"
#include "support/npy.h"
#include "workloads/orbital/cube.h"

#include <errno.h>
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/statvfs.h>

/* A chunk is small enough that its text is still in the cache when the kernel copies it. Beyond so
 * many threads, the one that writes holds up the rest. */
enum { CHUNK_BYTES = 1 << 19, MOST_THREADS = 32, NARROWED = 32 * CUBE_FIELDS_A_LINE };

const char *const save_options[SAVE_FORMATS] = {"cube", "npy"};

outcome save_path(const char *pattern, int64_t number, char **path) {
    const char *name = basename(pattern), *dot = strrchr(name, '.');
    const char *suffix = dot && dot != name ? dot : name + strlen(name);
    const phrase tag = number ? text_format("_%" PRId64, number) : (phrase){""};
    char *tagged = NULL;
    if (asprintf(&tagged, "%.*s%s%s", (int)(suffix - pattern), pattern, tag.text, suffix) < 0)
        return OUT_OF_MEMORY();
    const outcome result = job_expand_path(tagged, path);
    free(tagged);
    return result;
}

static size_t row_bytes(save_format format, const slab_plan *plan, int32_t points) {
    return format == SAVE_CUBE ? cube_row_bytes(points) : (size_t)points * plan->value_bytes;
}

static outcome check_room(const output_file *file, save_format format, const slab_plan *plan) {
    const int32_t *points = plan->grid.points;
    const uint64_t bytes =
        (uint64_t)points[0] * (uint64_t)points[1] * row_bytes(format, plan, points[2]);
    struct statvfs disk;
    /* Some file systems state no size. */
    if (!file->temporary || fstatvfs(fileno(file->stream), &disk) != 0 || disk.f_blocks == 0 ||
        bytes / disk.f_frsize <= disk.f_bavail)
        return OUTCOME_OK;
    return FAIL(OUTCOME_BAD_INPUT,
                "%s would take %s, but its disk has %s free: give a smaller --grid or a larger "
                "--spacing",
                file->path, text_bytes(bytes).text, text_bytes(disk.f_bavail * disk.f_frsize).text);
}

outcome save_open(const char *path, save_format format, const char *title, const wavefunction *wave,
                  const slab_plan *plan, output_file *file) {
    TRY(output_open(path, file));
    TRY(check_room(file, format, plan));
    if (format == SAVE_CUBE)
        cube_write_header(file->stream, title, wave, &plan->grid);
    else
        npy_write_header(file->stream, plan->value_bytes, plan->grid.points);
    return OUTCOME_OK;
}

/* A cube has fewer digits than a float. */
static void format_doubles(const double *values, int32_t points, char *text) {
    for (int32_t first = 0; first < points; first += NARROWED) {
        const int32_t count = MIN(NARROWED, points - first);
        float narrow[NARROWED];
        for (int32_t i = 0; i < count; i++)
            narrow[i] = (float)values[first + i];
        cube_format_row(narrow, count, text + cube_row_bytes(first));
    }
}

static void encode_rows(const slab *of, save_format format, int64_t first, int64_t end, char *to) {
    const size_t length = row_bytes(format, of->plan, of->points[2]);
    for (int64_t row = first; row < end; row++, to += length)
        if (format == SAVE_NPY)
            memcpy(to, slab_row(of, row), length);
        else if (of->plan->room.wide)
            format_doubles(slab_row(of, row), of->points[2], to);
        else
            cube_format_row(slab_row(of, row), of->points[2], to);
}

static outcome cannot_write(const output_file *file, int error) {
    return FAIL(OUTCOME_FAILED, "cannot write %s: %s", file->path, strerror(error));
}

/* Threads take chunks in turn, so that one writes while the others format. */
static outcome write_slab(const output_file *file, save_format format, const slab *of) {
    const size_t length = row_bytes(format, of->plan, of->points[2]);
    const int64_t rows = slab_rows(of), step = (int64_t)howmany(CHUNK_BYTES, length);
    const int threads = MIN(omp_get_max_threads(), MOST_THREADS);
    char *chunks = malloc((size_t)(threads * step) * length);
    if (!chunks)
        return OUT_OF_MEMORY();
    int error = 0;
#pragma omp parallel for ordered schedule(static, 1) num_threads(threads)
    for (int64_t first = 0; first < rows; first += step) {
        char *chunk = chunks + (size_t)(omp_get_thread_num() * step) * length;
        const int64_t count = MIN(step, rows - first);
        encode_rows(of, format, first, first + count, chunk);
#pragma omp ordered
        if (!error && fwrite(chunk, length, (size_t)count, file->stream) != (size_t)count)
            error = errno;
    }
    free(chunks);
    return error ? cannot_write(file, error) : OUTCOME_OK;
}

static outcome encode_slab(const slab *of, save_format format, char **text, size_t *bytes) {
    const size_t length = row_bytes(format, of->plan, of->points[2]);
    const int64_t rows = slab_rows(of);
    char *whole = *text = malloc((size_t)rows * length);
    if (!whole)
        return OUT_OF_MEMORY();
    *bytes = (size_t)rows * length;
#pragma omp parallel for
    for (int64_t row = 0; row < rows; row++)
        encode_rows(of, format, row, row + 1, whole + (size_t)row * length);
    return OUTCOME_OK;
}

static outcome write_theirs(void *state, const char *text, size_t bytes) {
    const output_file *file = state;
    return fwrite(text, 1, bytes, file->stream) == bytes ? OUTCOME_OK : cannot_write(file, errno);
}

outcome save_slabs(output_file *file, save_format format, const slab *own) {
    char *text = NULL;
    size_t bytes = 0;
    outcome result = OUTCOME_OK;
    if (own)
        result =
            file->stream ? write_slab(file, format, own) : encode_slab(own, format, &text, &bytes);
    result = job_share_failure(result);
    if (result == OUTCOME_OK)
        result = job_share_failure(job_collect(text, bytes, write_theirs, file));
    free(text);
    return result;
}
