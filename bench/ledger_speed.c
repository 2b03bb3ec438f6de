/* Events a second through the ledger, for launches whose GPU records come in late batches. A
 * program that launches as fast as it can sends about a million. */
#include "profile/ledger.h"
#include "support/text.h"

#include <sys/resource.h>

enum { LAUNCHES = 10000000, BATCH = 5000, KERNELS = 200, PERIOD = 2000 };

static void send_launch(ledger *books, const watched_process *process, uint32_t i, bool on_gpu) {
    const int64_t called = (int64_t)i * PERIOD;
    const trace_event call = {EVENT_CALL, CALL_LAUNCH,     .device = ON_HOST,
                              .lane = 1,  .start = called, .end = called + 1500,
                              .name = 1,  .range = 2,      .correlation = i};
    const trace_event kernel = {EVENT_KERNEL,         .start = called + 4000,
                                .end = called + 5000, .name = 3 + i % KERNELS,
                                .correlation = i,     .kernel = {{8, 1, 1}, {128, 1, 1}, 32, 0}};
    ledger_event(books, process, on_gpu ? &kernel : &call);
}

static void send_all(ledger *books) {
    const watched_process process = {.rank = -1,
                                     .device_count = 1,
                                     .devices = {{.units = 132,
                                                  .unit_threads = 2048,
                                                  .unit_blocks = 32,
                                                  .unit_registers = 65536,
                                                  .unit_shared_bytes = 228 << 10}}};
    ledger_begin(books, 0);
    for (uint32_t first = 0; first < LAUNCHES; first += BATCH)
        for (uint32_t i = 0; i < 2 * BATCH; i++)
            send_launch(books, &process, first + i % BATCH, i >= BATCH);
}

static double cpu_seconds(const struct rusage *used) {
    return (double)(used->ru_utime.tv_sec + used->ru_stime.tv_sec) +
           1e-6 * (double)(used->ru_utime.tv_usec + used->ru_stime.tv_usec);
}

int main(void) {
    const watch_request request = {0};
    name_table names = {0};
    profile_limits *limits = NULL;
    ledger *books = NULL;
    for (int i = 0; i < KERNELS + 2; i++)
        names_number(&names, text_format("name %d", i).text, 0);
    outcome result = limits_load(NULL, &limits);
    result = result ? result : ledger_create(&request, &names, limits, &books);
    if (result == OUTCOME_OK) {
        struct rusage used;
        send_all(books);
        getrusage(RUSAGE_SELF, &used);
        printf("%.0f ns an event, %.1f million a second, in %ld MiB\n",
               1e9 * cpu_seconds(&used) / (2.0 * LAUNCHES), 2e-6 * LAUNCHES / cpu_seconds(&used),
               used.ru_maxrss >> 10);
    } else {
        print_notice("%s", failure_message());
    }
    ledger_destroy(books);
    limits_destroy(limits);
    names_destroy(&names);
    return (int)result;
}
