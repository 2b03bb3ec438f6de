/* Reading a plan's fields. */
#ifndef LIB_HALO_FIELDS_H
#define LIB_HALO_FIELDS_H

#include "halo/pattern.h"

/* Checks them and fills in their defaults, but for `slab_stride`. The caller frees *fields, after a
 * failure too. */
hr_status hr_fields_read(const hr_pattern *pattern, const hr_field *given, int32_t count,
                         hr_field **fields);

/* Collective. Fails, naming the difference, unless every rank has the same pattern and fields. */
hr_status hr_fields_compare(const hr_pattern *pattern, const hr_field *fields, int32_t count);

#endif
