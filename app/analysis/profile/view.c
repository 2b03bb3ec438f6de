/* What was profiled, and the verdict on it. */
#include "analysis/profile/view.h"

#include "analysis/wording.h"

#include <math.h>
#include <string.h>

enum { MOST_WORDS = 200 };

/* The least steady state that can be judged, and the share of it that a healthy program spends on
 * its own work. */
static const double SHORTEST_JUDGED = 0.01, HEALTHY_SHARE = 0.85;

/* The idle share of the GPU that --counters is not suspected of. */
static const double MOST_IDLE = 0.1;

/* In a shorter steady state, samples may fall this far short of it by chance. */
static const double SHORTEST_SAMPLED = 0.2, LEAST_RUNNING = 0.7;

sheet view_sheet(const profile_view *view, const char *title, const char *legend,
                 const sheet_column *columns, size_t brief_rows) {
    return (sheet){view->memory, title,      legend,
                   columns,      brief_rows, .least_seconds = 0.01 * view->steady.total};
}

/* The user's command follows the profiler's own. */
const char *profiled_command(pool *memory, const saved_run *run) {
    const text_list words = run->command;
    size_t first = 0;
    for (size_t i = words.count; i-- > 0;)
        first = same_text(words.items[i], "--") ? i + 1 : first;
    const char *all = pool_text(memory, "");
    for (size_t i = first; i < words.count && i < first + MOST_WORDS; i++)
        all = pool_format(memory, "%.1000s%s%s", all, *all ? " " : "", words.items[i]);
    return all;
}

/* Ranks may share a card. */
static phrase gpus_of(profile_view *view) {
    static const char cards = 0;
    const char *model = NULL;
    size_t count = 0;
    for (size_t i = 0; i < view->frame.runs.count; i++) {
        const saved_run *run = view->frame.runs.items[i];
        for (const saved_device *device = run->devices.items;
             device && device < run->devices.items + run->devices.count; device++) {

            void **seen = POOL_SLOT(view->memory, &cards, run->host, card_of(device));
            if (same_text(device->kind, "cpu") || *seen)
                continue;
            *seen = view;
            model = count++ == 0 || model == device->model ? device->model : "GPU";
        }
    }
    return model ? say_several(count, model) : (phrase){""};
}

static void describe_job(profile_view *view) {
    const phrase gpus = gpus_of(view);
    const phrase ranks = view->ranks > 1 ? say_count(view->frame.runs.count, "rank") : (phrase){""};
    view->command = profiled_command(view->memory, view->frame.runs.items[0]);
    view->origin = pool_text(view->memory, say_joined(say_joined(ranks.text, ", ", gpus.text).text,
                                                      ", ", analysis_origin(&view->frame).text)
                                               .text);
    view->uses_gpu = merged_list_total(merged_named(&view->frame, "profile.busy")) > 0;
}

static void add_finding(profile_view *view, tone weight, const char *text) {
    LIST_ADD(view->memory, view->frame.findings, ((finding){weight, text}));
}

/* What losses and energy lack is said where they would stand. */
static void note_unmeasured(profile_view *view) {
    static const char told = 0;
    for (size_t i = 0; i < view->unmeasured.count; i++) {
        const figure *entry = view->unmeasured.items[i];
        void **seen = POOL_SLOT(view->memory, &told, entry->name, entry->reason);
        if (*seen || strstr(entry->name, "energy") ||
            (same_text(entry->name, "profile.loss") && view->advice.count == 0))
            continue;
        *seen = view;
        add_finding(view, TONE_DOUBTFUL,
                    pool_format(view->memory, "%s: %s",
                                same_text(entry->name, "profile.counts")
                                    ? "The GPU's counters were not read"
                                : same_text(entry->name, "profile.loss")
                                    ? "Some ranks were not judged"
                                    : entry->name,
                                entry->reason));
    }
}

const char *why_unmeasured(const profile_view *view, const char *name, bool on_gpu) {
    for (size_t i = 0; i < view->unmeasured.count; i++) {
        const figure *entry = view->unmeasured.items[i];
        if (same_text(entry->name, name) && !(on_gpu && same_text(entry->device->kind, "cpu")))
            return entry->reason;
    }
    return NULL;
}

/* Functions are timed only while they run, so their shares of the wall time then fall short. */
static void note_time_off_cpu(profile_view *view) {
    const merged *steady = merged_find(&view->frame, "profile.time", "phase", "steady");
    const double running = merged_detail(steady, "cpu") / view->ranks / view->steady.total;
    if (!view->uses_gpu && running > 0 && running < LEAST_RUNNING &&
        view->steady.total >= SHORTEST_SAMPLED)
        add_finding(view, TONE_DOUBTFUL,
                    pool_format(view->memory,
                                "The program ran for only %s of the steady state. For the rest it "
                                "slept, was blocked, or waited for a core.",
                                say_percent(running).text));
}

