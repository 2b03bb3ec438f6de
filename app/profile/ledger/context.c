/* A rank's context line, from what its processes said. No device is opened. */
#include "measure/context.h"

#include "profile/ledger/page.h"

#include <string.h>

static json_t *cpu_to_json(const machine *node) {
    return json_pack("{s:s, s:s, s:o, s:i}", "name", "cpu", "kind", "cpu", "model",
                     json_from_text(machine_cpu_fact(node, "CPUModel")), "units", node->cores);
}

static json_t *gpu_to_json(const machine *node, const trace_device *facts, int ordinal) {
    const phrase model = text_format("%.*s", (int)sizeof facts->model, facts->model);
    const phrase address = text_format("%.*s", (int)sizeof facts->pci_address, facts->pci_address);
    json_t *object =
        json_pack("{s:o, s:s, s:o, s:o, s:i, s:I}", "name", json_sprintf("cuda:%d", ordinal),
                  "kind", "cuda", "model", json_from_text(model.text), "architecture",
                  json_sprintf("sm_%d%d", facts->major, facts->minor), "units", facts->units,
                  "memory_bytes", (json_int_t)facts->memory_bytes);
    context_put_card(object, node, address.text, facts->uuid, facts->driver_version);
    json_put_number(object, "max_clock", 1e3 * facts->clock_khz);
    return object;
}

static void warn(json_t *warnings, const char *text) {
    if (text)
        json_array_append_new(warnings, json_from_text(text));
}

static void warn_of_notices(const page *p, const book *b, json_t *warnings) {
    EACH_ACCOUNT(row, &b->totals, OF_NOTICE) {
        if (row->key.type != NOTICE_DROPPED)
            warn(warnings, page_text(p, row->key.name));
    }
}

static void warn_of_window(page *p, json_t *warnings) {
    const watch_request *asked = p->b->all->request;
    if (asked->range && !p->b->ever_in_range)
        warn(warnings,
             pool_format(&p->memory, "no range or region named '%s' began, so nothing was recorded",
                         asked->range));
    else if (book_is_all_steady(p->b) && p->wall[STEADY] == 0)
        warn(warnings,
             asked->range
                 ? "the range never fell within --delay and --duration, so nothing was recorded"
                 : "the program ended before --delay was over, so nothing was recorded");
}

static bool declares_host_work(const page *p) {
    EACH_ACCOUNT(row, &p->b->totals, OF_RANGE) {
        if (row->key.device == ON_HOST && row->bytes + row->operations > 0)
            return true;
    }
    return false;
}

static json_t *warnings_of(page *p) {
    json_t *warnings = json_array();
    const book *b = p->b, *launcher = b == p->shelf->books[0] ? p->shelf->launcher : NULL;
    warn_of_notices(p, b, warnings);
    if (launcher)
        warn_of_notices(p, launcher, warnings);
    if (launcher && launcher->worked)
        warn(warnings, "a process that is no rank of the job used a GPU, and is left out");
    warn_of_window(p, warnings);
    if (b->ended_badly && b->missing.launches + b->missing.graph_launches > 0)
        warn(warnings, "a process crashed or was killed, and the GPU's last records went with it");
    if (page_lacks_order(p))
        warn(warnings, "the GPU's busy time leaves out work that was reported too late");
    for (uint8_t device = 0; device < (uint8_t)MAX_TRACED_DEVICES; device++)
        if (b->gpus[device].present)
            warn(warnings, limits_warning(b->all->limits, page_gpu(p, device)));
    if (declares_host_work(p))
        warn(warnings, limits_warning(b->all->limits, NULL));
    return warnings;
}

/* The mask and the local rank are the profiler's own, which a launcher within it may have changed.
 */
static void put_rank(json_t *context, const page *p, size_t index) {
    json_t *placement = json_object_get(context, "placement");
    json_object_set_new(context, "rank", json_integer(p->b->rank));
    json_object_set_new(placement, "ranks", json_integer(p->b->ranks));
    if (p->shelf->count > 1)
        json_object_set_new(placement, "local_rank", json_integer((json_int_t)index));
}

json_t *page_context(page *p, const machine *node) {
    json_t *devices = json_pack("[o]", cpu_to_json(node));
    for (uint8_t device = 0; device < (uint8_t)MAX_TRACED_DEVICES; device++)
        if (p->b->gpus[device].present)
            json_array_append_new(devices, gpu_to_json(node, page_gpu(p, device), device));
    const watch_result *run = p->shelf->result;
    json_t *line = context_line_of(node, time(NULL) - (run->end - run->start) / 1000000000, devices,
                                   warnings_of(p));
    for (size_t i = 0; i < p->shelf->count && p->b->rank >= 0; i++)
        if (p->shelf->books[i] == p->b)
            put_rank(json_object_get(line, "context"), p, i);
    return line;
}
