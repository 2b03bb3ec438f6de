#include <headroom/kernel.h>

typedef int64_t *numbers;

HR_KERNEL(number_in_order, numbers, values, i) {
    (*values)[i] = i;
}
