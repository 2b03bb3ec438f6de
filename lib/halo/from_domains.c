/* Patterns from the caller's own numbering, by ids or by owners. */
#include "core/sized.h"
#include "halo/pattern.h"

#include <inttypes.h>
#include <string.h>

static hr_status check_domain(const hr_domain *given, int32_t number) {
    if (given->cells < 0 || given->cells > INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "domain %d has %" PRId64 " cells: the most is %d", number,
                       given->cells, INT32_MAX);
    if (!given->rings && (given->owned < 0 || given->owned > given->cells))
        return HR_FAIL(HR_ERROR_ARGUMENT, "domain %d owns %" PRId64 " of its %" PRId64 " cells",
                       number, given->owned, given->cells);
    return hr_check_base(given->base);
}

static hr_status take_rings(const hr_domain *given, hr_part *part) {
    part->cells = given->cells;
    if (!given->rings) {
        part->owned = given->owned;
        part->ghosts = given->cells - given->owned;
        return HR_OK;
    }
    HR_TRY(HR_NEW_ARRAY(part->rings, part->cells));
    memcpy(part->rings, given->rings, (size_t)part->cells);
    for (int64_t cell = 0; cell < part->cells; cell++) {
        part->owned += part->rings[cell] == 0;
        part->ghosts += hr_part_is_ghost(part, cell);
    }
    return HR_OK;
}

static hr_status take_ids(const hr_domain *given, hr_part *part) {
    HR_TRY(HR_NEW_ARRAY(part->ids, part->cells));
    for (int64_t cell = 0; cell < part->cells; cell++) {
        part->ids[cell] = given->ids[cell];
        if (part->ids[cell] == HR_NO_ID && hr_part_ring(part, cell) != HR_RING_UNUSED)
            return HR_FAIL(HR_ERROR_ARGUMENT, "cell %" PRId64 " of domain %d has the id INT64_MIN",
                           cell + given->base, part->number);
    }
    return HR_OK;
}

static hr_status take_owners(const hr_domain *given, hr_part *part) {
    if (part->ghosts > 0 && (!given->owners || !given->sources))
        return HR_FAIL(HR_ERROR_ARGUMENT, "domain %d has ghosts, but no `owners` or no `sources`",
                       part->number);
    for (int64_t g = 0; g < part->ghosts; g++) {
        part->owners[g] = given->owners[g];
        part->sources[g] = given->sources[g] - (given->sources[g] > INT32_MIN ? given->base : 0);
    }
    return HR_OK;
}

/* `bases` notes which of 0 and 1 have been seen. */
static hr_status take_domains(hr_pattern *pattern, const hr_domain *domains, bool by_ids,
                              int64_t bases[2]) {
    for (int32_t d = 0; d < pattern->count; d++) {
        hr_part *part = &pattern->parts[d];
        hr_domain given;
        HR_TRY(hr_sized_read("hr_domain", domains, (size_t)d, &given, sizeof given));
        HR_TRY(check_domain(&given, part->number));
        bases[given.base] = 1;
        if (by_ids && !given.ids && given.cells > 0)
            return HR_FAIL(HR_ERROR_ARGUMENT, "domain %d has no `ids`", part->number);
        HR_TRY(take_rings(&given, part));
        HR_TRY(given.ids ? take_ids(&given, part) : HR_OK);
        HR_TRY(hr_part_make_room(part));
        HR_TRY(by_ids ? HR_OK : take_owners(&given, part));
    }
    return HR_OK;
}

static hr_status fill(hr_pattern *pattern, const hr_domain *domains, bool by_ids) {
    hr_comm *comm = pattern->comm;
    int64_t bases[2] = {0};
    HR_TRY(hr_comm_agree(comm, take_domains(pattern, domains, by_ids, bases)));
    HR_TRY(comm->call->max_words(comm, bases, 2));
    if (bases[0] && bases[1])
        return HR_FAIL(HR_ERROR_ARGUMENT, "some domains have the base 0, and some the base 1");
    pattern->base = (int32_t)bases[1];
    return hr_pattern_look_up(pattern, by_ids);
}

static hr_status check_pointers(const hr_domain *domains, int32_t count, hr_pattern **pattern) {
    if (!pattern || (!domains && count > 0))
        return HR_FAIL(HR_ERROR_ARGUMENT, "`domains` or `pattern` is NULL");
    return HR_OK;
}

static hr_status from_domains(hr_comm *comm, const hr_domain *domains, int32_t count, bool by_ids,
                              hr_pattern **pattern) {
    hr_pattern *made = NULL;
    HR_TRY(hr_pattern_start(comm, by_ids ? HR_FROM_IDS : HR_FROM_OWNERS,
                            check_pointers(domains, count, pattern), count, &made));
    return hr_pattern_finish(made, fill(made, domains, by_ids), pattern);
}

hr_status hr_pattern_from_ids(hr_comm *comm, const hr_domain *domains, int32_t count,
                              hr_pattern **pattern) {
    return from_domains(comm, domains, count, true, pattern);
}

hr_status hr_pattern_from_owners(hr_comm *comm, const hr_domain *domains, int32_t count,
                                 hr_pattern **pattern) {
    return from_domains(comm, domains, count, false, pattern);
}
