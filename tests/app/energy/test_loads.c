/* Each of the energy probe's loads runs, and its check tells work that was done from work that was
 * not. The portable kernels also run small on the CPU and the debug device. */
#include "probes/energy/energy_kernels.h"
#include "probes/energy/loads.h"
#include "support/devices.h"
#include "support/test_task.h"

static outcome run_twice(task *lent, const timing_plan *plan, void *calls) {
    ++*(int *)calls;
    return load_run_once(lent, plan, 2);
}

static outcome run_nothing(task *lent, const timing_plan *plan, void *state) {
    (void)lent, (void)plan, (void)state;
    return OUTCOME_OK;
}

static void check_load(task *work, const energy_load *load) {
    load_result result = {load, .units = load->share > 0 ? 2 : work->info.units};
    int calls = 0;
    const outcome ran = load_run(work, &result, run_twice, &calls);
    if (ran == OUTCOME_UNAVAILABLE) {
        print_message("%s is skipped: %s\n", load->name, failure_message());
        return;
    }
    require(ran == OUTCOME_OK, "%s: %s", load->name, failure_message());
    require(calls == 1, "%s was timed %d times", load->name, calls);
    require(!load->title || result.amount > 0, "%s has no amount", load->name);
    assert_int_equal(work->owned_count, 0);
    if (load->run == load_motif || load->run == load_special || load->run == load_chains)
        require(load_run(work, &result, run_nothing, NULL) == OUTCOME_WRONG_ANSWER,
                "%s passes without its work", load->name);
}

static outcome check_own_loads(task *work, void *state) {
    (void)state;
    size_t count = 0;
    const energy_load *loads = loads_for(work->on_gpu, &count);
    for (size_t i = 0; i < count; i++)
        check_load(work, &loads[i]);
    return OUTCOME_OK;
}

static outcome check_small_loads(task *work, void *state) {
    (void)state;
    for (int kind = 0; kind < MOTIF_KINDS; kind++)
        check_load(work,
                   &(energy_load){"a small kernel", load_motif, kind, .size = 777, .steps = 9});
    for (int is_dot = 0; is_dot < 2; is_dot++)
        check_load(work, &(energy_load){"an exact sum", load_exact_sum, is_dot, .size = 4096});
    check_load(work, &(energy_load){"atmosphere", load_atmosphere, .steps = 2});
    return OUTCOME_OK;
}

static void check_on_device(outcome (*check)(task *work, void *state)) {
    json_t *lines = NULL;
    assert_ok(run_as_task(test_device_name, check, NULL, &lines));
    assert_int_equal(json_array_size(lines), 1); /* the closing record, and none of a lender's */
    json_decref(lines);
}

static void the_devices_own_loads_are_verified(void **state) {
    (void)state;
    if (strcmp(test_device_name, "debug") == 0)
        skip();
    check_on_device(check_own_loads);
}

static void the_portable_loads_are_right_everywhere(void **state) {
    (void)state;
    check_on_device(check_small_loads);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_devices_own_loads_are_verified),
                                       cmocka_unit_test(the_portable_loads_are_right_everywhere)};
    test_device_open(argc, argv);
    return test_device_close(cmocka_run_group_tests(tests, NULL, NULL));
}
