/* Turns the stacks that processes send into functions and lines of their source. */
#ifndef APP_PROFILE_SYMBOLS_H
#define APP_PROFILE_SYMBOLS_H

#include "events.h"
#include "modules.h"
#include "profile/names.h"

/* The name of samples in which a thread spins in, or is run by, the OpenMP runtime. */
#define OPENMP_WAITING "(waiting in OpenMP)"

/* What is known of the files of code, for all processes. `names` outlives it. */
typedef struct symbols symbols;
outcome symbols_create(name_table *names, symbols **made);
void symbols_destroy(symbols *known);

/* One program image. `log` is the one in its file, and outlives this. NULL if memory ran out. */
typedef struct process_symbols process_symbols;
process_symbols *symbols_open_process(symbols *known, int32_t pid, const module_log *log);
void symbols_close_process(process_symbols *process);

/* From an event's payload, sets its `site`: the innermost line of the user's own code, as
 * "function (file:line)", or "function" where there is no line table, or 0 if none was reached.
 * For a sample it also sets `name`, `sample.module` and `sample.owner`, which may be 0 as well. */
void symbols_locate(process_symbols *process, trace_event *event, const void *payload,
                    size_t bytes);

#endif
