/* The memory probe on the CPU: all cores, one core, and teams of the sizes between. */
#include "probes/memory/stream.h"

#include "probes/common/team.h"

/* Elements of each array that one thread takes in one launch: 16 MiB, less when memory is short. */
enum { LARGEST_SHARE = 1 << 21, SMALLEST_SHARE = 1 << 15 };

typedef struct cpu_streams {
    stream_arrays arrays;
    int64_t share;
    bool one_node; /* all memory is equally near, so every team uses the same arrays */
    bool streaming[STREAM_OPERATIONS]; /* the stores that were faster for the latest team to try
                                          both */
} cpu_streams;

static outcome measure_with(cpu_streams *s, int operation, bool streaming, bool headline,
                            timing *measured) {
    const int threads = s->arrays.work->info.units;
    const bool all = threads == s->arrays.work->hardware->units;
    const stream_shape shape = {stream_on_cpu,
                                threads,
                                threads * s->share,
                                streaming,
                                .seconds = !headline ? 0.03
                                           : all     ? 0.25
                                                     : 0.08,
                                .min_samples = headline ? 5 : 3};
    return stream_measure(&s->arrays, operation, &shape, measured);
}

static outcome record_headline(cpu_streams *s, record figure, int operation, bool all) {
    static const char *const verbs[] = {"read", "write", "copy", "triad"};
    const phrase title = text_format("Memory %s%s", verbs[operation], all ? "" : ", one core");
    figure.params[1] = TEXT("cores", all ? "all" : "one");
    figure.headline = title.text;
    figure.roof = all && operation == STREAM_TRIAD ? "DRAM" : NULL;
    return task_record(s->arrays.work, &figure);
}

static outcome measure_operation(cpu_streams *s, int operation) {
    task *work = s->arrays.work;
    const int threads = work->info.units;
    const bool all = threads == work->hardware->units, headline = all || threads == 1;
    const bool both = headline && operation != STREAM_READ;
    bool *streaming = &s->streaming[operation];
    timing by_stores[2];
    for (int kind = 0; kind < 2; kind++)
        if (both || kind == *streaming)
            TRY(measure_with(s, operation, kind, headline, &by_stores[kind]));
    *streaming = both ? by_stores[1].median < by_stores[0].median : *streaming;
    record figure =
        stream_record(&s->arrays, operation, threads * s->share, &by_stores[*streaming]);
    if (operation != STREAM_READ)
        figure.details[0] = TEXT("stores", *streaming ? "streaming" : "cached");
    if (both) {
        const double allocated = figure.work + 8.0 * threads * (double)s->share;
        figure.details[1] = NUMBER("streaming_speed", figure.work / by_stores[1].median);
        figure.details[2] = NUMBER("cached_speed", figure.work / by_stores[0].median);
        figure.details[3] =
            NUMBER("cached_speed_with_write_allocate", allocated / by_stores[0].median);
    }
    if (headline)
        TRY(record_headline(s, figure, operation, all));
    figure.params[1] = NUMBER("threads", threads);
    figure.params[0] = (field){0}; /* the arrays' size may differ along the curve */
    figure.axis = "threads";
    return task_record(work, &figure);
}

static outcome create_arrays(task *work, cpu_streams *s) {
    const uint64_t wanted = (work->quick ? 128U : 512U) << 20;
    const int64_t threads = work->info.units;
    footprint size;
    TRY(footprint_choose(work, 3, wanted, (uint64_t)threads * SMALLEST_SHARE * sizeof(double),
                         &size));
    s->share = LARGEST_SHARE;
    while ((uint64_t)(threads * s->share) * sizeof(double) > size.bytes)
        s->share /= 2;
    return stream_arrays_create(work, wanted, threads * s->share, &s->arrays);
}

static outcome measure_team(task *work, void *state) {
    cpu_streams *s = state;
    if (!s->one_node)
        stream_arrays_destroy(&s->arrays);
    if (!s->arrays.work)
        TRY(create_arrays(work, s));
    for (int operation = 0; operation < STREAM_OPERATIONS; operation++)
        TRY(measure_operation(s, operation));
    return OUTCOME_OK;
}

/* All the cores, three quarters of them, then halves down to one; then 0. */
static int next_team(const task *work, int threads) {
    const int cores = work->hardware->units;
    if (work->quick)
        return threads > 1;
    if (threads == cores && cores >= 4)
        return cores * 3 / 4;
    return threads > cores / 2 ? cores / 2 : threads / 2;
}

outcome memory_on_cpu(task *work) {
    const int cores = work->hardware->units;
    cpu_streams s = {
        .one_node = hwloc_get_nbobjs_by_type(work->machine->topology, HWLOC_OBJ_NUMANODE) == 1};
    for (int threads = cores; threads > 0; threads = next_team(work, threads))
        TRY(team_run(work, threads, measure_team, &s));
    return OUTCOME_OK;
}
