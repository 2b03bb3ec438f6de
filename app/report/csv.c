/* Every record as one row of RFC 4180 CSV. docs/results.md lists the columns. */
#include "analysis/verdict.h"
#include "analysis/wording.h"
#include "report/glyphs.h"
#include "report/report.h"
#include "support/output_file.h"

#include <math.h>
#include <string.h>

static const char HEADER[] = "time,host,rank,device,model,name,params,status,value,unit,spread,"
                             "limit,limit_kind,share,verdict,level,bytes,operations,seconds,clock,"
                             "reason,replaced,count\r\n";

/* A spreadsheet takes a cell that starts with one of these for a formula, quoted or not. */
static void guard_formula(FILE *out, const char *text) {
    text += strspn(text, " \t\n\v\f\r");
    if (*text && strchr("=+-@", *text))
        fputc('\'', out);
}

static void put_quotable(FILE *out, const char *text) {
    while (*text) {
        const glyph next = glyph_next(&text);
        fputs(next.text[0] == '"' ? "\"\"" : next.text, out);
    }
}

/* Each cell is written with the comma that follows it. Some spreadsheets also split at ';'. */
static void put_text(FILE *out, const char *text) {
    text = text ? text : "";
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    fputs(quote, out);
    guard_formula(out, text);
    put_quotable(out, text);
    fprintf(out, "%s,", quote);
}

static void put_number(FILE *out, double value) {
    fprintf(out, "%s,", isfinite(value) ? say_exactly(value).text : "");
}

static void put_params(FILE *out, const fields *params) {
    for (size_t i = 0; i < params->count; i++) {
        const field *item = &params->items[i];
        fputc(i == 0 ? '"' : ' ', out);
        if (i == 0)
            guard_formula(out, item->name[strspn(item->name, " \t\n\v\f\r")] ? item->name : "=");
        put_quotable(out, item->name);
        fputc('=', out);
        put_quotable(out, item->text ? item->text : say_exactly(item->number).text);
    }
    fputs(params->count ? "\"," : ",", out);
}

static void put_identity(FILE *out, const figure *entry) {
    put_text(out, entry->run->time);
    put_text(out, entry->run->host);
    put_number(out, entry->run->rank);
    put_text(out, entry->device->name);
    put_text(out, entry->device->model);
    put_text(out, entry->name);
    put_params(out, entry->params);
}

static void put_record(FILE *out, const figure *entry) {
    put_identity(out, entry);
    put_text(out, figure_status_names[entry->status]);
    put_number(out, entry->value);
    put_text(out, entry->unit);
    put_number(out, entry->spread);
    put_number(out, entry->limit.value > 0 ? entry->limit.value : NAN);
    put_text(out, entry->limit.kind);
    put_number(out, share_of_limit(entry));
    put_text(out, entry->run->profiled && entry->status == FIGURE_OK && entry->limit.value == 0
                      ? ""
                      : verdict_words(entry).text);
    put_text(out, entry->level);
    put_number(out, entry->counted.bytes);
    put_number(out, entry->counted.operations);
    put_number(out, entry->counted.seconds);
    put_number(out, entry->clock);
    put_text(out, entry->reason);
    const double count = entry->run->profiled ? fields_number(entry->details, "count") : NAN;
    fprintf(out, "%s,%s\r\n", entry->replaced ? "true" : "false",
            isfinite(count) ? say_exactly(count).text : "");
}

outcome report_csv(const results *all, const char *path) {
    output_file file;
    TRY(output_open(path, &file));
    fputs(HEADER, file.stream);
    for (size_t i = 0; i < all->figures.count; i++)
        put_record(file.stream, all->figures.items[i]);
    return output_commit(&file);
}