static void add_notes(profile_view *view, size_t passed_over) {
    note_time_off_cpu(view);
    const double expected = fields_number(view->frame.runs.items[0]->placement, "ranks");
    if (expected > view->ranks)
        add_finding(view, TONE_DOUBTFUL,
                    pool_format(view->memory, "These results hold %s of the job's %s ranks.",
                                say_number(view->ranks).text, say_number(expected).text));
    if (passed_over > 0)
        add_finding(
            view, TONE_PLAIN,
            "This is the latest profile in these results. To see an earlier one, name its file.");
}

/* The share of the time of such records that was held against a roof. */
static double share_examined(profile_view *view, const char *name) {
    const merged_list work = merged_named(&view->frame, name);
    double examined = 0;
    for (size_t i = 0; i < work.count; i++) {
        const figure *entry = work.items[i]->largest;
        const double counted = detail_of(entry, "counted_share");
        const double share = detail_of(entry, "roof_share");
        examined += share > 0 && share <= FAR_OVER_ROOF
                        ? work.items[i]->total * (counted > 0 ? counted : 1)
                        : 0;
    }
    return examined > 0 ? examined / merged_list_total(work) : 0;
}

static phrase on_kernels_roofs(profile_view *view) {
    const double share = share_examined(view, "profile.kernel");
    const bool tried =
        why_unmeasured(view, "profile.counts", false) || view->sheets[SHEET_RATES].rows.count > 0;
    if (share >= HEALTHY_SHARE)
        return (phrase){""};
    return share > 0 ? text_format(" Only %s of the kernels' time was held against a roof.",
                                   say_percent(share).text)
                     : text_format(" Kernels were not held against their roofs%s.",
                                   tried ? "" : ": add --counters");
}

static bool has_measured_roofs(profile_view *view) {
    const merged_list roofs = merged_named(&view->frame, "profile.roof");
    for (size_t i = 0; i < roofs.count; i++)
        if (same_text(fields_text(roofs.items[i]->largest->details, "kind"), "measured"))
            return true;
    return false;
}

static phrase what_was_not_examined(profile_view *view) {
    if (view->uses_gpu)
        return on_kernels_roofs(view);
    if (share_examined(view, "profile.range") > 0)
        return (phrase){""};
    return view->sheets[SHEET_REGIONS].rows.count > 0
               ? text_format(" Its regions were not held against the CPU's roofs%s.",
                             has_measured_roofs(view) ? ""
                                                      : ": add --roofs with a survey of this CPU")
               : (phrase){" How well it uses the CPU was not examined: that takes "
                          "headroom/region.h and --roofs."};
}

/* Where a program that has no known fault spends what is not its own work. */
static phrase largest_other_part(const profile_view *view) {
    static const char *const words[TIME_PARTS] = {[PART_NCCL] = "NCCL takes",
                                                  [PART_COPIES] = "copies take",
                                                  [PART_MPI] = "MPI takes",
                                                  [PART_HOST] = "the GPU is idle for"};
    size_t most = PART_MPI;
    for (size_t part = PART_NCCL; view->uses_gpu && part < TIME_PARTS; part++)
        most = view->steady.parts[part] > view->steady.parts[most] ? part : most;
    return text_format("%s %s", words[most],
                       say_percent(view->steady.parts[most] / view->steady.total).text);
}

static bool all_finished(const profile_view *view) {
    for (size_t i = 0; i < view->frame.runs.count; i++) {
        const figure *closing = view->frame.runs.items[i]->closing;
        if (!closing || closing->status != FIGURE_OK)
            return false;
    }
    return true;
}

static phrase on_start_up(profile_view *view) {
    const merged *start_up = merged_find(&view->frame, "profile.time", "phase", "startup");
    return start_up && start_up->mean > view->steady.total
               ? text_format(" Start-up takes longer (%s), and is not judged.",
                             say_value(start_up->mean, "s").text)
               : (phrase){""};
}

static const char *on_mpi(profile_view *view) {
    return view->ranks > 1 && merged_named(&view->frame, "profile.mpi").count == 0
               ? " No MPI call was recorded, so imbalance was not examined."
               : "";
}

/* Counters slow the host between their readings too. */
static const char *on_counting(const profile_view *view) {
    return view->counting > 0 && view->steady.parts[PART_HOST] > MOST_IDLE * view->steady.total
               ? " --counters can slow launches, so judge the GPU's idle time by a run without it."
               : "";
}

