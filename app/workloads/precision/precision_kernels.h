/* The device's work around the products: padding, converting, and reading the result. */
#ifndef APP_WORKLOADS_PRECISION_KERNELS_H
#define APP_WORKLOADS_PRECISION_KERNELS_H

#include "workloads/precision/encoding.h"

#include <headroom/kernel_abi.h>

/* Over the padded matrix, whose extra places get zeros. */
typedef struct pad_args {
    const double *from;
    double *to;
    int64_t lines, k, padded_k;
} pad_args;

HR_DECLARE_KERNEL(precision_pad);

enum { VALUES_AN_INDEX = 4 };

typedef struct convert_args {
    const double *from;
    void *to;              /* one whole matrix for each part */
    const double *largest; /* the magnitude that sets the scale; NULL for none */
    int64_t count;         /* a multiple of VALUES_AN_INDEX */
    int32_t parts;
} convert_args;

/* A reduction to a double, over `count` indices: the largest magnitude in `from`. */
HR_DECLARE_KERNEL(precision_largest);

/* Over count / VALUES_AN_INDEX indices. */
HR_DECLARE_KERNEL(precision_to_fp32);
HR_DECLARE_KERNEL(precision_to_tf32);
HR_DECLARE_KERNEL(precision_to_bf16);
HR_DECLARE_KERNEL(precision_to_fp16);
HR_DECLARE_KERNEL(precision_to_e4m3);
HR_DECLARE_KERNEL(precision_to_e5m2);
HR_DECLARE_KERNEL(precision_to_int8);

/* The bytes that fill a result before it is computed. Either way it then reads as NaN. */
enum { UNWRITTEN_FLOAT = 0xff, UNWRITTEN_INTEGER = 0x7f };

typedef struct result_args {
    const void *product;
    encoding inputs; /* which gives the product's type */
    /* For gathering alone. */
    const int64_t *rows, *columns;
    int64_t column_count, stride;
    double *gathered;
} result_args;

/* A reduction to an int64_t, over the padded product: how many elements are not finite. */
HR_DECLARE_KERNEL(precision_count_spoilt);
/* Over the sample's elements. */
HR_DECLARE_KERNEL(precision_gather);

#endif
