#include "measure/context.h"

#include "measure/job.h"

#include <headroom_private.h>
#include <stdlib.h>
#include <time.h>

static json_t *command_to_json(void) {
    json_t *words = json_array();
    for (char **word = job_get()->command; word && *word; word++)
        json_array_append_new(words, json_from_text(*word));
    return words;
}

static json_t *build_to_json(void) {
    json_t *build = json_pack("{s:s, s:s}", "version", hr_version(), "compiler", HEADROOM_COMPILER);
    json_put_text(build, "cuda", HEADROOM_CUDA_VERSION);
    json_put_text(build, "mpi", job_mpi_version().text);
    return build;
}

enum { VISIBILITY_VARIABLES = 4 };

/* Only these are recorded, since an environment can hold secrets. */
static const char *const variables[] = {
    "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
    "CUDA_DEVICE_ORDER",    "CUDA_LAUNCH_BLOCKING", "CUDA_FORCE_PTX_JIT",  "OMP_NUM_THREADS",
    "OMP_PROC_BIND",        "OMP_PLACES",           "OMP_WAIT_POLICY",     "OMP_DYNAMIC",
    "OMP_THREAD_LIMIT",     "GOMP_CPU_AFFINITY",    "HEADROOM_CPU_ISA"};

static json_t *placement_to_json(const machine *node) {
    const job *me = job_get();
    char *cpus = NULL;
    hwloc_bitmap_list_asprintf(&cpus, node->mask);
    json_t *placement = json_pack("{s:i, s:i, s:s, s:i}", "ranks", me->ranks, "local_rank",
                                  me->local_rank, "cpus", cpus, "cores", node->cores);
    free(cpus);
    json_put_text(placement, "job", me->id);
    json_put_number(placement, "memory_limit", (double)hr_host_memory_read("").limit);
    json_t *environment = json_object();
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            json_object_set_new(environment, variables[i], json_from_text(getenv(variables[i])));
    json_put_filled(placement, "environment", environment);
    return placement;
}

void context_put_card(json_t *object, const machine *node, const char *pci_address,
                      const unsigned char uuid[16], int driver_version) {
    const struct hwloc_obj *place = machine_place_of(node, pci_address);
    const phrase driver = nvml_driver_version();
    json_put_text(object, "pci", pci_address);
    json_put_text(object, "uuid", nvml_uuid_text(uuid).text);
    json_put_text(object, "numa", place ? bitmap_text(place->nodeset).text : NULL);
    json_put_text(object, "driver",
                  text_format("%s%sCUDA %d.%d", driver.text, *driver.text ? ", " : "",
                              driver_version / 1000, driver_version % 1000 / 10)
                      .text);
}

static void put_gpu(json_t *object, const machine *node, const target *gpu) {
    const hr_gpu_facts *facts = hr_gpu_facts_of(gpu->device);
    context_put_card(object, node, gpu->info.pci_address, facts->uuid, facts->driver_version);
    json_put_text(object, "code", gpu->from_ptx ? "ptx" : "native");
    json_put_number(object, "max_clock", gpu->hardware.max_clock_hz);
    json_t *link = json_object();
    json_put_number(link, "generation", gpu->hardware.link.generation);
    json_put_number(link, "width", gpu->hardware.link.width);
    json_put_number(link, "max_width", gpu->hardware.link.max_width);
    json_put_filled(object, "link", link);
}

static json_t *target_to_json(const machine *node, const target *device) {
    static const char *const kinds[] = {"cpu", "debug", "cuda", "hip"};
    const hr_device_info *info = &device->info;
    const char *cpu_model = info->kind == HR_DEVICE_CPU ? machine_cpu_fact(node, "CPUModel") : "";
    json_t *object = json_pack(
        "{s:s, s:s, s:o, s:s, s:i, s:I}", "name", info->name, "kind", kinds[info->kind], "model",
        json_from_text(*cpu_model ? cpu_model : info->model), "architecture", info->architecture,
        "units", info->units, "memory_bytes", (json_int_t)info->memory_total);
    if (device->on_gpu)
        put_gpu(object, node, device);
    return object;
}

