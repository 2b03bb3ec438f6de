/* How one value becomes the parts that are multiplied, on the host or in a kernel. */
#ifndef APP_WORKLOADS_PRECISION_ENCODING_H
#define APP_WORKLOADS_PRECISION_ENCODING_H

#include "numerics/formats.h"

#include <math.h>

/* A number_format, or one of these. */
typedef int32_t encoding;
enum { ENCODING_INT8 = FORMAT_COUNT, ENCODING_FP64 };

HOST_AND_DEVICE format_traits encoding_describe(encoding type) {
    const format_traits int8 = {"int8", 7, 6, 6, 1, 0, false, 127};
    const format_traits fp64 = {"fp64", 53, -1022, 1023, 8, 0, true, 0x1.fffffffffffffp1023};
    return type == ENCODING_INT8   ? int8
           : type == ENCODING_FP64 ? fp64
                                   : format_describe((number_format)type);
}

/* To nearest even. Overflow gives an infinity. */
HOST_AND_DEVICE double encoding_round(encoding type, double value) {
    if (type == ENCODING_INT8)
        return value >= -128.5 && value < 127.5 ? rint(value) : value * (double)INFINITY;
    return type == ENCODING_FP64 ? value : format_round((number_format)type, value);
}

/* Takes the next part from `rest`. What is left is multiplied by 2^precision, which is exact and
 * keeps FP16's second part out of the subnormals; the products' weights undo that. */
HOST_AND_DEVICE double encoding_take_part(encoding type, double *rest) {
    const double part = encoding_round(type, *rest);
    *rest = (*rest - part) * power_of_two(encoding_describe(type).precision);
    return part;
}

/* The factor that takes a matrix's largest magnitude to the format's. */
HOST_AND_DEVICE double encoding_scale(encoding type, double largest) {
    return largest > 0 ? fmin(encoding_describe(type).largest / largest, 0x1p1023) : 1;
}

#endif
