/* What the timeline costs the profiler: for each event while the job runs, and to write its file.
 *     timeline_rate FILE */
#include "profile/timeline.h"

#include <inttypes.h>
#include <stdio.h>

enum { LAUNCHES = 10000000, PERIOD = 2000 };

static outcome measure(timeline *line, uint32_t name) {
    static const watched_process process = {.rank = -1};
    const int64_t start = trace_now();
    timeline_begin(line, start);
    for (uint32_t i = 0; i < 2 * LAUNCHES; i++) {
        const int64_t time = start + (int64_t)(i / 2) * PERIOD;
        timeline_event(line, &process,
                       &(trace_event){.kind = i % 2 ? EVENT_KERNEL : EVENT_CALL,
                                      .start = time,
                                      .end = time + PERIOD / 2,
                                      .name = name,
                                      .correlation = 1 + i / 2});
    }
    timeline_process_ended(line, &process);
    const int64_t taken = trace_now();
    uint64_t dropped = 0;
    TRY(timeline_finish(line, &dropped));
    printf("%.1f ns an event; %.2f s to write the %" PRIu64 " that were kept\n",
           (double)(taken - start) / (2 * LAUNCHES), 1e-9 * (double)(trace_now() - taken),
           2 * (uint64_t)LAUNCHES - dropped);
    return OUTCOME_OK;
}

int main(int argc, char **argv) {
    static const watch_request request;
    name_table names = {0};
    timeline *line = NULL;
    outcome result = argc == 2 ? timeline_create(argv[1], &request, &names, &line)
                               : FAIL(OUTCOME_BAD_INPUT, "usage: timeline_rate FILE");
    if (result == OUTCOME_OK)
        result = measure(line, names_number(&names, "advance(float*, int)", 0));
    if (result != OUTCOME_OK)
        print_notice("%s", failure_message());
    timeline_destroy(line);
    names_destroy(&names);
    return (int)result;
}
