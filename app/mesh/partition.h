/* The built-in partition, for meshes whose cells have positions. It needs no METIS. */
#ifndef APP_MESH_PARTITION_H
#define APP_MESH_PARTITION_H

#include "mesh/point.h"
#include "support/outcome.h"

#include <stdint.h>

/* Sets parts[cell], from 0 to part_count - 1. The parts' sizes differ by at most one, so with more
 * parts than cells some are empty. Parts with near numbers lie near each other, and every rank gets
 * the same answer. */
outcome partition_points(const point *centres, int64_t cells, int32_t part_count, int32_t *parts);

#endif
