#include "halo/fields.h"

#include "core/sized.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_FIELDS = 1 << 16 };

/* Far beyond any memory, and small enough that no sum of offsets overflows. */
static const double most_values = 0x1p46;

static hr_status check_extent(const hr_pattern *pattern, const hr_field *field, int32_t number) {
    for (const hr_part *part = pattern->parts; part < pattern->parts + pattern->count; part++) {
        const double slab =
            (double)(part->cells - 1) * (double)field->cell_stride + (double)field->levels;
        if (slab > most_values ||
            (slab + (double)field->slab_stride) * (double)field->slabs > most_values)
            return HR_FAIL(HR_ERROR_ARGUMENT, "field %d is larger than any memory", number);
        /* Slabs may follow one another, or lie within each cell's stride. */
        const double column =
            (double)(field->slabs - 1) * (double)field->slab_stride + (double)field->levels;
        const bool within =
            field->slab_stride >= field->levels && column <= (double)field->cell_stride;
        if (field->slabs > 1 && field->slab_stride != 0 && (double)field->slab_stride < slab &&
            !within)
            return HR_FAIL(HR_ERROR_ARGUMENT,
                           "field %d: with a slab stride of %" PRId64
                           ", the slabs overlap in the %" PRId64 " cells of domain %d",
                           number, field->slab_stride, part->cells, part->number);
    }
    return HR_OK;
}

static hr_status complete(hr_field *field, int32_t number) {
    if ((unsigned)field->type > HR_INT64)
        return HR_FAIL(HR_ERROR_ARGUMENT, "field %d: %d is no type", number, (int)field->type);
    if (field->depth < 0 || field->levels < 0 || field->slabs < 0 || field->slab_stride < 0)
        return HR_FAIL(HR_ERROR_ARGUMENT, "field %d has a negative depth, count or stride", number);
    field->depth = field->depth == 0 || field->depth > HR_MOST_RINGS ? HR_MOST_RINGS : field->depth;
    field->levels = field->levels ? field->levels : 1;
    field->slabs = field->slabs ? field->slabs : 1;
    field->cell_stride = field->cell_stride ? field->cell_stride : field->levels;
    if ((double)field->levels * (double)field->slabs > 1 << 28)
        return HR_FAIL(HR_ERROR_ARGUMENT, "field %d has over 2^28 values in a cell", number);
    if (field->cell_stride < field->levels)
        return HR_FAIL(HR_ERROR_ARGUMENT,
                       "field %d: its cell stride, %" PRId64 ", is less than its %" PRId64
                       " levels",
                       number, field->cell_stride, field->levels);
    return HR_OK;
}

hr_status hr_fields_read(const hr_pattern *pattern, const hr_field *given, int32_t count,
                         hr_field **fields) {
    if (count < 1 || count > MOST_FIELDS || !given)
        return HR_FAIL(HR_ERROR_ARGUMENT, "a plan has 1 to %d fields, not %d", MOST_FIELDS,
                       given ? count : 0);
    if ((int64_t)count * pattern->count > INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%d fields in %d domains are too many arrays", count,
                       pattern->count);
    HR_TRY(HR_NEW_ARRAY(*fields, count));
    for (int32_t f = 0; f < count; f++) {
        hr_field *field = &(*fields)[f];
        HR_TRY(hr_sized_read("hr_field", given, (size_t)f, field, sizeof *field));
        HR_TRY(complete(field, f + pattern->base));
        HR_TRY(check_extent(pattern, field, f + pattern->base));
    }
    return HR_OK;
}

enum { TRAITS = 4 };

static void list_traits(const hr_field *field, int64_t traits[TRAITS]) {
    traits[0] = field->type;
    traits[1] = field->depth == HR_MOST_RINGS ? 0 : field->depth;
    traits[2] = field->levels;
    traits[3] = field->slabs;
}

static hr_status compare_with_first(const hr_pattern *pattern, const hr_field *fields,
                                    int32_t count, int64_t (*first)[TRAITS]) {
    static const char *const names[TRAITS] = {"type", "depth", "levels", "slabs"};
    hr_comm *comm = pattern->comm;
    for (int32_t f = 0; f < count; f++)
        list_traits(&fields[f], first[f]);
    HR_TRY(comm->call->broadcast(comm, first, count * (int64_t)sizeof *first, 0));
    for (int32_t f = 0; f < count; f++) {
        int64_t own[TRAITS];
        list_traits(&fields[f], own);
        for (int t = 0; t < TRAITS; t++)
            if (own[t] != first[f][t])
                return HR_FAIL(HR_ERROR_ARGUMENT,
                               "the ranks' plans differ: in field %d, `%s` is %" PRId64
                               " on rank 0 and %" PRId64 " on rank %d",
                               f + pattern->base, names[t], first[f][t], own[t], comm->rank);
    }
    return HR_OK;
}

hr_status hr_fields_compare(const hr_pattern *pattern, const hr_field *fields, int32_t count) {
    hr_comm *comm = pattern->comm;
    HR_TRY(hr_comm_same(comm, pattern->serial, "which pattern the plan is for"));
    HR_TRY(hr_comm_same(comm, count, "the plan's count of fields"));
    int64_t(*first)[TRAITS] = NULL;
    hr_status status = hr_comm_agree(comm, HR_NEW_ARRAY(first, count));
    if (status == HR_OK)
        status = hr_comm_agree(comm, compare_with_first(pattern, fields, count, first));
    free(first);
    return status;
}
