/* A pattern as the library sees it. Each way of making one starts it, fills in its domains and the
 * owner of every ghost, and finishes it. Cells are counted from 0 here, whatever the base. */
#ifndef LIB_HALO_PATTERN_H
#define LIB_HALO_PATTERN_H

#include "core/error.h"
#include "core/records.h"
#include "halo/launches.h"

#define HR_NO_ID INT64_MIN

enum { HR_MOST_RINGS = HR_RING_UNUSED - 1 };

typedef struct hr_part {
    int32_t number, neighbours;
    int64_t cells, owned, ghosts, interior;
    uint8_t *rings; /* NULL: the owned cells come first, and the rest are of ring 1 */
    int64_t *ids, *ring_ends;
    int64_t origin[3], extent[3];
    int32_t *owners, *sources; /* of each ghost, until the pattern is finished */
} hr_part;

/* The cells that domain `to` copies from domain `from`, in order of ring and then of ghost. So a
 * field of less depth takes the first so many. */
typedef struct hr_link {
    int32_t from, to;
    int32_t rank; /* of the other end */
    int32_t first, count;
    int32_t run; /* how many of its first cells follow one another at this end */
} hr_link;

/* One end of each link, in order of rank, `from` and `to`. Both ranks see the same order. */
typedef struct hr_links {
    hr_link *links;
    int32_t count, entries;
    int32_t *cells;
    uint8_t *rings;
} hr_links;

/* The two ends. A forward exchange sends the first, and a reverse one the second. */
enum { HR_SOURCES, HR_GHOSTS, HR_ENDS };

/* For reverse sums: the cells that have ghosts, by domain, and their ghosts in the order of adding.
 */
typedef struct hr_fan {
    int32_t count;
    int32_t *domain_starts; /* in `cells` */
    int32_t *cells;
    int32_t *starts; /* in `terms`, for each of `cells` and one more */
    halo_term *terms;
} hr_fan;

struct hr_pattern {
    hr_comm *comm, *own_comm;
    int64_t serial;         /* the same on every rank */
    int64_t *first_domains; /* of each rank, and then the total */
    int32_t count, base;
    hr_part *parts;
    hr_blocks grid; /* `size` is 0 unless it is made of blocks */
    hr_links ends[HR_ENDS];
    hr_fan fan;
};

typedef enum hr_origin { HR_FROM_IDS, HR_FROM_OWNERS, HR_FROM_GRAPH, HR_FROM_BLOCKS } hr_origin;

/* Collective. Numbers `count` empty parts. */
hr_status hr_pattern_open(hr_comm *comm, hr_origin origin, hr_status so_far, int32_t count,
                          hr_pattern **pattern);

/* The same, in a form from which static analysis sees that a failure so far is one here too. */
static inline hr_status hr_pattern_start(hr_comm *comm, hr_origin origin, hr_status so_far,
                                         int32_t count, hr_pattern **pattern) {
    const hr_status status = hr_pattern_open(comm, origin, so_far, count, pattern);
    return status != HR_OK ? status : so_far;
}

/* Collective. Gives the pattern to the caller, or destroys it. */
hr_status hr_pattern_finish(hr_pattern *made, hr_status so_far, hr_pattern **pattern);

/* Collective. Makes `ends` from the parts' owners and sources. */
hr_status hr_pattern_link(hr_pattern *pattern);

hr_status hr_pattern_make_fan(hr_pattern *pattern);

/* Collective. Checks that no id is owned twice and, if asked, finds each ghost's owner. */
hr_status hr_pattern_look_up(hr_pattern *pattern, bool ghosts);

/* How many of `total` domains fall to this rank, where the ranks take equal runs. */
int32_t hr_pattern_share(const hr_comm *comm, int64_t total);

int32_t hr_pattern_rank_of(const hr_pattern *pattern, int32_t domain);

/* The part of this rank's with that number. */
static inline hr_part *hr_pattern_part(const hr_pattern *pattern, int32_t domain) {
    return &pattern->parts[domain - pattern->first_domains[pattern->comm->rank]];
}

static inline int32_t hr_part_ring(const hr_part *part, int64_t cell) {
    return part->rings ? part->rings[cell] : cell >= part->owned;
}

static inline bool hr_part_is_ghost(const hr_part *part, int64_t cell) {
    const int32_t ring = hr_part_ring(part, cell);
    return ring != 0 && ring != HR_RING_UNUSED;
}

/* Room for the owners and sources of the part's ghosts. */
hr_status hr_part_make_room(hr_part *part);

/* HR_NO_ID if there are none. */
int64_t hr_pattern_id(const hr_pattern *pattern, const hr_part *part, int64_t cell);

/* In from_blocks.c. */
int64_t hr_block_id(const hr_blocks *grid, const hr_part *part, int64_t cell);

/* "cell 12 (id 345) of domain 6", for messages. */
typedef struct hr_cell_name {
    char text[96];
} hr_cell_name;

hr_cell_name hr_pattern_name(const hr_pattern *pattern, int32_t domain, int64_t cell, int64_t id);

hr_status hr_check_base(int32_t base);

#endif
