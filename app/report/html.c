/* The findings as a page. */
#include "analysis/analysis.h"
#include "report/report.h"
#include "support/output_file.h"

outcome report_html(const results *all, const char *path) {
    analysis whole;
    analysis_create(all, &whole);
    output_file file;
    outcome result = output_open(path, &file);
    if (result == OUTCOME_OK) {
        fprintf(file.stream, "<!doctype html><title>Headroom</title><p>%zu findings.</p>\n",
                whole.findings.count);
        result = output_commit(&file);
    }
    analysis_destroy(&whole);
    return result;
}
