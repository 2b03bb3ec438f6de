/* Functions and kernels, named as their authors know them. */
#ifndef APP_SUPPORT_DEMANGLE_H
#define APP_SUPPORT_DEMANGLE_H

#include "support/text.h"

/* Older versions of Clang do not say which function a region came from. */
#define UNNAMED_OPENMP_REGION "OpenMP region"

/* A C++ symbol as it was declared, for the caller to free. NULL for any other text. */
char *demangle(const char *symbol);

/* "axpy" for hr_avx2_axpy, a CPU variant or the body of a portable kernel. NULL for other symbols.
 */
const char *kernel_of_variant(const char *symbol);

/* A host function's symbol in C, C++ or Fortran. The copies that a compiler makes of a function,
 * and its OpenMP regions, get that function's name. The caller frees it; NULL if memory ran out. */
char *demangle_function(const char *symbol);

/* A name in at most `width` bytes, for a table. As far as it must, it drops the result type and
 * parameters, then template arguments from the deepest out, then leading scopes, then the end.
 * A site keeps its file and line. */
phrase shorten_name(const char *name, size_t width);

/* "f" for "void n::f<int>(int*)". */
phrase bare_name(const char *name);

#endif
