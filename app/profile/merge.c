#include "profile/merge.h"

#include "measure/job.h"
#include "profile/ledger.h"
#include "profile/timeline.h"
#include "results/record.h"
#include "support/output_file.h"

#include <errno.h>
#include <string.h>

static outcome write_line(FILE *out, json_t *line) {
    const bool written = line && json_dumpf(line, out, JSON_COMPACT) == 0 && fputc('\n', out) >= 0;
    json_decref(line);
    return written ? OUTCOME_OK : FAIL(OUTCOME_FAILED, "cannot write results: %s", strerror(errno));
}

json_t *timeline_loss_line(const char *what, uint64_t dropped) {
    const record loss = {.name = "profile.dropped",
                         .unit = "1",
                         .params = {TEXT("what", what)},
                         .value = (double)dropped};
    const record_origin origin = {job_get()->host, job_get()->rank, "cpu"};
    return record_to_json(&loss, &origin, "ok", NULL);
}

static outcome append_file(FILE *out, const char *path) {
    char block[1 << 16];
    FILE *in = fopen(path, "re");
    size_t bytes = 0;
    while (in && !feof(in) && !ferror(in) && (bytes = fread(block, 1, sizeof block, in)) > 0)
        fwrite(block, 1, bytes, out);
    const outcome result = in && !ferror(in)
                               ? OUTCOME_OK
                               : FAIL(OUTCOME_FAILED, "cannot read %s: %s", path, strerror(errno));
    if (in)
        fclose(in);
    return result;
}

static outcome join_timelines(parts *all, uint64_t *dropped) {
    const char *path = parts_output(all, "timeline.json");
    TRY(move_aside(path, ".json"));
    if (all->timelines.count == 1 && rename(all->timelines.items[0], path) == 0)
        return OUTCOME_OK;
    return timeline_join(all->timelines.items, all->timelines.count, path, dropped);
}

static outcome join_results(parts *all, uint64_t dropped, output_file *file) {
    const char *path = parts_output(all, "results.jsonl");
    TRY(move_aside(path, ""));
    TRY(output_open(path, file));
    for (size_t i = 0; i < all->results.count; i++)
        TRY(append_file(file->stream, all->results.items[i]));
    if (dropped)
        TRY(write_line(file->stream, timeline_loss_line("events of the merged timeline", dropped)));
    return output_commit(file);
}

static outcome copy_results(const char *from, const char *to, output_file *file) {
    if (same_file(from, to))
        return OUTCOME_OK;
    TRY(move_aside(to, ""));
    TRY(output_open(to, file));
    TRY(append_file(file->stream, from));
    return output_commit(file);
}

/* The line is read back from the file, as all the others were. */
static outcome add_imbalance(const char *path, results *merged) {
    json_t *loss = ledger_imbalance(merged);
    if (!loss)
        return OUTCOME_OK;
    FILE *file = fopen(path, "r+e");
    const long end = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    outcome result = end >= 0 ? write_line(file, json_incref(loss)) : OUTCOME_OK;
    if (end < 0 || fseek(file, end, SEEK_SET) != 0)
        result = FAIL(OUTCOME_FAILED, "cannot write %s: %s", path, strerror(errno));
    result = result ? result : results_read_stream(merged, file, path);
    if (file)
        fclose(file);
    json_decref(loss);
    return result;
}

static outcome merge(parts *all, const char *copy, results *merged, output_file *file) {
    const char *path = parts_output(all, "results.jsonl");
    uint64_t dropped = 0;
    /* The results matter more, and are far smaller. */
    if (join_timelines(all, &dropped) != OUTCOME_OK)
        print_warning("%s", failure_message());
    TRY(join_results(all, dropped, file));
    parts_remove(all);
    TRY(results_read_path(merged, path));
    TRY(add_imbalance(path, merged));
    if (copy && copy_results(path, copy, file) != OUTCOME_OK)
        print_warning("%s", failure_message());
    return OUTCOME_OK;
}

outcome merge_parts(parts *all, const char *copy, results *merged) {
    output_file file = {0};
    const outcome result = merge(all, copy, merged, &file);
    output_discard(&file);
    return result;
}
