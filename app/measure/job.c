#include "measure/job.h"

#include "measure/job_mpi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static job self = {.ranks = 1, .local_ranks = 1};
static bool started;

/* Slurm's come last, since another launcher inside a Slurm job inherits them. */
static const struct launcher {
    const char *rank, *ranks, *local_rank;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK"},
    {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
};

static int number_in(const char *variable) {
    const char *text = getenv(variable);
    const long value = text ? strtol(text, NULL, 10) : -1;
    return value >= 0 && value <= INT32_MAX ? (int)value : -1;
}

static void read_launcher(void) {
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const int rank = number_in(launchers[i].rank), ranks = number_in(launchers[i].ranks);
        const int local_rank = number_in(launchers[i].local_rank);
        if (rank >= 0 && ranks > rank && local_rank >= 0) {
            self.rank = rank;
            self.ranks = ranks;
            self.local_rank = local_rank;
            return;
        }
    }
}

static const char *first_set(const char *const *variables, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (getenv(variables[i]))
            return getenv(variables[i]);
    return NULL;
}

const job *job_get(void) {
    static const char *const ids[] = {"FLUX_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    static const char *const process_managers[] = {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK",
                                                   "PALS_RANKID"};
    static phrase origin;
    if (started)
        return &self;
    started = true;
    gethostname(self.host, sizeof self.host - 1);
    self.id = first_set(ids, COUNT_OF(ids));
    read_launcher();
    if (first_set(process_managers, COUNT_OF(process_managers)))
        job_mpi_start(&self);
    self.process = (long)job_max(self.rank == 0 || !self.connected ? getpid() : 0);
    if (self.ranks > 1) {
        origin = text_format("rank %d on %s: ", self.rank, self.host);
        print_set_origin(origin.text);
    }
    return &self;
}

outcome job_remember_command(int argc, char **argv) {
    self.command = calloc((size_t)argc + 1, sizeof *self.command);
    if (!self.command)
        return OUT_OF_MEMORY();
    memcpy(self.command, argv, (size_t)argc * sizeof *argv);
    return OUTCOME_OK;
}

bool job_speaks(void) {
    return !job_get()->connected || job_get()->rank == 0;
}

static int lowest_rank_with(bool condition) {
    return (int)-job_max(condition ? -self.rank : -self.ranks);
}

outcome job_share_failure(outcome own) {
    const outcome worst = (outcome)job_max(own);
    if (worst == OUTCOME_OK || !self.connected)
        return worst;
    char message[1024] = "";
    snprintf(message, sizeof message, "%s", failure_message());
    job_mpi_broadcast(message, sizeof message, lowest_rank_with(own == worst));
    return FAIL(worst, "%s", message);
}

outcome job_agree(outcome own) {
    const outcome worst = (outcome)job_max(own);
    const int speaker = lowest_rank_with(own == worst);
    if (worst != OUTCOME_OK && self.rank != speaker)
        failure_set("%s", "");
    return worst;
}

outcome job_expand_path(const char *pattern, char **path) {
    const job *me = job_get();
    size_t bytes = 0;
    FILE *out = open_memstream(path, &bytes);
    if (!out)
        return OUT_OF_MEMORY();
    for (const char *c = pattern; *c; c++) {
        if (c[0] != '%' || !c[1] || !strchr("hrj%", c[1]))
            fputc(*c, out);
        else if (*++c == 'r')
            fprintf(out, "%d", me->rank);
        else if (*c == 'j' && !me->id)
            fprintf(out, "%ld", me->process);
        else
            fputs(*c == 'h' ? me->host : *c == 'j' ? me->id : "%", out);
    }
    return fclose(out) == 0 ? OUTCOME_OK : OUT_OF_MEMORY();
}
