/* A METIS whose integers have the other width than the build's. It cuts nothing. */
#include <metis.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default"))) int

EXPORTED METIS_SetDefaultOptions(idx_t *options) {
    memset(options, 0xff, METIS_NOPTIONS * (size_t)(IDXTYPEWIDTH == 32 ? 8 : 4));
    return METIS_OK;
}

EXPORTED METIS_PartGraphKway(idx_t *nvtxs, idx_t *ncon, idx_t *xadj, idx_t *adjncy, idx_t *vwgt,
                             idx_t *vsize, idx_t *adjwgt, idx_t *nparts, real_t *tpwgts,
                             real_t *ubvec, idx_t *options, idx_t *edgecut, idx_t *part) {
    (void)nvtxs, (void)ncon, (void)xadj, (void)adjncy, (void)vwgt, (void)vsize, (void)adjwgt;
    (void)nparts, (void)tpwgts, (void)ubvec, (void)options, (void)edgecut, (void)part;
    return METIS_ERROR;
}
