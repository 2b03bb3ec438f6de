#ifndef TESTS_LIB_DEBUG_KERNELS_H
#define TESTS_LIB_DEBUG_KERNELS_H

#include <headroom/kernel_abi.h>

enum { WIDTH = 64 };

typedef struct planted_args {
    const int32_t *in;
    int32_t *out;
    int32_t faulty; /* each kernel is right without this, and has one fault with it */
} planted_args;

HR_DECLARE_KERNEL(copy_values);
HR_DECLARE_KERNEL(add_up);
HR_DECLARE_KERNEL(shift_left);
HR_DECLARE_KERNEL(reverse_in_block);
HR_DECLARE_KERNEL(broadcast_in_block);
HR_DECLARE_KERNEL(take_tickets);
HR_DECLARE_KERNEL(write_bytes);
HR_DECLARE_KERNEL(copy_by_memcpy);

#endif
