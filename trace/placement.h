/* A process's place in a parallel job, by the variables that launchers set. */
#ifndef TRACE_PLACEMENT_H
#define TRACE_PLACEMENT_H

#include <stdint.h>
#include <stdlib.h>

typedef struct job_placement {
    int rank, ranks, local_rank;
} job_placement;

static inline int placement_number(const char *variable) {
    const char *text = getenv(variable);
    const long value = text ? strtol(text, NULL, 10) : -1;
    return value >= 0 && value <= INT32_MAX ? (int)value : -1;
}

/* Rank 0 of 1 if no launcher started the process. */
static inline job_placement placement_from_environment(void) {
    /* Slurm's come last, since another launcher inside a Slurm job inherits them. */
    static const char *const launchers[][3] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
        {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
        {"PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK"},
        {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID"},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
    };
    for (size_t i = 0; i < sizeof launchers / sizeof launchers[0]; i++) {
        const job_placement found = {placement_number(launchers[i][0]),
                                     placement_number(launchers[i][1]),
                                     placement_number(launchers[i][2])};
        if (found.rank >= 0 && found.ranks > found.rank && found.local_rank >= 0)
            return found;
    }
    return (job_placement){.ranks = 1};
}

#endif