static void warn_of_target(json_t *warnings, const machine *node, const target *device) {
    const char *name = device->info.name;
    const pcie_link *link = &device->hardware.link;
    const struct hwloc_obj *place = machine_place_of(node, device->info.pci_address);
    const int cpus = hwloc_bitmap_weight(node->mask);
    if (link->width < link->max_width)
        json_array_append_new(warnings,
                              json_sprintf("%s has a PCIe link of x%u, where it could have x%u",
                                           name, link->width, link->max_width));
    if (place && !hwloc_bitmap_intersects(place->cpuset, node->mask))
        json_array_append_new(warnings,
                              json_sprintf("%s is far from this process's CPUs: bind to %s", name,
                                           bitmap_text(place->cpuset).text));
    if (device->info.kind != HR_DEVICE_CPU)
        return;
    if (device->info.units > cpus)
        json_array_append_new(warnings,
                              json_sprintf("OpenMP is set to %d threads, on %d CPU%s",
                                           device->info.units, cpus, cpus == 1 ? "" : "s"));
    const int cores = hwloc_get_nbobjs_by_type(node->topology, HWLOC_OBJ_CORE);
    if (node->cores * job_get()->local_ranks <= cores / 2)
        json_array_append_new(
            warnings,
            json_sprintf("the CPU mask holds %d of the node's %d cores, and the CPU's figures "
                         "are of those alone; for all, try mpirun --bind-to none or srun -c",
                         node->cores, cores));
    if (device->info.units < node->cores)
        json_array_append_new(warnings,
                              json_sprintf("OpenMP's settings leave the CPU's figures to %d of "
                                           "this process's %d cores",
                                           device->info.units, node->cores));
}

static json_t *warnings_to_json(const machine *node, const target_list *targets) {
    const job *me = job_get();
    json_t *warnings = json_array();
    int set = 0;
    for (size_t i = 0; i < VISIBILITY_VARIABLES; i++)
        set += getenv(variables[i]) != NULL;
    if (set > 1)
        json_array_append_new(warnings, json_string("several variables choose the visible GPUs, "
                                                    "and they filter one another"));
    if (me->ranks > 1 && !me->connected)
        json_array_append_new(
            warnings, json_string("no MPI connects the ranks (it is not built, or "
                                  "is not the launcher's), so each runs alone, on one GPU"));
    if (me->local_rank > 0 || me->local_ranks > 1)
        json_array_append_new(warnings, json_string("ranks on one node measure at the same time, "
                                                    "so each sees its share of what they share"));
    for (size_t i = 0; i < targets->count; i++)
        warn_of_target(warnings, node, &targets->items[i]);
    return warnings;
}

json_t *context_line_of(const machine *node, time_t start, json_t *devices, json_t *warnings) {
    struct tm utc;
    char when[32];
    strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&start, &utc));
    json_t *context = json_pack(
        "{s:o, s:s, s:o, s:i, s:o, s:o, s:o, s:o}", "command", command_to_json(), "time", when,
        "host", json_from_text(job_get()->host), "rank", job_get()->rank, "build", build_to_json(),
        "machine", machine_to_json(node), "placement", placement_to_json(node), "devices", devices);
    json_put_filled(context, "warnings", warnings);
    return json_pack("{s:i, s:o}", "schema", RESULTS_SCHEMA, "context", context);
}

json_t *context_line(const machine *node, const target_list *targets) {
    json_t *devices = json_array();
    for (size_t i = 0; i < targets->count; i++)
        json_array_append_new(devices, target_to_json(node, &targets->items[i]));
    json_t *line = context_line_of(node, time(NULL), devices, warnings_to_json(node, targets));
    json_put_filled(json_object_get(line, "context"), "unavailable",
                    json_incref(targets->unavailable));
    return line;
}
