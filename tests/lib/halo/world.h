/* The oracle for halos. Every rank holds every domain on the host, and exchanges them there in the
 * plainest way. The same cases run alone (test_halo.c) and on ranks (../../mpi/ranks_halo.c). */
#ifndef TESTS_LIB_HALO_WORLD_H
#define TESTS_LIB_HALO_WORLD_H

#include "../../../app/support/random.h"
#include "support/check.h"

#include <headroom/halo.h>

typedef struct setting {
    hr_comm *comm;
    int32_t rank, ranks;
    hr_device *device;
    hr_stream *stream;
    hr_device_kind kind;
} setting;

extern setting here;

enum { MOST_DOMAINS = 40, MOST_FIELDS = 8, TRANSPORTS = 9 };

/* "auto" is the last. */
extern const char *const transports[TRANSPORTS];

/* Cells count from 0. `owners` and `sources` have a place for every cell. */
typedef struct domain {
    int64_t cells;
    uint8_t *rings;
    int64_t *ids;
    int32_t *owners, *sources;
} domain;

typedef struct world {
    int32_t total, first, count; /* this rank has `count` domains from `first` on */
    int32_t base;
    domain domains[MOST_DOMAINS];
} world;

void *zeroed(int64_t count, size_t bytes);

/* Every cell owned, with ids that differ. The ranks take equal runs. */
world world_plain(int32_t total, int64_t cells);

/* With empty ranks and domains, unused cells, repeated ghosts and ghosts of a domain's own cells.
 */
world world_random(uint64_t seed, int32_t total);
void world_add_ghost(world *w, int32_t to, int64_t cell, int32_t from, int64_t source,
                     uint8_t ring);
void world_free(world *w);

hr_status world_try(const world *w, bool by_ids, hr_pattern **pattern);
hr_pattern *world_pattern(const world *w, bool by_ids);

/* The arrays of some fields. The device's are sent without a wait. */
typedef struct arrays {
    const world *world;
    const hr_field *fields;
    int32_t count;
    char *expected[MOST_DOMAINS][MOST_FIELDS];
    void *data[MOST_DOMAINS * MOST_FIELDS];
    char *pinned, *memory;
    int64_t bytes;
} arrays;

arrays *arrays_make(const world *w, const hr_field *fields, int32_t count, uint64_t seed);
void arrays_free(arrays *a);

/* Copies what is expected to the device. */
void arrays_send(arrays *a);
char *arrays_at(const arrays *a, int32_t d, int32_t f, int64_t cell, int64_t value);
void arrays_expect(arrays *a, bool reverse);

/* Compares every byte, padding too. */
void arrays_check(const arrays *a, const char *what);

/* NULL if the transport is unavailable here. */
hr_halo *plan_by(const char *transport, const hr_pattern *pattern, const hr_field *fields,
                 int32_t count);
hr_halo_info describe(const hr_halo *halo);
void exchange(hr_halo *halo, arrays *a, bool reverse);

/* Each gives how many of its cases failed. */
int run_exchange_cases(void);
int run_pattern_cases(void);
int run_inspection_cases(void);
int run_refusal_cases(void);

#define assert_refused(call, status, part)                                                         \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_contains(hr_error_message(), part);                                                 \
    } while (0)

#endif
