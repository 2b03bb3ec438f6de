/* Points and directions in three dimensions. */
#ifndef APP_MESH_POINT_H
#define APP_MESH_POINT_H

#include <math.h>

typedef struct point {
    double x, y, z;
} point;

static inline point point_add(point a, point b) {
    return (point){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline point point_subtract(point a, point b) {
    return (point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline point point_scale(point a, double factor) {
    return (point){a.x * factor, a.y * factor, a.z * factor};
}

static inline double point_dot(point a, point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline point point_cross(point a, point b) {
    return (point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline point point_unit(point a) {
    return point_scale(a, 1 / sqrt(point_dot(a, a)));
}

#endif
