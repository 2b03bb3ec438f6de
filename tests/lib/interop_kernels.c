#include <headroom/kernel.h>

typedef struct numbers {
    int64_t *values;
} numbers;

HR_KERNEL(number_in_order, numbers, args, i) {
    args->values[i] = i;
}
