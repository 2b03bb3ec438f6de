/* One computation done well, with a switch for each fault that `headroom profile` looks for:
 *     faults [--cpu] [--periods N] [FAULT]
 * The answer is the same with any switch, so a fault costs the loop's time with it, less the time
 * without. `imbalance` needs mpirun, and is the one fault that --cpu has. */
#include "faults.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { GPU_CELLS = 1 << 24, CPU_CELLS = 1 << 20, GAIN_TERMS = 1 << 18, CHECK_EVERY = 1021 };

static const char *const fault_names[FAULT_COUNT] = {
    "healthy", "parallelism", "launches", "pageable", "tiny_copies", "repeated_copies",
    "paging",  "waits",       "host",     "roof",     "imbalance"};

static int rank, ranks = 1, local_rank;

static _Noreturn void quit(int status, const char *message) {
    fprintf(stderr, "faults: %s\n", message);
    exit(status);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Started alone, it does without MPI. */
static void join_other_ranks(void) {
#ifdef WITH_MPI
    if (!getenv("PMIX_RANK") && !getenv("PMI_RANK"))
        return;
    MPI_Comm node;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_free(&node);
#endif
}

void meet_other_ranks(void) {
#ifdef WITH_MPI
    if (ranks > 1)
        MPI_Barrier(MPI_COMM_WORLD);
#endif
}

/* Gives the sum of every rank's `own`. */
static uint64_t leave_other_ranks(uint64_t own) {
    uint64_t sum = own;
#ifdef WITH_MPI
    int joined;
    MPI_Initialized(&joined);
    if (joined) {
        MPI_Allreduce(&own, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
        MPI_Finalize();
    }
#endif
    return sum;
}

static float first_value(size_t cell) {
    return (float)(cell % 97) / 97;
}

static float decay_of(size_t cell) {
    return 0.99F - (float)(cell % 89) / 1000;
}

static float forcing_of(int frame, size_t cell) {
    return (float)((cell / CELLS_PER_FORCING + 31 * (size_t)frame) % 83) / 83;
}

/* The gain is the mean of a ramp. Both ways to it are exact. */
static float ramp_mean(int step) {
    return (float)((step % 7 + 1) * (GAIN_TERMS - 1) / 2.0 / GAIN_TERMS);
}

static __attribute__((noinline)) float ramp_mean_term_by_term(int step) {
    double sum = 0;
    for (int term = 0; term < GAIN_TERMS; term++)
        sum += (double)(step % 7 + 1) * term / GAIN_TERMS;
    return (float)(sum / GAIN_TERMS);
}

float gain_of(const problem *part, int step) {
    return part->fault == HOST ? ramp_mean_term_by_term(step) : ramp_mean(step);
}

static __attribute__((noinline)) void advance_on_cpu(const problem *part, int period) {
    const float *frame = part->frames[period % FRAMES];
    float gains[PERIOD];
    for (int step = 0; step < PERIOD; step++)
        gains[step] = gain_of(part, period * PERIOD + step);
    for (size_t i = 0; i < part->count; i++) {
        float cell = part->cells[i];
        for (int step = 0; step < PERIOD; step++)
            cell = cell * part->decay[i] + gains[step] * frame[i / CELLS_PER_FORCING];
        part->cells[i] = cell;
    }
}

static double run_on_cpu(const problem *part) {
    meet_other_ranks();
    const double start = seconds_now();
    for (int period = 0; period < part->periods; period++) {
        advance_on_cpu(part, period);
        meet_other_ranks();
    }
    return seconds_now() - start;
}

#ifndef WITH_CUDA
double run_on_gpu(const problem *part) {
    (void)part;
    quit(5, "built without CUDA; try --cpu");
}
#endif

/* With the fault, rank 0 takes seven shares for each other rank's one. */
static size_t first_cell(const problem *part, size_t cells, int of_rank) {
    const size_t extra = part->fault == IMBALANCE ? 6 : 0;
    const size_t shares_before = of_rank ? (size_t)of_rank + extra : 0;
    return cells / CELLS_PER_FORCING * shares_before / ((size_t)ranks + extra) * CELLS_PER_FORCING;
}

static float *new_floats(size_t count) {
    float *values = calloc(count, sizeof *values);
    if (!values)
        quit(1, "out of memory");
    return values;
}

static void set_up(problem *part, size_t cells) {
    part->ranks = ranks;
    part->local_rank = local_rank;
    part->first = first_cell(part, cells, rank);
    part->count = first_cell(part, cells, rank + 1) - part->first;
    if (part->count < CELLS_PER_FORCING)
        quit(2, "too many ranks");
    part->cells = new_floats(part->count);
    part->decay = new_floats(part->count);
    for (size_t i = 0; i < part->count; i++) {
        part->cells[i] = first_value(part->first + i);
        part->decay[i] = decay_of(part->first + i);
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        part->frames[frame] = new_floats(part->count / CELLS_PER_FORCING);
        for (size_t i = 0; i < part->count; i += CELLS_PER_FORCING)
            part->frames[frame][i / CELLS_PER_FORCING] = forcing_of(frame, part->first + i);
    }
}

static void tear_down(problem *part) {
    free(part->cells);
    free(part->decay);
    for (int frame = 0; frame < FRAMES; frame++)
        free(part->frames[frame]);
}

static void verify(const problem *part) {
    for (size_t i = 0; i < part->count; i += CHECK_EVERY) {
        const size_t cell = part->first + i;
        float value = first_value(cell);
        for (int step = 0; step < part->periods * PERIOD; step++)
            value =
                value * decay_of(cell) + ramp_mean(step) * forcing_of(step / PERIOD % FRAMES, cell);
        if (value != part->cells[i])
            quit(3, "wrong answer");
    }
}

static uint64_t sum_of_bits(const problem *part) {
    uint64_t sum = 0;
    for (size_t i = 0; i < part->count; i++) {
        uint32_t bits;
        memcpy(&bits, &part->cells[i], sizeof bits);
        sum += bits;
    }
    return sum;
}

static fault fault_named(const char *name) {
    for (int i = 0; i < FAULT_COUNT; i++)
        if (strcmp(name, fault_names[i]) == 0)
            return (fault)i;
    fputs("usage: faults [--cpu] [--periods N] [FAULT], where FAULT is one of:", stderr);
    for (int i = 0; i < FAULT_COUNT; i++)
        fprintf(stderr, " %s", fault_names[i]);
    fputc('\n', stderr);
    exit(2);
}

static int periods_from(const char *text) {
    char *end;
    const long periods = strtol(text, &end, 10);
    if (*end || periods < 1 || periods > 1000000)
        quit(2, "--periods takes a number from 1 to 1000000");
    return (int)periods;
}

int main(int argc, char **argv) {
    problem part = {.periods = 50};
    bool on_cpu = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--cpu") == 0)
            on_cpu = true;
        else if (strcmp(argv[i], "--periods") == 0 && i + 1 < argc)
            part.periods = periods_from(argv[++i]);
        else
            part.fault = fault_named(argv[i]);
    }
    if (on_cpu && part.fault != HEALTHY && part.fault != IMBALANCE)
        quit(2, "that fault needs a GPU");
    join_other_ranks();
    if (part.fault == IMBALANCE && ranks == 1)
        quit(2, "imbalance needs several ranks");
    set_up(&part, on_cpu ? CPU_CELLS : GPU_CELLS);
    const double seconds = on_cpu ? run_on_cpu(&part) : run_on_gpu(&part);
    verify(&part);
    const uint64_t checksum = leave_other_ranks(sum_of_bits(&part));
    if (rank == 0)
        printf("%s: loop %.6f s, checksum %" PRIx64 "\n", fault_names[part.fault], seconds,
               checksum);
    tear_down(&part);
    return 0;
}
