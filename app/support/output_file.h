/* A file that is written whole or not at all. */
#ifndef APP_SUPPORT_OUTPUT_FILE_H
#define APP_SUPPORT_OUTPUT_FILE_H

#include "support/outcome.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    FILE *stream;
    char *path;      /* where it will stand */
    char *temporary; /* NULL when the path is written in place: "-", a pipe or a device */
} output_file;

/* Opens a temporary file beside `path`. "-" is standard output. */
outcome output_open(const char *path, output_file *file);

/* Checks every write so far, and puts the file in its place. Leaves nothing open either way. */
outcome output_commit(output_file *file);

/* Removes what was not committed. Accepts a zeroed or committed file. */
void output_discard(output_file *file);

/* Fails as output_open would for want of a folder to write in, but opens nothing. */
outcome output_check(const char *path);

/* Whether it is named as results are: FILE.jsonl, or FILE.jsonl.N once it has been moved aside. */
bool is_results_name(const char *path);

/* Whether two paths lead to one thing that exists. */
bool same_file(const char *one, const char *other);

/* Refuses a `path` for `option` to write that leads to the same regular file as `other`, or would
 * once it is written. `role` names the other, as "--graph" or "the input". Either may be NULL. */
outcome keep_apart(const char *option, const char *path, const char *role, const char *other);

/* If `path` is a file with something in it, renames it by putting the first free number before
 * `suffix`, with which it ends: report.html becomes report.1.html. Says so on standard error. */
outcome move_aside(const char *path, const char *suffix);

/* Creates a folder and its parents. */
outcome make_folders(const char *path);

#endif
