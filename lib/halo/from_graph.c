/* Patterns from a whole mesh. Every rank numbers every part's owned cells, so it knows where each
 * of its ghosts lies in its owner without asking. */
#include "halo/mesh.h"
#include "halo/pattern.h"

#include <stdlib.h>

typedef struct survey {
    hr_mesh mesh;
    uint8_t *distances; /* to another part, if within the depth; else 0 */
    int32_t *places;    /* of each cell in its part */
    int32_t *reached;   /* by which part's ghosts last, from 1 */
    int64_t *queue;
    int32_t *interior, *owned; /* of each part */
} survey;

static void find_perimeters(survey *s) {
    const hr_mesh *mesh = &s->mesh;
    int64_t count = 0;
    for (int64_t cell = 0; cell < mesh->cells; cell++) {
        int32_t differences = 0;
        HR_EACH_NEIGHBOUR(other, mesh, cell)
            differences |= mesh->parts[other] ^ mesh->parts[cell];
        s->distances[cell] = differences != 0;
        s->queue[count] = cell;
        count += differences != 0;
    }
    for (int64_t i = 0; i < count && s->distances[s->queue[i]] < mesh->depth; i++) {
        const int64_t cell = s->queue[i];
        HR_EACH_NEIGHBOUR(other, mesh, cell) {
            if (s->distances[other] == 0) {
                s->distances[other] = s->distances[cell] + 1;
                s->queue[count++] = other;
            }
        }
    }
}

static void number_owned(survey *s) {
    const hr_mesh *mesh = &s->mesh;
    for (int64_t cell = 0; cell < mesh->cells; cell++)
        if (s->distances[cell] == 0)
            s->places[cell] = s->interior[mesh->parts[cell]]++;
    for (int32_t p = 0; p < mesh->part_count; p++)
        s->owned[p] = s->interior[p];
    for (int64_t cell = 0; cell < mesh->cells; cell++)
        if (s->distances[cell] != 0)
            s->places[cell] = s->owned[mesh->parts[cell]]++;
}

static hr_status list_owned(const survey *s, hr_pattern *pattern) {
    const hr_mesh *mesh = &s->mesh;
    for (hr_part *part = pattern->parts; part < pattern->parts + pattern->count; part++) {
        part->owned = s->owned[part->number];
        part->interior = s->interior[part->number];
        HR_TRY(HR_NEW_ARRAY(part->ids, part->owned));
        HR_TRY(HR_NEW_ARRAY(part->ring_ends, mesh->depth + 1));
    }
    const int64_t first = pattern->first_domains[pattern->comm->rank];
    for (int64_t cell = 0; cell < mesh->cells; cell++)
        if (mesh->parts[cell] >= first && mesh->parts[cell] < first + pattern->count)
            hr_pattern_part(pattern, mesh->parts[cell])->ids[s->places[cell]] = cell + mesh->base;
    return HR_OK;
}

/* The queue holds a ghost as its owner above its cell, so that sorting puts each link's together.
 */
static void reach_from(survey *s, hr_part *part, int64_t cell) {
    HR_EACH_NEIGHBOUR(other, &s->mesh, cell) {
        if (s->mesh.parts[other] != part->number && s->reached[other] != part->number + 1) {
            s->reached[other] = part->number + 1;
            s->queue[part->ghosts++] = (int64_t)s->mesh.parts[other] << 32 | other;
        }
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void find_rings(survey *s, hr_part *part) {
    part->ring_ends[0] = part->owned;
    for (int64_t cell = part->interior; cell < part->owned; cell++)
        reach_from(s, part, part->ids[cell] - s->mesh.base);
    for (int64_t ring = 1, first = 0; ring <= s->mesh.depth; ring++) {
        const int64_t end = part->ghosts;
        qsort(s->queue + first, (size_t)(end - first), sizeof *s->queue, ascending);
        part->ring_ends[ring] = part->owned + end;
        for (; first < end && ring < s->mesh.depth; first++)
            reach_from(s, part, s->queue[first] & INT32_MAX);
    }
    part->cells = part->owned + part->ghosts;
}

static hr_status list_ghosts(survey *s, hr_part *part) {
    find_rings(s, part);
    int64_t *ids = reallocarray(part->ids, (size_t)part->cells + 1, sizeof *ids);
    if (!ids)
        return HR_OUT_OF_MEMORY();
    part->ids = ids;
    HR_TRY(HR_NEW_ARRAY(part->rings, part->cells));
    HR_TRY(hr_part_make_room(part));
    for (int64_t g = 0, ring = 1; g < part->ghosts; g++) {
        const int64_t cell = s->queue[g] & INT32_MAX;
        ring += part->owned + g == part->ring_ends[ring];
        part->rings[part->owned + g] = (uint8_t)ring;
        ids[part->owned + g] = cell + s->mesh.base;
        part->owners[g] = s->mesh.parts[cell];
        part->sources[g] = s->places[cell];
    }
    return HR_OK;
}

static hr_status fill(survey *s, hr_pattern *pattern) {
    HR_TRY(HR_NEW_ARRAY(s->distances, s->mesh.cells));
    HR_TRY(HR_NEW_ARRAY(s->places, s->mesh.cells));
    HR_TRY(HR_NEW_ARRAY(s->reached, s->mesh.cells));
    HR_TRY(HR_NEW_ARRAY(s->queue, s->mesh.cells));
    HR_TRY(HR_NEW_ARRAY(s->interior, s->mesh.part_count));
    HR_TRY(HR_NEW_ARRAY(s->owned, s->mesh.part_count));
    pattern->base = s->mesh.base;
    find_perimeters(s);
    number_owned(s);
    HR_TRY(list_owned(s, pattern));
    for (int32_t d = 0; d < pattern->count; d++)
        HR_TRY(list_ghosts(s, &pattern->parts[d]));
    return HR_OK;
}

hr_status hr_pattern_from_graph(hr_comm *comm, const hr_mesh *mesh, hr_pattern **pattern) {
    survey s = {0};
    uint64_t print = 0;
    hr_pattern *made = NULL;
    hr_status status = mesh && pattern ? hr_mesh_read(mesh, comm ? comm->ranks : 1, &s.mesh, &print)
                                       : HR_FAIL(HR_ERROR_ARGUMENT, "`mesh` or `pattern` is NULL");
    HR_TRY(hr_pattern_start(comm, HR_FROM_GRAPH, status, hr_pattern_share(comm, s.mesh.part_count),
                            &made));
    status = hr_comm_same(made->comm, (int64_t)print, "the mesh, its partition or the depth");
    if (status == HR_OK)
        status = fill(&s, made);
    free(s.distances), free(s.places), free(s.reached), free(s.queue);
    free(s.interior), free(s.owned);
    return hr_pattern_finish(made, status, pattern);
}