static void conclude(profile_view *view, tone weight, const char *label, const char *text) {
    view->verdict_label = label;
    const char *ending = all_finished(view) ? "" : "The run was cut short. ";
    const char *limits =
        weight == TONE_BAD
            ? ""
            : pool_format(view->memory, "%s%s%s%s", on_counting(view),
                          what_was_not_examined(view).text, on_mpi(view), on_start_up(view).text);
    view->verdict = (finding){weight, pool_format(view->memory, "%s%s%s", ending, text, limits)};
}

/* The steady state's parts count a moment in which any of a rank's GPUs works. */
static double share_of_each_gpu(profile_view *view) {
    const merged *busy = merged_find(&view->frame, "profile.busy", "phase", "steady");
    size_t used = 0;
    for (size_t i = 0; busy && i < busy->figures.count; i++)
        used += busy->figures.items[i]->value > 0;
    return used > 0 ? busy->total / (double)used / view->steady.total : 1;
}

/* Why a program whose kernels fill its steady state is still not healthy, or nothing. */
static phrase other_doubt(profile_view *view, const char *steady) {
    if (share_of_each_gpu(view) < HEALTHY_SHARE)
        return text_format("the mean GPU works for only %s of %s",
                           say_percent(share_of_each_gpu(view)).text, steady);
    return copies_outside(view) > view->steady.total
               ? text_format("the first and last copies take longer (%s) than %s",
                             say_value(copies_outside(view), "s").text, steady)
               : (phrase){""};
}

static void judge_faultless(profile_view *view) {
    const double share =
        view->steady.parts[view->uses_gpu ? PART_KERNELS : PART_HOST] / view->steady.total;
    const phrase steady =
        text_format("the steady state (%s)", say_value(view->steady.total, "s").text);
    const char *label = view->uses_gpu ? "No one fault" : "No GPU";
    if (share < HEALTHY_SHARE)
        conclude(view, TONE_PLAIN, label,
                 text_format("Nothing to mend was found, but %s of %s.",
                             largest_other_part(view).text, steady.text)
                     .text);
    else if (*other_doubt(view, steady.text).text)
        conclude(
            view, TONE_PLAIN, label,
            text_format("Nothing to mend was found, but %s.", other_doubt(view, steady.text).text)
                .text);
    else if (!view->uses_gpu)
        conclude(view, TONE_PLAIN, label,
                 text_format("Only work on the CPU was recorded, and no fault was found in %s.",
                             steady.text)
                     .text);
    else
        conclude(view, all_finished(view) ? TONE_GOOD : TONE_PLAIN,
                 all_finished(view) ? "Healthy" : "No fault so far",
                 text_format(
                     "Kernels run for %s of %s, and nothing was found that would save 3%% of it.",
                     say_percent(share).text, steady.text)
                     .text);
}

static void judge(profile_view *view) {
    const char *unjudged = why_unmeasured(view, "profile.loss", false);
    const bool has_evidence = view->uses_gpu || view->sheets[SHEET_FUNCTIONS].rows.count > 0;
    double saved = 0;
    for (size_t i = 0; i < view->advice.count; i++)
        saved += view->advice.items[i].seconds;
    const phrase steady = say_value(view->steady.total, "s");
    if (view->advice.count > 0)
        conclude(view, TONE_DOUBTFUL, "Advice",
                 text_format("%sAbout %s of the steady state's %s could be saved.",
                             view->uses_gpu ? "" : "No GPU work was recorded. ",
                             say_value(fmin(saved, view->steady.total), "s").text, steady.text)
                     .text);
    else if (unjudged)
        conclude(view, TONE_BAD, "No verdict",
                 pool_format(view->memory, "Losses could not be worked out: %s.", unjudged));
    else if (!has_evidence || !(view->steady.total >= SHORTEST_JUDGED))
        conclude(view, TONE_BAD, "No verdict",
                 text_format("Too little was recorded to judge: %s of steady state%s.", steady.text,
                             view->uses_gpu ? ""
                             : has_evidence ? ", with no GPU work"
                                            : ", with no GPU work and no samples of the host")
                     .text);
    else
        judge_faultless(view);
}

bool profile_view_create(const results *source, profile_view *made) {
    *made = (profile_view){.frame.source = source, .memory = &made->frame.memory};
    const size_t passed_over = merge_profile(&made->frame, &made->unmeasured);
    if (made->frame.runs.count == 0)
        return false;
    made->ranks = (double)made->frame.runs.count;
    describe_job(made);
    add_time(made);
    add_advice(made);
    add_gpu_sheets(made);
    add_host_sheets(made);
    add_range_sheets(made);
    add_resources(made);
    add_run_findings(&made->frame);
    note_unmeasured(made);
    judge(made);
    add_cautions(made);
    add_notes(made, passed_over);
    return true;
}

void profile_view_destroy(profile_view *made) {
    analysis_destroy(&made->frame);
}
