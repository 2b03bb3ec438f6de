/* This rank's domains on one device, and what the files of the halo probe do with them. Every
 * function here is collective, and fails on all ranks together. */
#ifndef APP_PROBES_HALO_DOMAINS_H
#define APP_PROBES_HALO_DOMAINS_H

#include "measure/task.h"
#include "probes/halo/request.h"

typedef struct halo_domains {
    task *work;
    const halo_request *request;
    int64_t levels;
    hr_pattern *pattern;
    int32_t count;
    hr_domain_info *info; /* of each */

    /* Of the whole job. */
    double ghosts;
    bool between_ranks; /* some ghost's owner is on another rank */

    /* The domains lie end to end, each padded, in every field. */
    int64_t padded_cells;
    int64_t *labels;  /* on the device: see label_kernels.h */
    uint64_t *values; /* on the device */
    void **data;      /* as hr_halo_begin takes it */
    uint64_t seed;    /* of what the cells hold now */
} halo_domains;

/* Set `work`, `request` and `levels`, and zero the rest. Destroy it even after a failure. */
outcome domains_create(halo_domains *d);
void domains_destroy(halo_domains *d);
outcome domains_allocate_fields(halo_domains *d);

/* Gives the owned cells values that they have not had before, and poisons the ghosts. */
outcome domains_refill(halo_domains *d);

/* OUTCOME_WRONG_ANSWER unless every cell, owned or ghost, holds the value of its id. */
outcome domains_check(halo_domains *d);

/* Checks the pattern against the graph, records halo.ghosts, and sets the job's facts above. */
outcome domains_count_ghosts(halo_domains *d);

/* A record with the parameters of the case; `transport` is NULL for one about the mesh alone. */
record domains_record(const halo_domains *d, const char *name, const char *transport);

/* One rank writes the record, as `result` has it: measured, unavailable, or with a wrong answer.
 * Any other failure is given back. */
outcome domains_publish(const halo_domains *d, const record *figure, outcome result);

#endif
