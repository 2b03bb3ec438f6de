/* A task on the test's device, for calling measuring code as a run would. */
#ifndef TESTS_SUPPORT_TEST_TASK_H
#define TESTS_SUPPORT_TEST_TASK_H

#include "measure/run.h"
#include "support/check.h"

/* Runs `body` as a workload on the device named. Gives the run's worst outcome, or
 * OUTCOME_UNAVAILABLE if there is no such device, and in `lines` an array of the records. */
static inline outcome run_as_task(const char *device, outcome (*body)(task *work, void *state),
                                  void *state, json_t **lines) {
    const entry only = {.name = "test",
                        .kind = ENTRY_WORKLOAD,
                        .runs_on_debug = true,
                        .record_name = "test.whole",
                        .record_unit = "1",
                        .run = body};
    static run all;
    all = (run){.steps = {{&only, state}}, .step_count = 1, .quick = true};
    *lines = json_array();
    assert_ok(machine_load(&all.machine));
    assert_ok(sink_create(&all.sink));
    const outcome opened = targets_open(&all.targets, &all.machine, device, EVERY_DEVICE);
    if (opened == OUTCOME_OK)
        assert_ok(run_execute(&all));
    size_t bytes = 0;
    const char *text = sink_text(all.sink, &bytes);
    for (const char *at = strchr(text, '\n'); at && at[1]; at = strchr(at + 1, '\n'))
        json_array_append_new(*lines, json_loads(at + 1, JSON_DISABLE_EOF_CHECK, NULL));
    targets_close(&all.targets);
    sink_destroy(all.sink);
    machine_release(&all.machine);
    return opened ? opened : all.worst;
}

#endif
