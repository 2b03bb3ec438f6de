#include "workloads/precision/precision_kernels.h"

#include <headroom/kernel.h>

HR_KERNEL(precision_pad, pad_args, args, i) {
    const int64_t line = i / args->padded_k, along = i % args->padded_k;
    args->to[i] = line < args->lines && along < args->k ? args->from[line * args->k + along] : 0;
}

HR_REDUCE_KERNEL(precision_largest, convert_args, args, i, double, HR_MAX, 0) {
    return fabs(args->from[i]);
}

HR_FUNCTION void store_part(encoding type, void *to, int64_t index, double part) {
    const int32_t bytes = encoding_describe(type).bytes;
    if (type == ENCODING_INT8)
        ((int8_t *)to)[index] = (int8_t)part;
    else if (bytes == 4)
        ((float *)to)[index] = (float)part;
    else if (bytes == 2)
        ((uint16_t *)to)[index] = (uint16_t)format_encode((number_format)type, part);
    else
        ((uint8_t *)to)[index] = (uint8_t)format_encode((number_format)type, part);
}

/* Bound by memory, so an index has several loads in flight, a stride apart to stay coalesced. Each
 * format has a kernel of its own, in which its traits are constants. */
HR_FUNCTION void convert(encoding type, const convert_args *args, int64_t index) {
    const int64_t stride = args->count / VALUES_AN_INDEX;
    double rest[VALUES_AN_INDEX];
    HR_UNROLL
    for (int i = 0; i < VALUES_AN_INDEX; i++)
        rest[i] = args->from[index + i * stride];
    const double scale = args->largest ? encoding_scale(type, *args->largest) : 1;
    HR_UNROLL
    for (int i = 0; i < VALUES_AN_INDEX; i++)
        rest[i] *= scale;
    for (int32_t part = 0; part < args->parts; part++) {
        HR_UNROLL
        for (int i = 0; i < VALUES_AN_INDEX; i++)
            store_part(type, args->to, part * args->count + index + i * stride,
                       encoding_take_part(type, &rest[i]));
    }
}

#define CONVERSION(name, type)                                                                     \
    HR_KERNEL(name, convert_args, args, i) {                                                       \
        convert(type, args, i);                                                                    \
    }

CONVERSION(precision_to_fp32, FORMAT_FP32)
CONVERSION(precision_to_tf32, FORMAT_TF32)
CONVERSION(precision_to_bf16, FORMAT_BF16)
CONVERSION(precision_to_fp16, FORMAT_FP16)
CONVERSION(precision_to_e4m3, FORMAT_E4M3)
CONVERSION(precision_to_e5m2, FORMAT_E5M2)
CONVERSION(precision_to_int8, ENCODING_INT8)

HR_FUNCTION double result_at(const result_args *args, int64_t index) {
    if (args->inputs == ENCODING_FP64)
        return ((const double *)args->product)[index];
    if (args->inputs != ENCODING_INT8)
        return ((const float *)args->product)[index];
    const int32_t sum = ((const int32_t *)args->product)[index];
    return sum == UNWRITTEN_INTEGER * 0x01010101 ? (double)NAN : sum;
}

HR_REDUCE_KERNEL(precision_count_spoilt, result_args, args, i, int64_t, HR_SUM, 0) {
    return !(fabs(result_at(args, i)) < (double)INFINITY);
}

HR_KERNEL(precision_gather, result_args, args, i) {
    const int64_t row = args->rows[i / args->column_count];
    args->gathered[i] = result_at(args, row * args->stride + args->columns[i % args->column_count]);
}
