/* Telling the user's own code from the libraries, runtimes and generated code around it. */
#ifndef APP_PROFILE_OWN_CODE_H
#define APP_PROFILE_OWN_CODE_H

#include <stdbool.h>
#include <stddef.h>

/* By the path of a program or library. */
bool is_library_file(const char *path);
bool is_openmp_file(const char *path);
bool is_profiler_file(const char *path);
bool is_system_file(const char *path);

/* Within the user's files: templates and static libraries. Either argument may be NULL. */
bool is_library_function(const char *symbol, const char *source_path);

/* An entry to a library that may be linked statically, with helpers that could have any name. */
bool is_library_entry(const char *symbol);

/* What nvcc makes of <<<>>>: a host function with the kernel's name, which calls a stub. */
bool is_launch_stub(const char *symbol);
bool is_kernel_of_stub(const char *function, const char *stub_symbol);

bool is_header(const char *source_path);

/* From CPython's traceback, which need not end in a zero: "function (file:line)" of the innermost
 * frame outside installed packages, or else the innermost. NULL if it has none. Free it. */
char *python_site(const char *traceback, size_t bytes);

#endif
