/* What all patterns share: their start, their end, and what can be asked of them. */
#include "halo/pattern.h"

#include "core/sized.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

hr_status hr_check_base(int32_t base) {
    if (base != 0 && base != 1)
        return HR_FAIL(HR_ERROR_ARGUMENT, "the base is %d: it must be 0 or 1", base);
    return HR_OK;
}

int32_t hr_pattern_share(const hr_comm *comm, int64_t total) {
    if (!comm)
        return (int32_t)total;
    return (int32_t)(total * (comm->rank + 1) / comm->ranks - total * comm->rank / comm->ranks);
}

static hr_status allocate(hr_comm *comm, int32_t count, hr_pattern **pattern) {
    if (count < 0)
        return HR_FAIL(HR_ERROR_ARGUMENT, "the count of domains is %d", count);
    HR_TRY(HR_NEW_ARRAY(*pattern, 1));
    hr_pattern *made = *pattern;
    made->comm = comm ? comm : (made->own_comm = hr_comm_alone());
    if (!made->comm)
        return HR_OUT_OF_MEMORY();
    HR_TRY(HR_NEW_ARRAY(made->parts, count));
    made->count = count;
    return HR_NEW_ARRAY(made->first_domains, (int64_t)made->comm->ranks + 1);
}

static hr_status number_domains(hr_pattern *pattern) {
    hr_comm *comm = pattern->comm;
    int64_t *firsts = pattern->first_domains;
    firsts[comm->rank + 1] = pattern->count;
    HR_TRY(comm->call->add_words(comm, firsts + 1, comm->ranks));
    for (int32_t r = 0; r < comm->ranks; r++)
        firsts[r + 1] += firsts[r];
    if (firsts[comm->ranks] >= INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%" PRId64 " domains are too many", firsts[comm->ranks]);
    for (int32_t d = 0; d < pattern->count; d++)
        pattern->parts[d].number = (int32_t)firsts[comm->rank] + d;
    pattern->serial = comm->patterns++;
    return HR_OK;
}

hr_status hr_pattern_open(hr_comm *comm, hr_origin origin, hr_status so_far, int32_t count,
                          hr_pattern **pattern) {
    hr_pattern *made = NULL;
    hr_status status = so_far == HR_OK ? allocate(comm, count, &made) : so_far;
    if (comm)
        status = hr_comm_agree(comm, status);
    if (status == HR_OK)
        status = hr_comm_same(made->comm, origin, "what the pattern is made from");
    if (status == HR_OK)
        status = number_domains(made);
    if (status == HR_OK)
        *pattern = made;
    else
        hr_pattern_destroy(made);
    return status;
}

static void forget_owners(hr_part *part) {
    free(part->owners), free(part->sources);
    part->owners = part->sources = NULL;
}

hr_status hr_pattern_finish(hr_pattern *made, hr_status so_far, hr_pattern **pattern) {
    hr_status status = hr_comm_agree(made->comm, so_far);
    if (status == HR_OK)
        status = hr_pattern_link(made);
    if (status == HR_OK)
        status = hr_comm_agree(made->comm, hr_pattern_make_fan(made));
    if (status != HR_OK) {
        hr_pattern_destroy(made);
        return status;
    }
    for (int32_t d = 0; d < made->count; d++)
        forget_owners(&made->parts[d]);
    *pattern = made;
    return HR_OK;
}

void hr_pattern_destroy(hr_pattern *pattern) {
    if (!pattern)
        return;
    for (int32_t d = 0; d < pattern->count; d++) {
        hr_part *part = &pattern->parts[d];
        forget_owners(part);
        free(part->rings), free(part->ids), free(part->ring_ends);
    }
    for (hr_links *end = pattern->ends; end < pattern->ends + HR_ENDS; end++)
        free(end->links), free(end->cells), free(end->rings);
    const hr_fan *fan = &pattern->fan;
    free(fan->domain_starts), free(fan->cells), free(fan->starts), free(fan->terms);
    free(pattern->parts), free(pattern->first_domains);
    hr_comm_destroy(pattern->own_comm);
    free(pattern);
}

hr_status hr_part_make_room(hr_part *part) {
    HR_TRY(HR_NEW_ARRAY(part->owners, part->ghosts));
    return HR_NEW_ARRAY(part->sources, part->ghosts);
}

int32_t hr_pattern_rank_of(const hr_pattern *pattern, int32_t domain) {
    int32_t low = 0, high = pattern->comm->ranks - 1;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (pattern->first_domains[middle + 1] <= domain)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t hr_pattern_id(const hr_pattern *pattern, const hr_part *part, int64_t cell) {
    if (pattern->grid.size > 0)
        return hr_block_id(&pattern->grid, part, cell);
    return part->ids ? part->ids[cell] : HR_NO_ID;
}

hr_cell_name hr_pattern_name(const hr_pattern *pattern, int32_t domain, int64_t cell, int64_t id) {
    hr_cell_name name;
    char known[32] = "";
    if (id != HR_NO_ID)
        snprintf(known, sizeof known, " (id %" PRId64 ")", id);
    snprintf(name.text, sizeof name.text, "cell %" PRId64 "%s of domain %d", cell + pattern->base,
             known, domain);
    return name;
}

int32_t hr_pattern_domains(const hr_pattern *pattern) {
    return pattern ? pattern->count : 0;
}

hr_status hr_pattern_describe(const hr_pattern *pattern, int32_t index, hr_domain_info *info) {
    HR_REQUIRE(pattern);
    HR_REQUIRE(info);
    if (index < 0 || index >= pattern->count)
        return HR_FAIL(HR_ERROR_ARGUMENT, "there is no domain at index %d: this rank has %d", index,
                       pattern->count);
    const hr_part *part = &pattern->parts[index];
    hr_domain_info whole = {.number = part->number,
                            .neighbours = part->neighbours,
                            .cells = part->cells,
                            .owned = part->owned,
                            .ghosts = part->ghosts,
                            .ids = part->ids,
                            .interior = part->interior,
                            .ring_ends = part->ring_ends};
    for (int axis = 0; axis < 3 && pattern->grid.size > 0; axis++) {
        whole.origin[axis] = part->origin[axis] + pattern->base;
        whole.extent[axis] = part->extent[axis];
    }
    return hr_sized_write("hr_domain_info", info, &whole, sizeof whole);
}
